package timeline

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// How far apart writes can be and still belong together.
const (
	// ControllerDelay is how long after a write its controller answers it, as by making the revision.
	ControllerDelay = 2 * time.Second
	// OneCommand is the longest pause between two writes of one kubectl apply or helm upgrade.
	OneCommand = 15 * time.Second
	// OneDeploy is how long a deploy can take, with its hooks and its waits.
	OneDeploy = 20 * time.Minute
)

// Shortly is how long before some trouble a change may have caused it.
const Shortly = 30 * time.Minute

// DeployBegan is when the latest deploy of a release began. It goes by Helm's record where there is one, and otherwise
// by which members changed together.
func DeployBegan(r *model.Release) time.Time {
	if len(r.History) == 0 {
		return changedTogetherSince(r.Members)
	}
	// What a failed attempt changed is still in the cluster, so attempts in a row are one deploy.
	first := r.History[0]
	for _, earlier := range r.History[1:] {
		if first.Status.Succeeded() || earlier.Status.Succeeded() {
			break
		}
		first = earlier
	}
	return first.Created
}

// changedTogetherSince goes back from the member that changed last, over those that led up to it without a pause. One
// that had finished before the next began belongs to an earlier deploy.
func changedTogetherSince(members []*model.Verdict) (first time.Time) {
	latestFirst := slices.SortedFunc(slices.Values(members), func(a, b *model.Verdict) int {
		return b.Shipped().Compare(a.Shipped())
	})
	for i, v := range latestFirst {
		finishedBefore := v.State == model.Complete && v.StandingUndo() == nil && first.Sub(v.Since) > time.Second
		if i > 0 && (finishedBefore || first.Sub(v.Shipped()) > OneCommand) {
			break
		}
		first = v.Shipped()
	}
	return first
}

// ShippedSince returns the members that got their present pod template at or after a moment.
func ShippedSince(members []*model.Verdict, moment time.Time) (shipped []*model.Verdict) {
	for _, v := range members {
		if !v.Shipped().Before(moment) {
			shipped = append(shipped, v)
		}
	}
	return shipped
}
