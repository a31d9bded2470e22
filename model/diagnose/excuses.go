package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// MostExcused bounds the pods of a rollout for which an excuse reads anything. Any further ones are taken to be like
// them.
const MostExcused = 3

// An Excuse takes a last look at a pod whose grace has run out, and returns a finding to take the fault's place, or
// nil. A look costs a request, so isConfirmed says that another pod has the same cause and no excuse.
type Excuse func(pod *model.Pod, fault Finding, isConfirmed bool) *Finding

// A review applies the table's excuses to the pods of one rollout.
type review struct {
	f       *Pass
	excuses []Excuse
	// confirmed are the causes that some pod has without an excuse.
	confirmed []*Cause
}

// excused returns the fault itself if it stands.
func (r *review) excused(pod *model.Pod, x *Finding) *Finding {
	if x == nil || x.Effect != Blocks || x.Properties().BlamesNode || pod.Node == "" {
		return x
	}
	if r.excuses == nil { // most rollouts never come here
		for _, start := range r.f.table.Excuses {
			r.excuses = append(r.excuses, start(r.f))
		}
	}
	isConfirmed := slices.Contains(r.confirmed, x.cause)
	unweighed := *x
	unweighed.Effect = 0
	for _, excuse := range r.excuses {
		if other := excuse(pod, unweighed, isConfirmed); other != nil {
			return r.f.weighed(other)
		}
	}
	if !isConfirmed {
		r.confirmed = append(r.confirmed, x.cause)
	}
	return x
}
