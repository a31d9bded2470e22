package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

type followedRelease struct {
	state model.State
	since time.Time
	// revision is Helm's that is being followed. inFlight says that it was seen pending, and isAwaited that it is the
	// deploy that is waited for.
	revision            int
	inFlight, isAwaited bool
	// commit is the one that state is about, where Argo CD or Flux tells.
	commit model.Commit
}

// stepRelease looks only at the deploy itself, since the members are followed by themselves.
func (t *tracker) stepRelease(r *model.Release, now time.Time) outcome {
	if r.Provisional {
		return unsettled
	}
	f, newest := t.releases[r.Owner], r.Revision()
	if f == nil {
		isAwaited := func(v *model.Verdict) bool { return t.rollouts[v.Ref] != nil && t.rollouts[v.Ref].isAwaited }
		f = &followedRelease{revision: newest.Number, isAwaited: slices.ContainsFunc(r.Changed, isAwaited)}
		t.releases[r.Owner] = f
	}
	if r.Delivery.Seen() || r.ToolState == model.Held {
		return t.stepDelivery(r, f, now)
	}
	if r.ToolState != f.state {
		f.state, f.since = r.ToolState, now
	}
	about := model.Ref{Namespace: r.Namespace, Name: r.Target()}
	tell := func(revision model.HelmRevision) {
		t.tell(topic{about, "helm"}, now, fmt.Sprintf("%s: Helm's revision %d is %s", r.Target(), revision.Number, revision.Status))
	}
	// Helm may have rolled back by itself since, which makes the release sound but not the deploy that was waited for.
	for _, revision := range r.History {
		if revision.Number == f.revision && f.inFlight && revision.Status == model.HelmFailed {
			tell(revision)
			return failed
		}
	}
	if newest.Number > f.revision {
		if f.isAwaited && !t.deployGoesOn && !t.options.followsAction {
			t.replaced = cmp.Or(t.replaced, fmt.Errorf("another deploy has taken over, or this one was rolled back: "+
				"Helm's revision %d has replaced %d", newest.Number, f.revision))
			return failed
		}
		f.revision, f.inFlight, f.isAwaited = newest.Number, false, true
	}
	if newest.Status.Pending() {
		f.inFlight, f.isAwaited = true, true
	}
	if newest.Number > 0 && (r.ToolState != model.Complete || f.inFlight) {
		tell(newest)
	}
	if len(r.Causes) > 0 && r.Causes[0].Culprit.Kind == model.JobKind && len(r.Causes[0].Members) == 0 &&
		t.isNews(topic{about, "job"}, r.Causes[0].Brief) {
		t.say(now, r.Target()+": "+r.Causes[0].Account())
	}
	switch {
	case r.ToolState == model.Complete || r.ToolState == model.Unknown && now.Sub(f.since) >= finalPatience:
		return settled
	case r.ToolState.Failing() && now.Sub(f.since) >= t.options.FailAfter:
		return failed
	}
	return unsettled
}
