package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

const (
	// refusalPatience is how long credentials that nothing can renew may be refused, as by a server that is starting.
	refusalPatience = 15 * time.Second
	// absentController is how many times FailAfter a controller gets to come back. The release is not at fault for it.
	absentController = 5
)

// A tracker follows rollouts and releases from one snapshot to the next. It takes its time from them.
type tracker struct {
	*narrator
	options  Options
	rollouts map[model.Ref]*followedRollout
	releases map[model.Owner]*followedRelease
	awaited  advice.Awaited
	commit   awaitedCommit
	// deployGoesOn says that what is followed may yet be changed again by the same deploy.
	deployGoesOn bool
	// replaced says what has taken the awaited deploy's place, if anything has.
	replaced error
	// refusedSince is zero unless the credentials are being refused.
	refusedSince time.Time
}

type followedRollout struct {
	state    model.State
	since    time.Time
	revision *model.Revision
	settling settling
	// isAwaited says that it is a part of the deploy that is waited for. isTouched also holds for one that has been
	// anything but complete since.
	isAwaited, isTouched bool
	// lastFinal is when its verdict was last not provisional, or else when it was first seen.
	lastFinal time.Time
	// mayVanish says that it was finished, or is of a pair, whose controllers are deleted and renamed on the way.
	mayVanish bool
}

func newTracker(options Options, say func(time.Time, string)) *tracker {
	return &tracker{
		options: options, narrator: newNarrator(say),
		commit:   newAwaitedCommit(options.Commit),
		rollouts: map[model.Ref]*followedRollout{}, releases: map[model.Owner]*followedRelease{},
	}
}

func (t *tracker) step(s *store.Snapshot) outcome {
	if otherRevision(s, t.options.Revision) != nil {
		return failed
	}
	if trouble := problem.Parse(s.Link.Problem).Problem; t.isNews(topic{aspect: "link"}, trouble) {
		t.say(s.Now, cmp.Or(trouble, "connected again"))
	}
	if s.Link.State != store.Live {
		return t.stepWithoutLink(s)
	}
	t.refusedSince = time.Time{}
	if t.deployGoesOn {
		t.awaited = advice.Awaited{}
	}
	if result, decides := t.stepCommit(s); decides {
		return result
	}
	t.seeAwaited(s)
	result := settled
	if !s.Listed || t.options.Match && t.awaitsCreation(s) {
		result = unsettled
	}
	for _, v := range s.Verdicts {
		result = max(result, t.stepRollout(v, s))
	}
	for _, release := range s.Releases {
		result = max(result, t.stepRelease(release, s.Now))
	}
	if result == failed {
		t.replaced = cmp.Or(t.commit.blame(s), t.replaced)
	}
	return result
}

// seeAwaited leaves out what the deploy has yet to reach.
func (t *tracker) seeAwaited(s *store.Snapshot) {
	isReached := func(v *model.Verdict) bool {
		return t.options.Manifests.mismatch(v, s.Scope) == "" && !t.awaitsSync(v, s)
	}
	releases := lists.Filter(s.Releases, func(r *model.Release) bool {
		return !r.Delivery.Phase.IsUnderWay() || slices.ContainsFunc(r.Members, isReached)
	})
	t.awaited.See(lists.Filter(s.Verdicts, isReached), releases, s.Now)
}

// stepWithoutLink keeps time without a connection from counting towards FailAfter or Settle.
func (t *tracker) stepWithoutLink(s *store.Snapshot) outcome {
	for _, f := range t.rollouts {
		f.since, f.lastFinal, f.settling = s.Now, s.Now, settling{}
	}
	for _, f := range t.releases {
		f.since = s.Now
	}
	if !s.Link.Hopeless {
		t.refusedSince = time.Time{}
		return unsettled
	}
	if t.refusedSince = model.Earliest(t.refusedSince, s.Now); s.Now.Sub(t.refusedSince) >= refusalPatience {
		return settled // as unknown, since the link is down
	}
	return unsettled
}

func (t *tracker) awaitsCreation(s *store.Snapshot) (awaits bool) {
	for _, target := range s.Scope.Targets {
		if s.Find(target) == nil && t.rollouts[target] == nil && !slices.Contains(s.Unseen, target.Kind) {
			t.tell(topic{target, "match"}, s.Now, fmt.Sprintf("%s: waiting for it to be created", target))
			awaits = true
		}
	}
	return awaits
}

// vanished returns the rollouts that went before they had finished.
func (t *tracker) vanished(s *store.Snapshot) []model.Ref {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(t.rollouts), model.Ref.Compare), func(ref model.Ref) bool {
		return t.rollouts[ref].mayVanish || s.Find(ref) != nil
	})
}

// isUntouched is true of a rollout that had finished before the wait began, and has stayed complete.
func (t *tracker) isUntouched(v *model.Verdict) bool {
	return t.rollouts[v.Ref] != nil && !t.rollouts[v.Ref].isTouched
}

