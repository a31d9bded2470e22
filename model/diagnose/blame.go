package diagnose

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/timeline"
)

// blame hands the main finding on to the advice. edited is the config that it may be due to, or nil.
func (d *Diagnosis) blame(edited *timeline.ConfigWrite) *model.Blame {
	if !d.State.Failing() {
		return nil
	}
	fault := d.Main()
	found := d.podsWith(fault.cause)
	failsAlike := func(p *model.Pod) bool {
		return slices.Contains(found, p) || d.byPod[p.UID] != nil && d.byPod[p.UID].cause == fault.cause
	}
	blame := &model.Blame{
		External: fault.External, OfTheDeploy: fault.OfTheDeploy,
		Pod: lists.First(fault.Pods), Pods: lists.Filter(d.AllPods, failsAlike),
		Container:       fault.Container,
		ProgramMayCause: fault.Container != nil || fault.Properties().ProgramMayCause,
		BlocksRollout:   fault.Properties().NeedsPodDeleted || d.leftByOnDelete(fault),
		Culprit:         fault.Culprit.Ref, Missing: fault.Culprit.Missing, Key: fault.Culprit.Part,
		Clues: fault.clues(), Objections: slices.Clip(fault.objections),
	}
	if edited != nil {
		blame.EditedConfig, blame.Edit = edited.Ref, edited.Edit
	}
	if fault.Caveat != "" {
		blame.Objections = append(blame.Objections,
			model.Objection{Kind: model.OtherObjection, Gravity: model.Caveat, Evidence: fault.Caveat})
	}
	return blame
}

func (x *Finding) clues() model.Clues {
	quoted := []string{x.Log, x.Culprit.Name}
	for _, c := range x.Evidence {
		quoted = append(quoted, c.words)
	}
	return model.Clues{Topics: x.Topics, Quoted: strings.Join(quoted, " ")}
}

// leftByOnDelete is true of a broken pod whose template has been undone, which only its deletion will replace.
func (pass *Pass) leftByOnDelete(fault *Finding) bool {
	wasUndone := pass.Strategy.Type == model.OnDelete && pass.New != nil && pass.New.Reused
	pod := lists.First(fault.Pods)
	return wasUndone && !fault.External && pod != nil && pod.Active() && !pass.IsNew(pod)
}

// wayForward says what would mend the rollout without going back.
func (d *Diagnosis) wayForward(undo model.Advice) string {
	fault, missing := lists.First(d.told()), undo.Objections.OfKind(model.NeedMissing)
	switch {
	case fault == nil || d.State == model.Progressing:
		return ""
	case missing != nil && missing.About == d.Main().Culprit.Ref: // the advice says to restore it, which mends both
		return ""
	case d.State.Failing() && d.Paused && d.New == nil:
		return "Resume it, since its template has been changed again."
	}
	return fault.Fix
}

// keepLogsOfFailedPods has them read now, since an undo deletes those pods.
func (pass *Pass) keepLogsOfFailedPods(v *model.Verdict) {
	if !v.State.Failing() {
		return
	}
	for _, pod := range v.FailedPods() {
		pass.Ask(model.NeedLog(model.ExitLog, pass.Namespace, pod, pod.Suspect()))
	}
}
