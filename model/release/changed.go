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

// changedTogether returns the member that changed last, and those that led up to it without a pause.
func changedTogether(members []*model.Verdict) []*model.Verdict {
	times := make([]time.Time, len(members))
	for i, v := range members {
		times[i] = v.Began()
	}
	slices.SortFunc(times, time.Time.Compare)
	var first time.Time
	for _, began := range slices.Backward(times) {
		if !first.IsZero() && first.Sub(began) > sameDeployGap {
			break
		}
		first = began
	}
	return changedSince(members, first)
}

func changedSince(members []*model.Verdict, moment time.Time) (changed []*model.Verdict) {
	for _, v := range members {
		if !v.Began().Before(moment) {
			changed = append(changed, v)
		}
	}
	return changed
}
