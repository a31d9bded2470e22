package gate

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/store"
)

// comparisonPatience is how much longer than Settle a wait lasts while new pods may yet turn out to be worse.
const comparisonPatience = compare.LongestWarmUp

// mayYetBeMended reports whether a rollout's requests or logs were failing before a deploy that left it alone, and that
// deploy may be the fix. It takes a while to see that a failure has stopped.
func mayYetBeMended(v *model.Verdict, s *store.Snapshot, patience time.Duration) bool {
	c, release := v.Comparison, s.ReleaseOf(v)
	if patience == 0 || c == nil || release == nil || !c.Failure.Strong() || c.DeployedBeside.IsZero() ||
		!c.Failure.Since.Before(timeline.LatestDeploy(release).Began) {
		return false
	}
	rollsOut := func(changed *model.Verdict) bool { return changed.State == model.Progressing }
	return slices.ContainsFunc(release.Changed, rollsOut) || s.Now.Sub(c.DeployedBeside) < patience+comparisonPatience
}

// A settling times how long the pods of a finished rollout have stayed ready. The zero value has not begun.
type settling struct {
	// readySince has the pods that were there when it finished. Those that a scaling adds later do not count.
	readySince map[types.UID]time.Time
	wanted     int32
	since      time.Time
}

// see takes the next verdict. fromNow leaves out the time before the rollout was first seen to be finished.
func (s *settling) see(v *model.Verdict, now time.Time, fromNow bool) {
	if v.State != model.Complete && v.State != model.Held {
		if isScaling := v.State == model.Progressing && v.Wanted != s.wanted; !isScaling {
			*s = settling{}
		}
		return
	}
	if s.readySince == nil {
		s.begin(v, now, fromNow)
	}
	s.wanted = v.Wanted
	for _, pod := range v.Pods() {
		if known, counts := s.readySince[pod.UID]; counts && !known.Equal(readySince(pod)) {
			s.readySince[pod.UID], s.since = readySince(pod), now // it was down between two snapshots
		}
	}
}

func (s *settling) begin(v *model.Verdict, now time.Time, fromNow bool) {
	s.readySince = map[types.UID]time.Time{}
	if !v.PodsSeen() {
		s.since = v.Since
	}
	for _, pod := range v.Pods() {
		cameLater := !v.Completed.IsZero() && pod.Created.After(v.Completed)
		if v.IsNew(pod) && model.Serving(pod) && !cameLater {
			s.readySince[pod.UID], s.since = readySince(pod), model.Latest(s.since, readySince(pod))
		}
	}
	if fromNow || s.since.After(now) { // a node has its own clock
		s.since = now
	}
}

// readySince allows for a container without a probe, which can restart without its pod's ever being unready.
func readySince(pod *model.Pod) time.Time {
	since := pod.ReadyChanged
	for _, c := range pod.SampledContainers() {
		since = model.Latest(since, c.State.Running.StartedAt.Time)
	}
	return since
}

// isOver goes by when the server was last heard, since a frozen link takes a while to be noticed.
func (s *settling) isOver(v *model.Verdict, heard time.Time, settle time.Duration) bool {
	isCanary := v.New.Count(model.Serving) > 0 && v.CountOld(model.Serving) > 0
	if settle == 0 || v.State == model.Held && !isCanary {
		return true
	}
	if v.Comparison.Undecided() {
		settle += comparisonPatience
	}
	since := s.since
	if c := v.Comparison; c != nil { // a deploy can break a workload that it leaves alone
		since = model.Latest(since, c.DeployedBeside)
	}
	return !heard.Before(since.Add(settle))
}