func (t *tracker) stepRollout(v *model.Verdict, s *store.Snapshot) outcome {
	if t.isReplaced(v, s) {
		return failed
	}
	if t.options.Match && t.awaitsMatch(v, s) || t.awaitsSync(v, s) {
		return unsettled // its state is that of what is about to be replaced
	}
	f := t.follow(v, s.Now)
	if f.isTouched || len(s.Verdicts) == 1 {
		t.narrate(v, s.Now)
	}
	switch {
	case v.Visibility.Reading():
		return unsettled
	case v.Reverted():
		return failed
	case isAbortedAsMeant(v, t.options.Aborted):
		return settled
	case slices.Contains(t.options.Aborted, v.Ref) && v.Canary.IsAborted() && len(v.Causes) == 1: // nothing else is wrong
		return unsettled
	case v.State.Failing():
		patience, lasted := t.options.FailAfter, s.Now.Sub(f.since)
		if v.Causes[0].ControllerIsAway {
			patience *= absentController
		}
		if lasted >= patience && !mayYetBeMended(v, s, patience) && (!v.Provisional || lasted > patience+detailPatience) {
			return failed
		}
	case v.State == model.Complete, v.State == model.Held && v.Observed:
		if !f.settling.isOver(v, s.Heard, t.options.Settle) {
			t.tellOfSettling(s.Now)
		} else if !v.Provisional || s.Now.Sub(f.lastFinal) > finalPatience {
			return settled
		}
	case v.State == model.Unknown && v.ServesAsRevision: // it will never be known
		return settled
	}
	return unsettled
}

func (t *tracker) tellOfSettling(now time.Time) {
	if !t.deployGoesOn {
		t.tell(topic{aspect: "settling"}, now, "watching the pods until they have stayed ready for "+text.Span(t.options.Settle))
	}
}

// isAbortedAsMeant reports whether an action's own abort has taken effect.
func isAbortedAsMeant(v *model.Verdict, aborted []model.Ref) bool {
	return slices.Contains(aborted, v.Ref) && v.Canary.IsAborted() && v.Canary.Wait.For == ""
}

// isReplaced reports whether a rollout of the awaited deploy has been given another template by something else.
func (t *tracker) isReplaced(v *model.Verdict, s *store.Snapshot) bool {
	f := t.rollouts[v.Ref]
	if f == nil || !f.isAwaited || !t.awaited.WasReplaced(v) || v.New == nil || !v.Observed {
		return false
	}
	stillHoldsManifest := len(t.options.Manifests) > 0 && t.options.Manifests.mismatch(v, s.Scope) == ""
	isSameRevision := f.revision != nil && f.revision.Name == v.New.Name
	switch isOlder := f.revision != nil && v.New.Predates(f.revision); {
	case v.Reverted() || isSameRevision:
		return false
	case isOlder || v.StandingUndo() != nil:
		t.replaced = cmp.Or(t.replaced, fmt.Errorf("the deploy was rolled back: %s is on an earlier template again", v.Ref))
	case stillHoldsManifest:
		return false
	default:
		t.replaced = cmp.Or(t.replaced, fmt.Errorf("another deploy has taken over: %s is now on %s", v.Ref, v.New.Label()))
	}
	return true
}

func (t *tracker) awaitsMatch(v *model.Verdict, s *store.Snapshot) bool {
	mismatch := t.options.Manifests.mismatch(v, s.Scope)
	if !t.deployGoesOn && t.isNews(topic{v.Ref, "match"}, mismatch) && mismatch != "" {
		t.say(s.Now, fmt.Sprintf("%s: waiting for the manifest to be deployed: %s", v.Ref, mismatch))
	}
	return mismatch != ""
}

func (t *tracker) follow(v *model.Verdict, now time.Time) *followedRollout {
	f := t.rollouts[v.Ref]
	if f == nil {
		var before settling
		before.see(v, now, false)
		isRecent := v.State != model.Complete || !t.deployGoesOn && now.Sub(before.since) < advice.SettlingTime
		f = &followedRollout{lastFinal: now, isTouched: isRecent, isAwaited: isRecent || len(t.options.Manifests) > 0}
		t.rollouts[v.Ref] = f
	}
	if !v.Provisional {
		f.lastFinal = now
	}
	stillFailing := v.State.Failing() && f.state.Failing()
	if v.State != f.state && !stillFailing {
		f.since = now
	}
	f.state, f.isTouched = v.State, f.isTouched || v.State != model.Complete || v.Health == model.Suspect
	f.mayVanish = v.State == model.Complete || v.Pair != nil || v.ServesAsRevision || t.deployGoesOn
	if v.New != nil && v.Observed {
		if f.revision != nil && f.revision.Name != v.New.Name {
			f.since, f.settling, f.isTouched = now, settling{}, true
		}
		f.revision = v.New
	}
	f.settling.see(v, now, t.options.SettleFromNow)
	return f
}
