package advice

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/timeline"
)

// deployEffect is how soon after a deploy a fault in another of its objects, such as a Service, is put down to it.
const deployEffect = 10 * time.Minute

// releaseToUndo returns the Helm release of a workload that its latest deploy changed, or broke. Only the release's undo
// takes back all that the deploy did: config, Services and the other workloads.
func (w workload) releaseToUndo(undo model.Advice, ask Ask) model.Owner {
	owner := w.Owner()
	isLookedInto := w.Blame != nil || w.Comparison != nil
	if owner.Tool != model.Helm || w.Canary != nil || !isLookedInto || w.Blame.IsExternal() || undo.Blocker != nil {
		return model.Owner{}
	}
	history := helm.History(owner.Name, ask(helm.Need(owner.Namespace)).Objects)
	if len(history) == 0 || history[0].Number == 1 || history[0].ByFlux {
		return model.Owner{}
	}
	deploy := history[0]
	// What Helm wrote with an undo was put back, not changed.
	if note := w.StandingUndo(); note != nil && !deploy.Modified.Before(note.Time.Add(-timeline.OneCommand)) && !note.ConfigStayed {
		return model.Owner{}
	}
	if w.templateChangedBy(deploy, undo) || w.configChangedBy(deploy) || w.culpritChangedBy(deploy) || brokeWithItsRelease(w.Verdict) {
		return owner
	}
	return model.Owner{}
}

// templateChangedBy is false where the release's undo could do no better than the workload's own.
func (w workload) templateChangedBy(deploy model.HelmRevision, undo model.Advice) bool {
	holdsForTheRelease := func(o model.Objection) bool {
		lacksItNowToo := o.Kind == model.NeedMissing && o.About == w.Blame.Culprit
		return o.Gravity >= model.Doubt &&
			(lacksItNowToo || slices.Contains([]model.ObjectionKind{model.TargetFails, model.TargetUndone, model.NotTheCause}, o.Kind))
	}
	return undo.Target != nil && undo.Done == "" && !slices.ContainsFunc(undo.Objections, holdsForTheRelease) &&
		timeline.HelmWroteTemplate(deploy, w.Rollout)
}

func (w workload) configChangedBy(deploy model.HelmRevision) bool {
	note := w.StandingUndo()
	return note != nil && note.ConfigStayed && deploy.Modified.Before(note.Time) ||
		w.Blame != nil && deploy.Covers(w.Blame.Edit.Time) ||
		slices.ContainsFunc(w.ChangedConfig, func(change model.ConfigChange) bool { return deploy.Covers(change.Time) })
}

func (w workload) culpritChangedBy(deploy model.HelmRevision) bool {
	_, isAnotherWorkload := w.Dependency()
	if w.Blame == nil || isAnotherWorkload || w.Blame.Culprit.Namespace == "" || !deploy.Status.Succeeded() {
		return false
	}
	return !w.Since.Before(deploy.Created) && w.Since.Sub(deploy.Modified) < deployEffect
}

// brokeWithItsRelease reports whether a workload worked until a deploy that changed only other parts of its release,
// and that has been neither taken back nor followed by another. It is false if a dependency that is down
// explains the failure.
func brokeWithItsRelease(v *model.Verdict) bool {
	if _, isExplained := v.Dependency(); isExplained || v.Comparison == nil || v.Comparison.UndoneBeside {
		return false
	}
	failure := v.Comparison.Failure
	const manyTimes = 20 // less is a failure that had begun, and that this deploy has only not mended
	return failure.Strong() && failure.Untouched && !failure.OutlastsDeploy && failure.Blame == compare.WithDeploy &&
		failure.New > manyTimes*failure.Old
}

// IsBlamedByTimingAlone reports whether only the moment of a workload's failure ties it to its release's deploy.
func IsBlamedByTimingAlone(v *model.Verdict) bool {
	return brokeWithItsRelease(v) && v.Blame != nil && v.Blame.Culprit == model.Ref{} && len(v.ChangedConfig) == 0
}

// MendedByUndo returns a failing member that an undo of the whole release should mend, or nil.
func MendedByUndo(r *model.Release) *model.Verdict {
	for _, v := range r.Members {
		// One that is stuck never finished an earlier deploy, and so goes back too.
		goesBack := slices.Contains(r.Changed, v) || v.State == model.Stuck
		if v.State.Failing() && (v.Undo.Release.Exists() || goesBack && v.Undo.Advised() || isMendedThroughOthers(v, r)) {
			return v
		}
	}
	return nil
}

// isMendedThroughOthers is for a member that the deploy broke by changing or scaling another. Only Helm restores replicas.
func isMendedThroughOthers(v *model.Verdict, r *model.Release) bool {
	if dependency, isDown := v.Dependency(); isDown {
		return r.Tool == model.Helm && slices.ContainsFunc(r.Scaled, func(scaled model.ScaledMember) bool { return scaled.Ref == dependency })
	}
	return brokeWithItsRelease(v) && slices.ContainsFunc(r.Changed, func(changed *model.Verdict) bool { return changed.Undo.Advised() })
}
