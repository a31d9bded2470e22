package flagger

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

var driver = plan.Driver{
	Forbids: forbids,
	Actions: map[model.Action]plan.Handler{model.Undo: {Plan: planUndo}, model.Restart: {Plan: planRestart}},
}

// forbids says why an action would do harm to a Canary, or cannot be done to one. Those that can are writes to
// its target.
func forbids(action model.Action, v *model.Verdict) error {
	c := v.Canary
	switch {
	case action == model.Promote || action == model.PromoteFully:
		return fmt.Errorf("only Flagger promotes %s: open its gate, or set spec.skipAnalysis to skip its checks", v.Ref)
	case action == model.Abort:
		return fmt.Errorf("only Flagger aborts %s: it does when its checks fail, or a rollback webhook asks for it", v.Ref)
	case action == model.Retry:
		return fmt.Errorf("%s has no retry: restart it, and Flagger tries the same revision again", v.Ref)
	case v.Holder == nil:
		return fmt.Errorf("the target of %s is no Deployment or DaemonSet that rolltop can see: change it there", v.Ref)
	case action == model.Resume && c.Suspended && !v.Paused:
		return fmt.Errorf("%s is suspended, not paused: set its spec.suspend to false", v.Ref)
	case action == model.Pause && c.Running:
		return fmt.Errorf("pausing %s does not stop Flagger, which would go on to promote it. "+
			"Suspend the run instead, with spec.suspend on %s", v.Holder.Ref, v.Ref)
	case action == model.Restart && c.Running:
		return fmt.Errorf("a restart of %s would start Flagger's run again from nothing, and leave the primary's pods "+
			"as they are: wait until the run has ended", v.Holder.Ref)
	case action == model.Undo && v.OnePerNode:
		return fmt.Errorf("an undo of %s would also take off the node selector with which Flagger stops it: "+
			"deploy the earlier template instead", v.Holder.Ref)
	}
	return nil
}

func planUndo(request plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	p, err := plan.Usual(model.Undo).Plan(request, v, now)
	if err != nil {
		return nil, err
	}
	// A revision that only the primary keeps has the primary's labels in its template.
	if model.ControllerOf(p.Target.Object).UID != v.Holder.UID() {
		return nil, fmt.Errorf("%s no longer keeps the template that its primary runs: deploy that again", v.Holder.Ref)
	}
	warnOfNewRun(p, v)
	return p, nil
}

func warnOfNewRun(p *plan.Plan, v *model.Verdict) {
	switch c := v.Canary; {
	case c.Running && p.Target == c.Stable:
		p.Block("an undo does not end Flagger's run: it goes on with %s, and then replaces the primary's pods. "+
			"Instead, let Flagger give it up, or have its rollback webhook ask for that", p.Target.Label())
	case c.Running:
		p.Block("Flagger is in a run, and would start a new one with %s. Instead, wait until this one has ended",
			p.Target.Label())
	case c.Unpromoted && p.Target == c.Stable:
		p.Reassure("the primary runs %s already, so Flagger starts no run and no pod changes", p.Target.Label())
	default:
		p.Warn("going back runs every step again (%s), while %s keeps serving. "+
			"To skip them, set spec.skipAnalysis on %s", c.Outline(), c.StableLabel(), v.Ref)
	}
}

func planRestart(_ plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	c := v.Canary
	p := &plan.Plan{
		Title: "Restart", Summary: "restart",
		Effect: fmt.Sprintf("Flagger tries a new revision with the same spec (%s). "+
			"The primary's pods are replaced only if that passes.", c.Outline()),
		Kubectl: []model.Command{v.Kubectl("rollout", "restart", v.Holder.String())},
		Steps:   []plan.Step{plan.StampRestart(v, now)},
	}
	p.ThenHandBack(v.Holder)
	if c.Aborted && len(v.Causes) > 0 {
		p.Warn("it is the revision that failed: %s", v.Causes[0].Brief)
	}
	return p, nil
}
