package plan

import (
	"fmt"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/text"
)

// warnOfReversion says whether the workload's owner will put back what an undo changes.
func (p *Plan) warnOfReversion(request Request, v *model.Verdict) {
	owner, reversion := v.Owner(), v.Undo.Reversion
	switch {
	case request.Hold:
		p.reassure("%s will leave it alone until you lift the hold, even once Git has the fix", owner)
	case owner.Tool == model.Operator:
		p.warn("%s manages this and may put it back; change that %s instead", owner, owner.Kind)
	case reversion.Threatens():
		p.warn("%s %s put it back: %s. %s", owner, reversion.Likelihood, reversion.Because, remedies(p.Holdable, reversion))
	case reversion.Likelihood == model.WillNot:
		p.reassure("%s will not put it back for now: %s", owner, reversion.Because)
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
		p.warn("%s manages this and may resume it", owner)
	case reversion.Threatens():
		p.warn("%s will not revert the pause, unless Git says paused: false. %s", owner, lasts)
	case owner.Exists():
		p.warn("%s will not revert the pause. %s", owner, lasts)
	}
}

// HelmCheck says how an undo stands to the history of the workload's Helm release. err is why that could not be read.
func (p *Plan) HelmCheck(release *helm.Release, err error) model.Check {
	owner := p.From.Owner()
	caution := func(format string, arguments ...any) model.Check {
		words := fmt.Sprintf("%s will not know of this undo", owner) + fmt.Sprintf(format, arguments...)
		return model.Check{Grade: model.Caution, Text: words}
	}
	history := text.Command("helm", "history", owner.Name, "-n", owner.Namespace)
	if err != nil {
		return caution(", and which of its revisions matches could not be read (%s). See: %s", err, history)
	}
	match := release.Matching(p.From.Ref, p.Target.Template)
	switch match {
	case nil:
		return caution(", and keeps no revision that matches %s. See: %s", p.Target.Label(), history)
	case release.Current():
		return model.Check{Grade: model.Passed, Text: fmt.Sprintf("%s does not contradict this undo", owner)}
	}
	rollback := text.Command("helm", "rollback", owner.Name, fmt.Sprint(match.Number), "-n", owner.Namespace)
	if leftovers := release.Leftovers(p.From.Ref, match); len(leftovers) > 0 {
		return caution(", so its next upgrade would leave behind %s. Its revision %d matches; to prevent that: %s",
			fieldsOf(leftovers), match.Number, rollback)
	}
	return caution(". Its revision %d matches; to take the whole release back: %s", match.Number, rollback)
}

func fieldsOf(changes []model.Difference) string {
	var fields []string
	for _, change := range changes {
		fields = append(fields, change.Field)
	}
	return text.List(fields, 3)
}

// annotationChange shows a change to one of the workload's own annotations.
func annotationChange(key, from, to string) model.Difference {
	return model.Difference{Field: "annotation " + key, From: from, To: to}
}
