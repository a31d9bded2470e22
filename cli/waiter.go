package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// comparisonPatience is how much longer than --settle a wait lasts while new pods may yet turn out to be worse.
const comparisonPatience = time.Minute

// An outcome is how far a wait has come. The greatest of its parts' outcomes is that of the whole.
type outcome int

const (
	settled outcome = iota
	unsettled
	failed
)

// A waiter follows rollouts and releases from one snapshot to the next. It takes its time from them.
type waiter struct {
	waitOptions
	say      func(now time.Time, words string)
	rollouts map[model.Ref]*followedRollout
	releases map[model.Owner]*followedRelease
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
	// mayVanish says that it was finished, or is of a pair, whose controllers are deleted and renamed on the way.
	mayVanish bool
}

type followedRelease struct {
	state model.State
	since time.Time
	// inFlight is the Helm revision that was first seen pending, or zero.
	inFlight int
}

func newWaiter(options waitOptions, say func(time.Time, string)) *waiter {
	return &waiter{
		waitOptions: options, say: say, said: map[topic]string{},
		rollouts: map[model.Ref]*followedRollout{}, releases: map[model.Owner]*followedRelease{},
	}
}

// isNews remembers what is known of a topic, and reports whether that has changed.
func (w *waiter) isNews(t topic, known string) bool {
	news := w.said[t] != known
	w.said[t] = known
	return news
}

func (w *waiter) step(s *store.Snapshot) outcome {
	problem, _, _ := strings.Cut(s.Link.Problem, "\n")
	if w.isNews(topic{aspect: "link"}, problem) {
		w.say(s.Now, cmp.Or(problem, "connected again"))
	}
	if s.Link.State != store.Live {
		w.restartClocks(s.Now)
		return unsettled
	}
	result := settled
	if !s.Listed || w.match && w.awaitsCreation(s) {
		result = unsettled
	}
	if w.settle > 0 && len(s.Verdicts) > store.MostCompared && w.isNews(topic{aspect: "comparison"}, "partial") {
		w.say(s.Now, fmt.Sprintf("old pods are compared with new only in the %d latest rollouts", store.MostCompared))
	}
	for _, v := range s.Verdicts {
		result = max(result, w.stepRollout(v, s))
	}
	for _, release := range s.Releases {
		result = max(result, w.stepRelease(release, s.Now))
	}
	return result
}

// restartClocks has time that was unseen count neither for nor against.
func (w *waiter) restartClocks(now time.Time) {
	for _, f := range w.rollouts {
		f.since = now
	}
	for _, f := range w.releases {
		f.since = now
	}
}

func (w *waiter) awaitsCreation(s *store.Snapshot) (awaits bool) {
	for _, target := range s.Scope.Targets {
		neverSeen := s.Find(target) == nil && w.rollouts[target] == nil && !slices.Contains(s.Unseen, target.Kind)
		if neverSeen && w.isNews(topic{target, "match"}, "absent") {
			w.say(s.Now, fmt.Sprintf("%s: waiting for it to be created", target))
		}
		awaits = awaits || neverSeen
	}
	return awaits
}

// vanished returns the rollouts that went before they had finished.
func (w *waiter) vanished(s *store.Snapshot) []model.Ref {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(w.rollouts), model.Ref.Compare), func(ref model.Ref) bool {
		return w.rollouts[ref].mayVanish || s.Find(ref) != nil
	})
}

