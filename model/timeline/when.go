package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
)

// date gives each change of template its time. A revision keeps only the time at which it was first made, so a change
// that brings it back may get only bounds.
func date(r *model.Rollout, changes []*Change) {
	notBefore := r.Object.GetCreationTimestamp().Time
	for i, c := range changes {
		c.When = whenOf(r, changes, i, notBefore)
		notBefore = c.NotBefore()
	}
	notAfter := changes[len(changes)-1].Time
	for _, c := range slices.Backward(changes) {
		if !c.Exact {
			c.Time = model.Earliest(c.Time, notAfter)
		}
		if c.Number > 0 { // the place of one with no number is not certain
			notAfter = c.Time
		}
	}
}

func whenOf(r *model.Rollout, changes []*Change, i int, notBefore time.Time) When {
	c, isLatest := changes[i], i == len(changes)-1
	if write := rememberedWrite(r, c); write != nil {
		return At(write.Time)
	}
	switch {
	case c.Note != nil:
		return At(model.Latest(c.Note.Time, notBefore))
	case c.Revision != nil && c.Repeats == nil && !mayHaveComeBack(r, c, i):
		return At(c.Revision.Created())
	}
	if c.Revision != nil {
		notBefore = model.Latest(notBefore, c.Revision.Created())
	}
	notAfter := latestPossible(r, c, isLatest, notBefore)
	// A manager's time is that of its last write to any field, so it is believed only between the bounds.
	written := r.TemplateWritten().Time
	if isLatest && c.Number > 0 && !written.Before(notBefore) && !written.After(notAfter) {
		return At(written)
	}
	return When{Time: notAfter, Earliest: notBefore}
}

// mayHaveComeBack is true of a ControllerRevision that could have had an earlier number, since the changes that are
// known before it do not account for them all.
func mayHaveComeBack(r *model.Rollout, c *Change, knownBefore int) bool {
	return !r.RevisionsOwnPods && !r.EditedInPlace && c.Number > int64(knownBefore)+1 && c.Revision.WasRenumbered()
}

// latestPossible goes by what the controller wrote in answer to a change.
func latestPossible(r *model.Rollout, c *Change, isLatest bool, notBefore time.Time) time.Time {
	lastWrite := model.Latest(model.LastEdit(r.Object).Time, notBefore)
	if c.Number == 0 {
		return lastWrite
	}
	bounds := []time.Time{model.LastEdit(c.Revision.Object).Time}
	if previous := c.Previous; previous != nil && !c.FollowsGap() && previous.Number == previous.Revision.Number {
		bounds = append(bounds, emptied(previous.Revision))
	}
	if isLatest {
		bounds = append(bounds, r.Completed)
	}
	// A bound that is too early is a trace that was lost, as where managedFields are stripped.
	bounds = slices.DeleteFunc(bounds, func(t time.Time) bool {
		return t.Before(notBefore) || t.Equal(c.Revision.Created())
	})
	if len(bounds) > 0 {
		return slices.MinFunc(bounds, time.Time.Compare)
	}
	latest := model.Latest(lastWrite, r.Completed, r.Began())
	for _, pod := range r.Pods() {
		latest = model.Latest(latest, pod.Created)
	}
	return latest
}

// emptied is when a ReplicaSet lost its last pod to the next revision. It is zero if that cannot be told, as when the
// whole workload was scaled to nothing.
func emptied(revision *model.Revision) time.Time {
	written := model.LastEdit(revision.Object).Time
	if revision.Scale == nil || revision.Scale.Wanted > 0 || !written.After(revision.Created()) {
		return time.Time{}
	}
	for name, value := range revision.Object.GetAnnotations() {
		if strings.HasSuffix(name, "/desired-replicas") && value != "0" {
			return written
		}
	}
	return time.Time{}
}
