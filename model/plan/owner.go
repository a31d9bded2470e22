package plan

import (
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
)

// warnOfReversion says whether the workload's owner will put back what an undo changes.
func (p *Plan) warnOfReversion(request Request, v *model.Verdict) {
	owner, reversion := v.Owner(), v.Undo.Reversion
	switch {
	case request.Hold:
		p.Reassure("%s will leave it alone until you lift the hold, even once Git has the fix", owner)
	case owner.Tool == model.Operator:
		p.Warn("%s manages this and may put it back; change that %s instead", owner, owner.Kind)
	case reversion.Threatens():
		p.Object(advice.Reverted(v, remedies(p.Holdable, reversion)))
	case reversion.Likelihood == model.WillNot:
		p.Reassure("%s will not put it back for now: %s", owner, reversion.Because)
	}
}

func remedies(holdable bool, reversion model.Reversion) string {
	remedy := "Revert it in Git"
	if holdable {
		remedy += ", or hold Flux off this one workload (--hold)"
	}
	if len(reversion.Stop) == 0 {
		return remedy + ", or first turn off the app's auto-sync"
	}
	return remedy + ", or first: " + strings.Join(reversion.Stop, " && ")
}

// warnOfLastingPause is for a tool that would go on deploying into a paused workload, and report success.
func (p *Plan) warnOfLastingPause(v *model.Verdict) {
	const lasts = "Until you resume it, no deploy rolls out"
	switch owner, reversion := v.Owner(), v.Undo.Reversion; {
	case owner.Tool == model.Operator:
		p.Warn("%s manages this and may resume it", owner)
	case reversion.Threatens():
		p.Warn("%s will not revert the pause, unless Git says paused: false. %s", owner, lasts)
	case owner.Exists():
		p.Warn("%s will not revert the pause. %s", owner, lasts)
	}
}

// annotationChange shows a change to one of the workload's own annotations.
func annotationChange(key, from, to string) model.Difference {
	return model.Difference{Field: "annotation " + key, From: from, To: to}
}
