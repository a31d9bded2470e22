package release

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// sameDeployGap is the longest pause between two writes of one deploy, where nothing records when that began.
const sameDeployGap = 15 * time.Second

func changed(r *model.Release) []*model.Verdict {
	if len(r.History) == 0 {
		return changedTogether(r.Members)
	}
	return changedSince(r.Members, deployBegan(r.History))
}

// deployBegan goes back over attempts that did not succeed, since what they changed is still in the cluster.
func deployBegan(history []model.HelmRevision) time.Time {
	first := history[0]
	for _, earlier := range history[1:] {
		if first.Status.Succeeded() || earlier.Status.Succeeded() {
			break
		}
		first = earlier
	}
	return first.Created
}

// changedTogether returns the member that changed last, and those that led up to it without a pause. One that had
// finished before the next began belongs to an earlier deploy.
func changedTogether(members []*model.Verdict) []*model.Verdict {
	latestFirst := slices.SortedFunc(slices.Values(members), func(a, b *model.Verdict) int {
		return b.Shipped().Compare(a.Shipped())
	})
	var first time.Time
	for i, v := range latestFirst {
		finishedBefore := v.State == model.Complete && v.StandingUndo() == nil && first.Sub(v.Since) > time.Second
		if i > 0 && (finishedBefore || first.Sub(v.Shipped()) > sameDeployGap) {
			break
		}
		first = v.Shipped()
	}
	return changedSince(members, first)
}

func changedSince(members []*model.Verdict, moment time.Time) (changed []*model.Verdict) {
	for _, v := range members {
		if !v.Shipped().Before(moment) {
			changed = append(changed, v)
		}
	}
	return changed
}
