package watches

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

const (
	// manyWorkloads is the number from which a list of all their pods takes long enough to notice.
	manyWorkloads = 50
	// mostReadFirst is small because a server older than 1.31 goes through all of a namespace's pods for each.
	mostReadFirst = 4
)

// ReadFirst are the rollouts of a long list whose own status shows trouble. Their pods and revisions are read before
// all the others', by their selectors. The zero value has none.
type ReadFirst struct {
	watches map[types.UID][]model.Query
	// closed says that the lists of all may have begun, which must not then wait for one more.
	closed bool
}

// ChooseReadFirst picks those rollouts, as the lists of workloads come in.
func (p Planner) ChooseReadFirst() {
	first := p.First
	if first.closed || len(p.Scope.Targets) > 0 {
		return
	}
	first.closed = p.areWorkloadsListed(p.Scope.Namespace)
	if p.Index.CountWorkloads() < manyWorkloads {
		return
	}
	if first.watches == nil {
		first.watches = map[types.UID][]model.Query{}
	}
	for _, v := range p.Verdicts {
		if len(first.watches) < mostReadFirst && first.watches[v.UID()] == nil && !v.ReportedDone() {
			first.watches[v.UID()] = selectedParts(v.Rollout, v.Namespace, v.Selector)
		}
	}
}

// firstWatches are wanted until the lists of all, which hold the same objects, are in.
func (p Planner) firstWatches() (watches []model.Query) {
	if p.answered(watchesOfAllPods(p.Scope.Namespace)...) {
		return nil
	}
	for _, ofOne := range p.First.watches {
		watches = append(watches, ofOne...)
	}
	return watches
}

// partsSeenBy returns the watches that a rollout's pods and revisions have come from so far.
func (p Planner) partsSeenBy(r *model.Rollout) []model.Query {
	parts := p.partWatches(r)
	if first := p.First.watches[r.UID()]; first != nil && !p.answered(parts...) {
		return first
	}
	return parts
}
