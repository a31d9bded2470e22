// Package memory advances what rolltop remembers of a rollout from one verdict to the next.
package memory

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules"
	"github.com/rolltop/rolltop/model/timeline"
)

// Advance judges a rollout with what in.Rollout remembers. The verdict's Memory also has the writes since in.Previous,
// and the verdict itself. Like the diagnosis it is pure, and changes nothing that it is given.
func Advance(in diagnose.Input) *model.Verdict {
	r := new(*in.Rollout)
	in.Rollout = r
	var before *model.Rollout
	if in.Previous != nil {
		before = in.Previous.Rollout
	}
	r.Writes = timeline.Watch(before, r, in.Now)

	v := rules.Verdict(in)
	r.FirstSeen = v.Observations
	if !v.Visibility.Reading() && v.State != model.Unknown {
		r.CanaryErrors = canaryErrors(v)
		r.Memory = WithEpisode(v, in.Now)
	}
	return v
}

// canaryErrors follows the logs while a canary has pods to sample, so that errors which have stopped are forgotten.
func canaryErrors(v *model.Verdict) *model.CanaryErrors {
	c := v.Comparison
	switch {
	case v.Canary == nil:
		return nil
	case v.Canary.Aborted || c == nil || c.Logs != model.Present || v.New.Count(model.Serving) == 0:
		return v.CanaryErrors
	case !c.Failure.IsNews() || c.Failure.Doubt == compare.NoOldSide:
		return nil
	}
	return &model.CanaryErrors{Failure: *c.Failure, Number: v.New.Number}
}
