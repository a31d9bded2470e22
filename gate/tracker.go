package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// comparisonPatience is how much longer than --settle a wait lasts while new pods may yet turn out to be worse.
const comparisonPatience = time.Minute

// A tracker follows rollouts and releases from one snapshot to the next. It takes its time from them.
type tracker struct {
	options  Options
	say      func(now time.Time, words string)
	rollouts map[model.Ref]*followedRollout
	releases map[model.Owner]*followedRelease
	awaited  advice.Awaited
	// said is the last line on each topic, so that only news is told.
	said map[topic]string
}

type topic struct {
	about  model.Ref
	aspect string
}

type followedRollout struct {
	state    model.State
	since    time.Time
	revision *model.Revision
	// lastFinal is when its verdict was last not provisional, or else when it was first seen.
	lastFinal time.Time
	// mayVanish says that it was finished, or is of a pair, whose controllers are deleted and renamed on the way.
	mayVanish bool
}

type followedRelease struct {
	state model.State
	since time.Time
	// inFlight is the Helm revision that was first seen pending, or zero.
	inFlight int
}

func newTracker(options Options, say func(time.Time, string)) *tracker {
	return &tracker{
		options: options, say: say, said: map[topic]string{},
		rollouts: map[model.Ref]*followedRollout{}, releases: map[model.Owner]*followedRelease{},
	}
}

// isNews remembers what is known of a topic, and reports whether that has changed.
func (t *tracker) isNews(on topic, known string) bool {
	news := t.said[on] != known
	t.said[on] = known
	return news
}

func (t *tracker) step(s *store.Snapshot) outcome {
	if otherRevision(s, t.options.Revision) != nil {
		return failed
	}
	if trouble := problem.Parse(s.Link.Problem).Problem; t.isNews(topic{aspect: "link"}, trouble) {
		t.say(s.Now, cmp.Or(trouble, "connected again"))
	}
	if s.Link.State != store.Live {
		t.restartClocks(s.Now)
		return unsettled
	}
	differs := func(v *model.Verdict) bool { return t.options.Manifests.mismatch(v, s.Scope) != "" }
	t.awaited.See(slices.DeleteFunc(slices.Clone(s.Verdicts), differs), s.Releases, s.Now)
	result := settled
	if !s.Listed || t.options.Match && t.awaitsCreation(s) {
		result = unsettled
	}
	if t.options.Settle > 0 && len(s.Verdicts) > store.MostCompared && t.isNews(topic{aspect: "comparison"}, "partial") {
		t.say(s.Now, fmt.Sprintf("old pods are compared with new only in the %d latest rollouts", store.MostCompared))
	}
	for _, v := range s.Verdicts {
		result = max(result, t.stepRollout(v, s))
	}
	for _, release := range s.Releases {
		result = max(result, t.stepRelease(release, s.Now))
	}
	return result
}

// restartClocks keeps time without a connection from counting towards FailAfter or Settle.
func (t *tracker) restartClocks(now time.Time) {
	for _, f := range t.rollouts {
		f.since, f.lastFinal = now, now
	}
	for _, f := range t.releases {
		f.since = now
	}
}

func (t *tracker) awaitsCreation(s *store.Snapshot) (awaits bool) {
	for _, target := range s.Scope.Targets {
		neverSeen := s.Find(target) == nil && t.rollouts[target] == nil && !slices.Contains(s.Unseen, target.Kind)
		if neverSeen && t.isNews(topic{target, "match"}, "absent") {
			t.say(s.Now, fmt.Sprintf("%s: waiting for it to be created", target))
		}
		awaits = awaits || neverSeen
	}
	return awaits
}

// vanished returns the rollouts that went before they had finished.
func (t *tracker) vanished(s *store.Snapshot) []model.Ref {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(t.rollouts), model.Ref.Compare), func(ref model.Ref) bool {
		return t.rollouts[ref].mayVanish || s.Find(ref) != nil
	})
}

func (t *tracker) stepRollout(v *model.Verdict, s *store.Snapshot) outcome {
	if t.options.Match && t.awaitsMatch(v, s) {
		return unsettled // its state is that of what is about to be replaced
	}
	f := t.follow(v, s.Now)
	t.narrate(v, s.Now)
	lasted := s.Now.Sub(f.since)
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
		explained := !v.Provisional || lasted > t.options.FailAfter+detailPatience
		if lasted >= t.options.FailAfter && explained {
			return failed
		}
	case v.State == model.Complete, v.State == model.Held && v.Observed:
		isFinal := !v.Provisional || s.Now.Sub(f.lastFinal) > finalPatience
		if isFinal && t.hasSettled(v, s.Heard.Sub(f.since)) {
			return settled
		}
	case v.State == model.Unknown && v.ServesAsRevision: // it will never be known
		return settled
	}
	return unsettled
}

// isAbortedAsMeant reports whether an action's own abort has taken effect.
func isAbortedAsMeant(v *model.Verdict, aborted []model.Ref) bool {
	return slices.Contains(aborted, v.Ref) && v.Canary.IsAborted() && v.Canary.Wait.For == ""
}

