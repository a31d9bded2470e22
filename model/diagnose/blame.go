package diagnose

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
)

// blame hands the main finding on to the advice. edited is the config that it may be due to, or nil.
func (d *diagnosis) blame(edited *configEdit) *model.Blame {
	if !d.state.Failing() {
		return nil
	}
	fault := d.main()
	found := d.podsWith(fault.cause)
	failsAlike := func(p *model.Pod) bool {
		return slices.Contains(found, p) || d.byPod[p.UID] != nil && d.byPod[p.UID].cause == fault.cause
	}
	blame := &model.Blame{
		External: fault.external, Pod: first(fault.pods), Pods: filter(d.pods, failsAlike), Container: fault.container,
		BlocksRollout: fault.Properties().NeedsPodDeleted || d.leftByOnDelete(fault),
		Culprit:       fault.culprit.Ref, Missing: fault.culprit.missing, Key: fault.culprit.part,
		Clues: fault.clues(), Objections: slices.Clip(fault.objections),
	}
	if edited != nil {
		blame.EditedConfig, blame.Edit = edited.Ref, edited.Edit
	}
	if fault.caveat != "" {
		blame.Objections = append(blame.Objections,
			model.Objection{Kind: model.OtherObjection, Gravity: model.Caveat, Evidence: fault.caveat})
	}
	return blame
}

func (x *finding) clues() model.Clues {
	quoted := []string{x.log, x.culprit.Name}
	for _, c := range x.evidence {
		quoted = append(quoted, c.words)
	}
	return model.Clues{Topics: x.topics, Quoted: strings.Join(quoted, " ")}
}

// leftByOnDelete is true of a broken pod whose template has been undone, which only its deletion will replace.
func (f *facts) leftByOnDelete(fault *finding) bool {
	wasUndone := f.Strategy.Type == model.OnDelete && f.New != nil && f.New.Reused
	pod := first(fault.pods)
	return wasUndone && !fault.external && pod != nil && pod.Active() && !f.isNew(pod)
}

// wayForward says what would mend the rollout without going back.
func (d *diagnosis) wayForward(undo model.Advice) string {
	fault, missing := first(d.told()), undo.Objections.OfKind(model.NeedMissing)
	switch {
	case fault == nil || d.state == model.Progressing:
		return ""
	case missing != nil && missing.About == d.main().culprit.Ref: // the advice says to restore it, which mends both
		return ""
	case d.state.Failing() && d.Paused && d.New == nil:
		return "Resume it, since its template has been changed again."
	}
	return fault.fix
}

// keepLogsOfFailedPods has them read now, since an undo deletes those pods.
func (f *facts) keepLogsOfFailedPods(v *model.Verdict) {
	if !v.State.Failing() {
		return
	}
	for _, pod := range v.FailedPods() {
		f.ask(model.NeedLog(model.ExitLog, f.Namespace, pod, pod.Suspect()))
	}
}
