package plan

import (
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/deployers/flux"
)

// reckonWithOwner holds the workload's owner off, or says whether it will put back what an undo changes.
func (p *Plan) reckonWithOwner(choice HoldChoice, v *model.Verdict) {
	owner, reversion := v.Owner(), v.Undo.Reversion
	switch {
	case choice.appliesTo(v) && holdsByMark(v):
		p.marksHold, p.Changes = true, append(p.Changes, annotationChange(flux.HoldKey, "", flux.HoldValue))
		p.Warn("holds %s off it, which would put it back. Nothing from Git reaches it until you lift the hold", owner)
	case choice.appliesTo(v):
		p.hold = &hold{Verdict: v, isRequired: choice == AlwaysHold}
	case owner.Tool == model.Operator:
		p.Warn("%s manages this and may put it back; change that %s instead", owner, owner.Kind)
	case reversion.Threatens() && choice == AlwaysHold:
		p.Block("rolltop cannot suspend %s, which %s put it back: %s. %s", owner, reversion.Likelihood, reversion.Because, remedies(false, reversion))
	case reversion.Threatens():
		p.Object(advice.Reverted(v, remedies(p.Holdable, reversion)))
	case reversion.Likelihood == model.WillNot:
		p.Reassure("%s will not put it back for now: %s", owner, reversion.Because)
	}
}

func remedies(holdable bool, reversion model.Reversion) string {
	switch {
	case holdable:
		return "Revert it in Git, or hold it off as part of the undo (--hold)"
	case len(reversion.Stop) == 0:
		return "Revert it in Git, or first turn off the app's auto-sync"
	}
	return "Revert it in Git, or first: " + strings.Join(reversion.Stop, " && ")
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