func (w *waiter) stepRollout(v *model.Verdict, s *store.Snapshot) outcome {
	if v.Object.GetGeneration() < w.generation || w.match && w.awaitsMatch(v, s.Now) {
		return unsettled // its state is that of what is about to be replaced
	}
	f := w.follow(v, s.Now)
	w.narrate(v, s.Now)
	lasted := s.Now.Sub(f.since)
	switch {
	case v.Visibility.Reading():
		return unsettled
	case v.Reverted():
		return failed
	case w.isAbortedAsMeant(v):
		return settled
	case slices.Contains(w.aborted, v.Ref) && v.Canary.IsAborted() && len(v.Causes) == 1: // nothing else is wrong
		return unsettled
	case v.State.Failing():
		explained := !v.Provisional || lasted > w.failAfter+detailPatience
		if lasted >= w.failAfter && explained {
			return failed
		}
	case v.State == model.Complete, v.State == model.Held && v.Observed:
		if w.hasSettled(v, s.Heard.Sub(f.since)) {
			return settled
		}
	case v.State == model.Unknown && v.ServesAsRevision: // it will never be known
		return settled
	}
	return unsettled
}

// isAbortedAsMeant reports whether the action's own abort has taken effect.
func (w *waiter) isAbortedAsMeant(v *model.Verdict) bool {
	return slices.Contains(w.aborted, v.Ref) && v.Canary.IsAborted() && v.Canary.Wait.For == ""
}

func (w *waiter) allAsMeant(s *store.Snapshot) bool {
	return !slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool {
		return v.State != model.Complete && !w.isAbortedAsMeant(v)
	})
}

// hasSettled goes by the time for which the server was still heard, since a frozen link takes a while to be noticed.
func (w *waiter) hasSettled(v *model.Verdict, witnessed time.Duration) bool {
	isCanary := v.New.Count(model.Serving) > 0 && v.CountOld(model.Serving) > 0
	if w.settle == 0 || v.State == model.Held && !isCanary {
		return true
	}
	if v.Comparison.Undecided() {
		return witnessed >= w.settle+comparisonPatience
	}
	return witnessed >= w.settle
}

func (w *waiter) awaitsMatch(v *model.Verdict, now time.Time) bool {
	mismatch := w.expected.mismatch(v)
	if w.isNews(topic{v.Ref, "match"}, mismatch) && mismatch != "" {
		w.say(now, fmt.Sprintf("%s: waiting for the manifest to be deployed: %s", v.Ref, mismatch))
	}
	return mismatch != ""
}

func (w *waiter) follow(v *model.Verdict, now time.Time) *followedRollout {
	f := w.rollouts[v.Ref]
	if f == nil {
		f = &followedRollout{}
		w.rollouts[v.Ref] = f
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
		w.say(now, fmt.Sprintf("%s: %s has replaced %s; now following %s", v.Ref, what, was.Label(), v.New.Label()))
	}
	f.revision = v.New
	return f
}

func (w *waiter) narrate(v *model.Verdict, now time.Time) {
	if v.Provisional {
		return
	}
	progress := fmt.Sprintf("%s %s: %s", v.Ref, v.State, v.Impact)
	if v.State != model.Complete {
		progress += "; " + v.Updated()
	}
	if c := v.Canary; c.IsOnTrial() && c.AtStep() && !c.Aborted {
		progress += fmt.Sprintf(", %s (%s)", c.Position(), c.Steps[c.Step])
	}
	if w.isNews(topic{v.Ref, "progress"}, progress) {
		w.say(now, progress)
	}
	if len(v.Causes) == 0 {
		w.isNews(topic{v.Ref, "cause"}, "")
		return
	}
	cause := v.Causes[0]
	if w.isNews(topic{v.Ref, "cause"}, string(cause.ID)+string(v.State)) {
		w.say(now, fmt.Sprintf("%s: %s", v.Ref, text.Join(" Log: ", cause.Summary, cause.Log)))
	}
}

// stepRelease looks only at the deploy itself, since the members are followed by themselves.
func (w *waiter) stepRelease(r *model.Release, now time.Time) outcome {
	if r.Provisional {
		return unsettled
	}
	f := w.releases[r.Owner]
	if f == nil {
		f = &followedRelease{}
		w.releases[r.Owner] = f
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
		if w.isNews(topic{about, "helm"}, words) {
			w.say(now, words)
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
	case r.ToolState.Failing() && now.Sub(f.since) >= w.failAfter:
		return failed
	}
	return unsettled
}
