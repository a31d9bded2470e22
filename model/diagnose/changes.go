package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// changes says what the release changed, the likeliest culprit first, and who changed it.
func (d *Diagnosis) changes(undo model.Advice) (changes []model.Difference, author string) {
	if undo.Target == nil {
		return nil, ""
	}
	// In trouble, what matters is the difference from what worked; otherwise, the last step.
	from, previous := undo.Target.Template, d.Old[0].Template
	isCalm := !d.State.Failing() && !undo.Verified
	if isCalm && previous != nil && !podspec.SameTemplate(previous, d.Template) {
		from = previous
	}
	changes = d.ChangesSince(from)
	if len(changes) == 0 {
		return nil, ""
	}
	if fault := d.Main(); fault != nil {
		clues := fault.clues()
		slices.SortStableFunc(changes, func(a, b model.Difference) int {
			return clues.Relevance(b) - clues.Relevance(a)
		})
	}
	if note := d.StandingUndo(); note != nil {
		return changes, text.Join(" ", "undo by", note.Who(), note.Why())
	}
	return changes, text.Join(" ", d.changeAuthor(), d.changeCause())
}

// ChangesSince compares an earlier template with the current one. The caller may reorder the result.
func (pass *Pass) ChangesSince(earlier *corev1.PodTemplateSpec) []model.Difference {
	if _, isKnown := pass.diffs[earlier]; !isKnown {
		pass.diffs[earlier] = podspec.Diff(earlier, pass.Template, podspec.Masked)
	}
	return slices.Clone(pass.diffs[earlier])
}

// changeAuthor is empty if the last write on record may be an earlier one than the release.
func (pass *Pass) changeAuthor() string {
	author := pass.Author()
	madeTheRevision := pass.New != nil && pass.New.Created().Sub(author.Time).Abs() <= time.Second
	followsLastRelease := author.Time.After(pass.Old[0].Created())
	wroteIt := madeTheRevision || followsLastRelease
	if podspec.MayLeaveNoWriter(pass.ChangesSince(pass.Old[0].Template)) {
		hasFreshRevision := pass.New != nil && !pass.New.Reused
		wroteIt = followsLastRelease && (madeTheRevision || !hasFreshRevision)
	}
	if !wroteIt {
		return ""
	}
	return author.Program()
}

// changeCause is empty if the annotation has merely stayed on the workload since an earlier revision.
func (pass *Pass) changeCause() string {
	reason := model.ChangeCause(pass.TemplateHolder())
	isInherited := pass.Old[0].Object != nil && reason == model.ChangeCause(pass.Old[0].Object)
	if reason == "" || isInherited {
		return ""
	}
	return `"` + text.Excerpt(mask.Text(reason), 100) + `"`
}

// ReleaseBearsOn reports whether the latest release changed a field that has to do with a fault.
func (pass *Pass) ReleaseBearsOn(x *Finding) bool {
	previous := pass.PreviousTemplate()
	return previous != nil && slices.ContainsFunc(pass.ChangesSince(previous),
		func(change model.Difference) bool { return change.Path.IsAbout(x.Topics) })
}
