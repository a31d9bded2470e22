// Package plan works out what an action would do, and the guarded steps that do exactly that.
package plan

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/rollback"
)

// A Plan is an action as it is shown to the user, and the steps that carry it out.
type Plan struct {
	Action model.Action
	// From is the rollout as it was shown. Nothing is written unless the workload still matches it.
	From *model.Rollout
	// Title is the words before the workload's name in a heading. Summary is a few words for a log.
	Title, Summary string
	// Effect is a sentence for the confirmation.
	Effect  string
	Changes []model.Difference
	// Warnings are the checks that need no request.
	Warnings []model.Check
	// Also are the side effects that Changes does not have.
	Also []string
	// Kubectl does the same to the pods.
	Kubectl []model.Command
	// Runs is the command that does the work, where that is another program.
	Runs string

	// Steps are taken in order, under one confirmation. A dry run tries the first, on which the others build.
	Steps []Step
	// Then are further steps that each need a confirmation of their own. Each is planned once the controller has
	// seen what came before, and is left out if it is disabled by then.
	Then []model.Action
	// Driven says that the steps take a while, and stop if rolltop does.
	Driven bool

	// Target is where an undo goes, and Requires is what its pods cannot start without.
	Target   *model.Revision
	Requires []podspec.Requirement
	// RequiredBy names the revision that Requires is about.
	RequiredBy string
	// Choosable says that another revision could be asked for.
	Choosable bool
	// Holdable says that the request could ask for a hold, or has.
	Holdable bool
	// Members are the workloads of a release that goes back as a whole. From then has only its Ref.
	Members []model.Ref
	// marksHold says that the undo's own patch holds Flux off. hold is nil unless the owner is to be suspended first.
	marksHold bool
	hold      *hold
	// lifts is the owner whose suspension the plan ends.
	lifts model.Owner
	// chosen says that the user has named the revision to go to.
	chosen bool
	// rehearsal stands in for the first step in a dry run, where that step cannot be one. forecast is Helm's part.
	rehearsal Step
	forecast  *rollback.Forecast
	// asksHelm says that checkHelm is among its checks, and promised is the rollback that this may promise.
	asksHelm bool
	promised atomic.Pointer[helmRollback]
	// left names the revision that an undo goes away from.
	left string
	// reason is the user's own.
	reason string
}

// Warn adds a caution, which does not stand in the way.
func (p *Plan) Warn(format string, arguments ...any) {
	p.Warnings = append(p.Warnings, model.Check{Grade: model.Caution, Text: fmt.Sprintf(format, arguments...)})
}

// Reassure adds a check that has passed.
func (p *Plan) Reassure(format string, arguments ...any) {
	p.Warnings = append(p.Warnings, model.Check{Grade: model.Passed, Text: fmt.Sprintf(format, arguments...)})
}

// Object adds objections, of which a grave one blocks the plan.
func (p *Plan) Object(objections ...model.Objection) {
	for _, o := range objections {
		p.Warnings = append(p.Warnings, p.weighed(o).Check())
	}
}

// weighed lets a user who names a revision overrule an earlier undo of it. That was someone's judgement, not evidence.
func (p *Plan) weighed(o model.Objection) model.Objection {
	if o.Kind == model.TargetUndone && p.chosen {
		o.Gravity = model.Doubt
	}
	return o
}

// Block is for an action that is known to do harm, other than by where it goes back to.
func (p *Plan) Block(format string, arguments ...any) {
	p.Object(model.Objection{Kind: model.OtherObjection, Gravity: model.Grave, Evidence: fmt.Sprintf(format, arguments...)})
}

// Objections returns the plan's own, and those in the cluster's answers.
func (p *Plan) Objections(answers []model.Check) (objections model.Objections) {
	for _, check := range slices.Concat(p.Warnings, answers) {
		if check.Objection.Gravity > 0 {
			objections = append(objections, check.Objection)
		}
	}
	return objections
}

// Blocker returns the first finding that shows that the plan would make things no better, or is empty.
func (p *Plan) Blocker(answers []model.Check) string {
	for _, check := range p.Findings(answers) {
		if check.Blocks {
			return check.Text
		}
	}
	return ""
}

// StepsAfter returns the steps to take once the user has seen these answers. One that was not seen promises nothing.
func (p *Plan) StepsAfter(answers []model.Check) []Step {
	switch {
	case !slices.ContainsFunc(answers, func(c model.Check) bool { return c.Promises }):
		return p.Steps
	case p.hold != nil:
		return append([]Step{p.hold.take}, p.Steps[1:]...)
	}
	return append(slices.Clip(p.Steps), p.tellHelm)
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
	return model.ActionRecord{
		Action: p.Action, Target: p.From.Ref, Summary: p.Summary, Reason: p.reason, Left: p.left, Checks: checks,
	}
}
