package advice

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

// deployEffect is how soon after a deploy a fault in another of its objects, such as a Service, is put down to it.
const deployEffect = 10 * time.Minute

// releaseToUndo returns the Helm release of a workload that its latest deploy changed. Only the release's undo
// takes back all that the deploy did: config, Services and the other workloads.
func (w workload) releaseToUndo(undo model.Advice, ask Ask) model.Owner {
	owner := w.Owner()
	isLookedInto := w.Blame != nil || w.Comparison != nil
	if owner.Tool != model.Helm || w.Canary != nil || !isLookedInto || w.Blame.IsExternal() {
		return model.Owner{}
	}
	history := helm.History(owner.Name, ask(helm.Need(owner.Namespace)).Objects)
	if len(history) == 0 || history[0].Number == 1 {
		return model.Owner{}
	}
	deploy := history[0]
	changedTemplate := undo.Target != nil && undo.Done == "" && helm.WroteTemplate(deploy, w.Rollout)
	// Config that was written with an undo, or after it, was put back rather than changed.
	note := w.StandingUndo()
	cameAfterUndo := note != nil && !deploy.Modified.Before(note.Time.Add(-helm.NoteDelay))
	if changedTemplate || !cameAfterUndo && (w.configChangedBy(deploy) || w.culpritChangedBy(deploy)) {
		return owner
	}
	return model.Owner{}
}

func (w workload) configChangedBy(deploy model.HelmRevision) bool {
	return w.Blame != nil && deploy.Covers(w.Blame.Edit.Time) ||
		slices.ContainsFunc(w.ChangedConfig, func(change model.ConfigChange) bool { return deploy.Covers(change.Time) })
}

func (w workload) culpritChangedBy(deploy model.HelmRevision) bool {
	_, isAnotherWorkload := w.Dependency()
	if w.Blame == nil || isAnotherWorkload || w.Blame.Culprit.Namespace == "" || !deploy.Status.Succeeded() {
		return false
	}
	return !w.Since.Before(deploy.Created) && w.Since.Sub(deploy.Modified) < deployEffect
}