// hasSettled goes by the time for which the server was still heard, since a frozen link takes a while to be noticed.
func (t *tracker) hasSettled(v *model.Verdict, heardFor time.Duration) bool {
	isCanary := v.New.Count(model.Serving) > 0 && v.CountOld(model.Serving) > 0
	if t.options.Settle == 0 || v.State == model.Held && !isCanary {
		return true
	}
	if v.Comparison.Undecided() {
		return heardFor >= t.options.Settle+comparisonPatience
	}
	return heardFor >= t.options.Settle
}

func (t *tracker) awaitsMatch(v *model.Verdict, s *store.Snapshot) bool {
	mismatch := t.options.Manifests.mismatch(v, s.Scope)
	if t.isNews(topic{v.Ref, "match"}, mismatch) && mismatch != "" {
		t.say(s.Now, fmt.Sprintf("%s: waiting for the manifest to be deployed: %s", v.Ref, mismatch))
	}
	return mismatch != ""
}

// tellMismatches ends the log with the differences that the wait did not wait for.
func (t *tracker) tellMismatches(s *store.Snapshot) {
	for _, v := range s.Verdicts {
		if mismatch := t.options.Manifests.mismatch(v, s.Scope); mismatch != "" && !t.options.Match {
			t.say(s.Now, fmt.Sprintf("%s: %s", v.Ref, mismatchNote(mismatch)))
		}
	}
}

func (t *tracker) follow(v *model.Verdict, now time.Time) *followedRollout {
	f := t.rollouts[v.Ref]
	if f == nil {
		f = &followedRollout{lastFinal: now}
		t.rollouts[v.Ref] = f
	}
	if !v.Provisional {
		f.lastFinal = now
	}
	stillFailing := v.State.Failing() && f.state.Failing()
	if v.State != f.state && !stillFailing {
		f.since = now
	}
	f.state = v.State
	f.mayVanish = v.State == model.Complete || v.Pair != nil || v.ServesAsRevision
	if v.New == nil || !v.Observed {
		return f
	}
	if was := f.revision; was != nil && was.Name != v.New.Name {
		f.since = now
		what := "a newer rollout"
		if v.New.Created().Before(was.Created()) {
			what = "a rollback"
		}
		t.say(now, fmt.Sprintf("%s: %s has replaced %s; now following %s", v.Ref, what, was.Label(), v.New.Label()))
	}
	f.revision = v.New
	return f
}

func (t *tracker) narrate(v *model.Verdict, now time.Time) {
	if v.Provisional {
		return
	}
	progress := fmt.Sprintf("%s %s: %s", v.Ref, v.State, v.Impact)
	if v.State != model.Complete {
		progress += "; " + v.Updated()
	}
	if c := v.Canary; c.IsUnpromoted() && c.AtStep() && !c.Aborted {
		progress += fmt.Sprintf(", %s (%s)", c.Position(), c.Steps[c.Step])
	}
	if t.isNews(topic{v.Ref, "progress"}, progress) {
		t.say(now, progress)
	}
	if len(v.Causes) == 0 {
		t.isNews(topic{v.Ref, "cause"}, "")
		return
	}
	cause := v.Causes[0]
	if t.isNews(topic{v.Ref, "cause"}, string(cause.ID)+string(v.State)) {
		t.say(now, fmt.Sprintf("%s: %s", v.Ref, text.Join(" Log: ", cause.Summary, cause.Log)))
	}
}

// stepRelease looks only at the deploy itself, since the members are followed by themselves.
func (t *tracker) stepRelease(r *model.Release, now time.Time) outcome {
	if r.Provisional {
		return unsettled
	}
	f := t.releases[r.Owner]
	if f == nil {
		f = &followedRelease{}
		t.releases[r.Owner] = f
	}
	if r.ToolState != f.state {
		f.state, f.since = r.ToolState, now
	}
	newest := r.Revision()
	if f.inFlight == 0 && r.ToolState == model.Progressing {
		f.inFlight = newest.Number
	}
	about := model.Ref{Namespace: r.Namespace, Name: r.Target()}
	tell := func(revision model.HelmRevision) {
		words := fmt.Sprintf("%s: Helm's revision %d is %s", r.Target(), revision.Number, revision.Status)
		if t.isNews(topic{about, "helm"}, words) {
			t.say(now, words)
		}
	}
	// Helm may have rolled back by itself since, which makes the release sound but not the deploy that was waited for.
	for _, revision := range r.History {
		if revision.Number == f.inFlight && revision.Status == model.HelmFailed {
			tell(revision)
			return failed
		}
	}
	if newest.Number > 0 && (r.ToolState != model.Complete || f.inFlight > 0) {
		tell(newest)
	}
	switch {
	case r.ToolState == model.Complete:
		return settled
	case r.ToolState.Failing() && now.Sub(f.since) >= t.options.FailAfter:
		return failed
	}
	return unsettled
}
