package diagnose

import (
	"slices"
	"strings"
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
		slices.SortStableFunc(changes, func(a, b model.Difference) int {
			return relevance(b, fault) - relevance(a, fault)
		})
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

// relevance scores how likely a change is to be behind a fault.
func relevance(change model.Difference, fault *finding) (score int) {
	if isAbout(change.Path, fault.topics) {
		score += 2
	}
	if !change.Path.IsImage() && isMentioned(change, fault) {
		score += 3
	}
	return score
}

func isAbout(path model.Path, topics []string) bool {
	if _, rest := path.InContainer(); rest != nil {
		path = append(model.Path{path[1]}, rest...) // a container's name says nothing of the field
	}
	fields := strings.ToLower(strings.ReplaceAll(strings.Join(path, " "), "volumeMounts", "mounts")) // not a volume
	return slices.ContainsFunc(topics, func(topic string) bool { return strings.Contains(fields, topic) })
}

// isMentioned reports whether the cluster or the program speaks of a name or a value that the change brought in.
func isMentioned(change model.Difference, fault *finding) bool {
	said := []string{fault.log, fault.culprit.Name}
	for _, c := range fault.evidence {
		said = append(said, c.words)
	}
	heard, before := strings.ToLower(strings.Join(said, " ")), strings.ToLower(change.From)
	words := strings.FieldsFunc(strings.ToLower(change.Path[len(change.Path)-1]+" "+change.To), func(r rune) bool {
		return strings.ContainsRune(" :/=", r)
	})
	return slices.ContainsFunc(words, func(word string) bool {
		const shortest = 4
		return len(word) >= shortest && strings.Contains(heard, word) && !strings.Contains(before, word)
	})
}

// releaseBearsOn reports whether the latest release changed a field that has to do with a fault.
func (f *facts) releaseBearsOn(x *finding) bool {
	previous := f.previousTemplate()
	return previous != nil && slices.ContainsFunc(f.changesSince(previous),
		func(change model.Difference) bool { return isAbout(change.Path, x.topics) })
}
