// Package memory advances what rolltop remembers of a rollout from one verdict to the next.
package memory

import (
	"slices"
	"time"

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
	r.StateChanges = withStateChange(v, in.Answers, in.Now)
	if !v.Visibility.Reading() && v.State != model.Unknown {
		r.CanaryErrors = canaryErrors(v)
		r.Memory = WithEpisode(v, in.Now)
	}
	return v
}

const (
	keptStateChanges = 100
	// answerDelay is how long after it was asked for an answer is likely to stand in a recording.
	answerDelay = 3 * time.Second
)

// withStateChange records nothing of a rollout that has been complete all along.
func withStateChange(v *model.Verdict, answers model.Answers, now time.Time) []model.StateChange {
	changes, change := v.StateChanges, model.StateChange{Time: now, State: v.State}
	if len(v.Causes) > 0 && v.State != model.Progressing {
		change.Cause, change.Brief = v.Causes[0].ID, v.Brief
	}
	if v.Provisional || len(changes) == 0 && v.State == model.Complete {
		return changes
	}
	if len(changes) > 0 {
		switch last := changes[len(changes)-1]; {
		case last.State == change.State && last.Cause == change.Cause:
			return changes
		case last.Tentative && now.Sub(last.Time) < answerDelay:
			changes = changes[:len(changes)-1]
		}
	}
	change.Tentative = slices.ContainsFunc(v.Needs, func(need model.Need) bool {
		return answers.Answer(need.Query).Status == model.NotRecorded
	})
	return model.AppendBounded(changes, change, keptStateChanges)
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
