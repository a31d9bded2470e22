package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// MostRechecked bounds the pods of a rollout for which a recheck reads anything. Any further ones are taken to be like
// them.
const MostRechecked = 3

// A Recheck takes a last look at a pod whose grace has run out, and returns a finding to take the fault's place, or
// nil. A look costs a request, so isConfirmed says that the same cause has outlasted the rechecks of another pod.
type Recheck func(pod *model.Pod, fault Finding, isConfirmed bool) *Finding

// A review applies the table's rechecks to the pods of one rollout.
type review struct {
	pass     *Pass
	rechecks []Recheck
	// confirmed are the causes that have outlasted the rechecks of some pod.
	confirmed []*Cause
}

// rechecked returns the fault itself if it stands.
func (r *review) rechecked(pod *model.Pod, x *Finding) *Finding {
	if x == nil || x.Effect != Blocks && !x.overdue || x.Properties().BlamesNode || pod.Node == "" {
		return x
	}
	if r.rechecks == nil { // most rollouts never come here
		for _, start := range r.pass.table.Rechecks {
			r.rechecks = append(r.rechecks, start(r.pass))
		}
	}
	isConfirmed := slices.Contains(r.confirmed, x.cause)
	unweighed := *x
	unweighed.Effect = 0
	for _, recheck := range r.rechecks {
		if other := recheck(pod, unweighed, isConfirmed); other != nil {
			return r.pass.weighed(other)
		}
	}
	if !isConfirmed {
		r.confirmed = append(r.confirmed, x.cause)
	}
	return x
}
