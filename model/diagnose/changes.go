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
func (d *diagnosis) changes(undo model.Advice) (changes []model.Difference, author string) {
	if undo.Target == nil {
		return nil, ""
	}
	// In trouble, what matters is the difference from what worked; otherwise, the last step.
	from, previous := undo.Target.Template, d.Old[0].Template
	isCalm := !d.state.Failing() && !undo.Verified
	if isCalm && previous != nil && !podspec.SameTemplate(previous, d.Template) {
		from = previous
	}
	changes = d.changesSince(from)
	if len(changes) == 0 {
		return nil, ""
	}
	if fault := d.main(); fault != nil {
		clues := fault.clues()
		slices.SortStableFunc(changes, func(a, b model.Difference) int { return clues.Relevance(b) - clues.Relevance(a) })
	}
	if note := d.StandingUndo(); note != nil {
		return changes, text.Join(" ", "undo by", note.Who(), note.Why())
	}
	return changes, text.Join(" ", d.changeAuthor(), d.changeCause())
}

// changesSince compares an earlier template with the current one. The caller may reorder the result.
func (f *facts) changesSince(earlier *corev1.PodTemplateSpec) []model.Difference {
	if _, isKnown := f.diffs[earlier]; !isKnown {
		f.diffs[earlier] = podspec.Diff(earlier, f.Template, podspec.Masked)
	}
	return slices.Clone(f.diffs[earlier])
}

// changeAuthor is empty if the last write on record may be an earlier one than the release.
func (f *facts) changeAuthor() string {
	author := f.Author()
	madeTheRevision := f.New != nil && f.New.Created().Sub(author.Time).Abs() <= time.Second
	followsLastRelease := author.Time.After(f.Old[0].Created())
	wroteIt := madeTheRevision || followsLastRelease
	if podspec.MayLeaveNoWriter(f.changesSince(f.Old[0].Template)) {
		hasFreshRevision := f.New != nil && !f.New.Reused
		wroteIt = followsLastRelease && (madeTheRevision || !hasFreshRevision)
	}
	if !wroteIt {
		return ""
	}
	return author.Program()
}

// changeCause is empty if the annotation has merely stayed on the workload since an earlier revision.
func (f *facts) changeCause() string {
	reason := model.ChangeCause(f.TemplateHolder())
	isInherited := f.Old[0].Object != nil && reason == model.ChangeCause(f.Old[0].Object)
	if reason == "" || isInherited {
		return ""
	}
	return `"` + text.Excerpt(mask.Text(reason), 100) + `"`
}

// releaseBearsOn reports whether the latest release changed a field that has to do with a fault.
func (f *facts) releaseBearsOn(x *finding) bool {
	previous := f.previousTemplate()
	return previous != nil && slices.ContainsFunc(f.changesSince(previous),
		func(change model.Difference) bool { return change.Path.IsAbout(x.topics) })
}
