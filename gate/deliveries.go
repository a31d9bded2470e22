package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store"
)

// stepDelivery follows a release by Argo CD's or Flux's own word.
func (t *tracker) stepDelivery(r *model.Release, f *followedRelease, now time.Time) outcome {
	// A further try of the same commit does not give the failure more time.
	isRetry := f.state.Failing() && r.ToolState == model.Progressing && r.Delivery.Commit() == f.commit &&
		r.Delivery.Phase == model.Delivering
	if !isRetry && (r.ToolState != f.state || r.Delivery.Commit() != f.commit) {
		f.state, f.commit, f.since = r.ToolState, r.Delivery.Commit(), now
	}
	about := model.Ref{Namespace: r.Namespace, Name: r.Target()}
	switch own := slices.IndexFunc(r.Causes, func(c model.ReleaseCause) bool { return len(c.Members) == 0 }); {
	case own >= 0 && t.isNews(topic{about, "cause"}, r.Causes[own].Brief):
		t.say(now, r.Target()+": "+r.Causes[own].Account())
	case own < 0 && r.Activity != "":
		t.tell(topic{about, "delivery"}, now, r.Target()+": "+r.Activity)
	case own < 0 && f.inFlight:
		t.tell(topic{about, "delivery"}, now, text.Join(" ", r.Target()+":", r.Tool.Maker(), "has deployed", r.Source))
	}
	if r.ToolState == model.Complete {
		t.isNews(topic{about, "cause"}, "")
	}
	f.inFlight = f.inFlight || r.ToolState != model.Complete
	switch {
	case r.ToolState == model.Complete || r.ToolState == model.Held:
		return settled
	case r.ToolState.Failing() && now.Sub(f.since) >= t.options.FailAfter:
		return failed
	}
	return unsettled
}

// awaitsSync is true of a member that the deploy which is under way has not reached. Its state is that of the deploy
// before. That counts again after a while, since the tool may be waiting for this very workload.
func (t *tracker) awaitsSync(v *model.Verdict, s *store.Snapshot) bool {
	r := s.ReleaseOf(v)
	if r == nil || !r.Delivery.Phase.IsUnderWay() {
		return false
	}
	since := cmp.Or(r.Delivery.Since, cmp.Or(t.releases[r.Owner], &followedRelease{}).since, s.Now)
	return (r.Delivery.IsDue() || since.Sub(v.Began()) > timeline.ControllerDelay) &&
		(s.Now.Sub(since) < DeployPatience || len(v.DeployCauses) > 0)
}

func withoutDeliveries(s *store.Snapshot) *store.Snapshot {
	part := *s
	part.Releases = slices.Clone(s.Releases)
	for i, r := range s.Releases {
		part.Releases[i] = release.WithoutDelivery(r)
	}
	return &part
}

// hasMoved reports whether Argo CD or Flux has taken something up since a release was as before, which may be nil.
func hasMoved(r, before *model.Release) bool {
	if before == nil {
		return true
	}
	d, earlier := r.Delivery, before.Delivery
	return d.Seen() && (!slices.Equal(d.Commits, earlier.Commits) && (len(d.Commits) > 0 || d.Phase.HasFailed()) ||
		r.Revision().Number != before.Revision().Number || d.Phase.HasFailed() && d.Message != earlier.Message && len(d.Commits) == 0)
}
