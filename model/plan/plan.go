// Package plan works out what an action would do, and the guarded patch that does exactly that.
package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// A Plan is an action as it is shown to the user.
type Plan struct {
	Action model.Action
	// From is the rollout as it was shown. Nothing is written unless the workload still matches it.
	From *model.Rollout
	// Summary is a few words for a log; Effect is a sentence for the confirmation.
	Summary, Effect string
	Changes         []model.Difference
	// Warnings are the checks that need no request.
	Warnings []model.Check
	// Kubectl does the same.
	Kubectl []model.Command

	// Target is where an undo goes, and Requires is what its pods cannot start without.
	Target   *model.Revision
	Requires []podspec.Requirement
	// Pod is the one to delete.
	Pod *model.Pod
	// Walk is set for a pair of ReplicationControllers, which go back in steps.
	Walk *Walk
	// RestartedAt is the annotation that a restart sets.
	RestartedAt string
}

// A Request is what the user asked for.
type Request struct {
	Action model.Action
	// Revision is zero for the one that rolltop advises.
	Revision int64
}

// For plans a request. Its error says why the action is not possible.
func For(request Request, v *model.Verdict, now time.Time) (*Plan, error) {
	if v.Object.GetDeletionTimestamp() != nil {
		return nil, fmt.Errorf("%s is being deleted", v.Ref)
	}
	if !v.Detailed {
		return nil, errors.New("nothing can be planned until the cluster can be read again")
	}
	switch request.Action {
	case model.Undo:
		return undo(v, request.Revision, now)
	case model.Restart:
		return restart(v, now)
	default:
		return pauseOrResume(request.Action, v)
	}
}

func (p *Plan) warn(format string, arguments ...any) {
	p.Warnings = append(p.Warnings, model.Check{Grade: model.Caution, Text: fmt.Sprintf(format, arguments...)})
}

func pauseOrResume(action model.Action, v *model.Verdict) (*Plan, error) {
	p := &Plan{Action: action, From: v.Rollout, Summary: string(action), Kubectl: []model.Command{v.Kubectl("rollout", string(action), v.String())}}
	switch {
	case v.StableNames:
		return nil, errors.New("a StatefulSet cannot be paused: only Deployments can. A partition holds one back")
	case !v.Pausable:
		return nil, fmt.Errorf("a %s cannot be paused: only Deployments can", v.Kind)
	case action == model.Pause && v.Paused:
		return nil, fmt.Errorf("%s is already paused", v.Ref)
	case action == model.Resume && !v.Paused:
		return nil, fmt.Errorf("%s is not paused", v.Ref)
	case action == model.Pause:
		p.Effect = "No more pods are replaced until it is resumed. Those that exist keep running."
	default:
		p.Effect, p.Changes = "The rollout goes on.", v.Changes
		if v.State == model.Complete {
			p.Effect, p.Changes = "Nothing is waiting; later changes will roll out again.", nil
		}
	}
	return p, nil
}

func restart(v *model.Verdict, now time.Time) (*Plan, error) {
	switch {
	case v.Strategy.Type == "" || v.Pair != nil:
		return nil, fmt.Errorf("a %s cannot be restarted: it does not replace its pods when its template changes", v.Kind)
	case v.Paused:
		return nil, fmt.Errorf("%s is paused, so a restart would do nothing: resume it first", v.Ref)
	}
	p := &Plan{
		Action: model.Restart, From: v.Rollout, Summary: "restart", RestartedAt: now.UTC().Format(time.RFC3339),
		Effect:  fmt.Sprintf("A new revision with the same spec replaces its %s.", text.Count(v.Wanted, "pod")),
		Kubectl: []model.Command{v.Kubectl("rollout", "restart", v.String())},
	}
	if v.Template.Annotations[podspec.RestartAnnotation] == p.RestartedAt {
		p.RestartedAt = now.Add(time.Second).UTC().Format(time.RFC3339) // the same value would change nothing
	}
	p.warnOfOutage(v)
	if v.State == model.Stuck && v.CountOld(model.Serving) > 0 {
		p.warn("it is stuck, and a restart rolls out the same template again")
	}
	return p, nil
}

func (p *Plan) warnOfOutage(v *model.Verdict) {
	switch s := v.Strategy; {
	case s.Type == model.OnDelete:
		p.warn("the strategy is OnDelete: no pod changes until you delete it")
	case s.Partition > 0:
		p.warn("partition %d: pods below it do not change", s.Partition)
	case v.Available == 0:
	case s.Type == model.Recreate:
		p.warn("outage: Recreate stops every pod before it starts a new one")
	case s.MaxUnavailable >= v.Wanted:
		p.warn("outage: there is no spare pod, so nothing serves until a new one is ready")
	}
}

// An Inquiry is a check that has to ask the cluster.
type Inquiry struct {
	About string
	Ask   func(context.Context) model.Check
}

// Findings puts the cluster's answers and the plan's own warnings in one list, the gravest first.
func (p *Plan) Findings(answers []model.Check) []model.Check {
	gravity := []model.Grade{model.Fails, model.Caution, "", model.Passed}
	return slices.SortedStableFunc(slices.Values(slices.Concat(answers, p.Warnings)), func(a, b model.Check) int {
		return slices.Index(gravity, a.Grade) - slices.Index(gravity, b.Grade)
	})
}

// Record starts the account of a plan that was confirmed.
func (p *Plan) Record(checks []model.Check) model.ActionRecord {
	record := model.ActionRecord{Action: p.Action, Target: p.From.Ref, Summary: p.Summary, Checks: checks}
	if p.Action == model.Undo && p.Walk == nil && p.From.New != nil {
		record.Left = p.From.New.Name
	}
	return record
}
