package diagnose

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// tellLastChange says what the last change of the pod template did, and any change of scale since, and who made each.
func (d *Diagnosis) tellLastChange(v *model.Verdict) {
	last := timeline.Latest(d.Rollout)
	if restarted := last.BeforeRestarts(); restarted != last && isPassedOver(v, restarted) {
		v.LaterChanges = append(v.LaterChanges, last.Summary())
		last = restarted
	}
	scaling := timeline.LastScaling(d.Rollout)
	if scaling != nil && last.NotBefore().Sub(scaling.Time) <= timeline.ControllerDelay {
		v.LaterChanges = append(v.LaterChanges, scaling.Summary())
		slices.SortStableFunc(v.LaterChanges, func(a, b model.ChangeSummary) int { return a.ChangedAt.Compare(b.ChangedAt) })
	}
	if len(last.Differences()) == 0 {
		return
	}
	v.ChangeSummary = last.Summary()
	if fault := d.Main(); fault != nil {
		v.Changes = fault.clues().LikeliestFirst(v.Changes)
	}
}

// isPassedOver reports whether the undo of a failing rollout would go back past a change, as one that failed too.
func isPassedOver(v *model.Verdict, c *timeline.Change) bool {
	return v.State.Failing() && v.Undo.Target != nil && v.Undo.Target.Number < c.Number
}

// ChangesSince compares an earlier template with the current one. The caller may reorder the result.
func (pass *Pass) ChangesSince(earlier *corev1.PodTemplateSpec) []model.Difference {
	if _, isKnown := pass.diffs[earlier]; !isKnown {
		pass.diffs[earlier] = podspec.Diff(earlier, pass.Template, podspec.Masked)
	}
	return slices.Clone(pass.diffs[earlier])
}

// ReleaseBearsOn reports whether the latest release changed a field that has to do with a fault.
func (pass *Pass) ReleaseBearsOn(x *Finding) bool {
	previous := pass.PreviousTemplate()
	return previous != nil && slices.ContainsFunc(pass.ChangesSince(previous),
		func(change model.Difference) bool { return change.Path.IsAbout(x.Topics) })
}
