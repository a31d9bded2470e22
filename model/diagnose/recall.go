package diagnose

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
)

// Recall makes a finding of a fault that rolltop has seen, and whose evidence has left the cluster since.
func Recall(fault model.Fault) *Finding {
	told := fault.Causes[0]
	cause := catalogue[slices.IndexFunc(catalogue, func(c *Cause) bool { return c.ID == told.ID })]
	x := cause.Found(fault.Since, told.Brief, strings.TrimSuffix(told.Summary, "."))
	x.Effect, x.Log, x.Fix, x.Culprit.Ref, x.recalled = Blocks, told.Log, told.Fix, told.Culprit, true
	return x
}

// LastFault returns the last way in which the present revision was seen to fail. ok is false if there is none.
func (pass *Pass) LastFault() (fault model.Fault, ok bool) {
	if len(pass.Faults) == 0 || pass.New == nil {
		return fault, false
	}
	fault = pass.Faults[len(pass.Faults)-1]
	return fault, fault.Revision == pass.New.Name && fault.Number == pass.New.Number
}
