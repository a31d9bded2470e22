package store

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

// readFirst are the rollouts of a long list whose own status shows trouble. Their pods and revisions are read before
// all the others', by their selectors.
type readFirst struct {
	watches map[types.UID][]model.Query
	// closed says that the whole lists may have begun, which must not then wait for one more.
	closed bool
}

func (s *Store) chooseReadFirst() {
	first := &s.index.first
	if first.closed || len(s.scope.Targets) > 0 {
		return
	}
	first.closed = s.areWorkloadsListed(s.scope.Namespace)
	if len(s.index.named) < manyWorkloads {
		return
	}
	for _, v := range s.order {
		if len(first.watches) < mostReadFirst && first.watches[v.UID()] == nil && !v.ReportedDone() {
			first.watches[v.UID()] = selectedParts(v.Rollout, v.Namespace, v.Selector)
		}
	}
}

// firstWatches are wanted until the whole lists, which hold the same objects, are in.
func (s *Store) firstWatches() (watches []model.Query) {
	if s.answered(wholeWatches(s.scope.Namespace)...) {
		return nil
	}
	for _, ofOne := range s.index.first.watches {
		watches = append(watches, ofOne...)
	}
	return watches
}

// partsSeenBy returns the watches that a rollout's pods and revisions have come from so far.
func (s *Store) partsSeenBy(r *model.Rollout) []model.Query {
	parts := s.partWatches(r)
	if first := s.index.first.watches[r.UID()]; first != nil && !s.answered(parts...) {
		return first
	}
	return parts
}
