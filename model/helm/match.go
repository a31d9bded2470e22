package helm

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// A Release is the revisions that Helm keeps, newest first. It is never empty.
type Release struct {
	model.Owner
	Revisions []*Revision
}

// Current is the newest revision, whatever became of it.
func (r *Release) Current() *Revision { return r.Revisions[0] }

// Deployed is the revision that Helm takes to be in the cluster, and works out its next upgrade from.
func (r *Release) Deployed() *Revision {
	for _, revision := range r.Revisions {
		if revision.Status == model.HelmDeployed {
			return revision
		}
	}
	return r.Current()
}

// Revision returns the one with a number, or nil.
func (r *Release) Revision(number int) *Revision {
	if i := slices.IndexFunc(r.Revisions, func(each *Revision) bool { return each.Number == number }); i >= 0 {
		return r.Revisions[i]
	}
	return nil
}

// Since returns the revisions that came after one, oldest first.
func (r *Release) Since(number int) (later []*Revision) {
	for _, revision := range slices.Backward(r.Revisions) {
		if revision.Number > number {
			later = append(later, revision)
		}
	}
	return later
}

// Abandoned reports whether a rollback has gone back past a revision.
func (r *Release) Abandoned(revision *Revision) bool {
	return slices.ContainsFunc(r.Since(revision.Number), func(later *Revision) bool {
		to := later.RolledBackTo()
		return to > 0 && to < revision.Number
	})
}

// Rendered returns the chart's template that a live one came from, or nil if no revision has it.
// A live template has more: defaults, and what others have added. So it is the fullest one that contradicts nothing.
func (r *Release) Rendered(workload model.Ref, live *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	if live == nil {
		return nil
	}
	var exact, admitted []*corev1.PodTemplateSpec
	bare := beforeAdmission(live)
	for _, revision := range r.Revisions {
		switch rendered := revision.Template(workload); {
		case rendered == nil:
		case len(podspec.Unmet(rendered, live)) == 0:
			exact = append(exact, rendered)
		case len(podspec.Unmet(beforeAdmission(rendered), bare)) == 0:
			admitted = append(admitted, rendered)
		}
	}
	bySize := func(a, b *corev1.PodTemplateSpec) int { return a.Size() - b.Size() }
	isAnother := func(t *corev1.PodTemplateSpec) bool { return !podspec.SameTemplate(t, admitted[0]) }
	switch {
	case len(exact) > 0:
		return slices.MaxFunc(exact, bySize)
	case len(admitted) > 0 && !slices.ContainsFunc(admitted, isAnother):
		return admitted[0]
	}
	return nil
}

// beforeAdmission leaves out what admission commonly changes in a workload: a tag's digest, and resources.
func beforeAdmission(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	bare := template.DeepCopy()
	for _, containers := range [][]corev1.Container{bare.Spec.InitContainers, bare.Spec.Containers} {
		for i := range containers {
			if tagged, _, _ := strings.Cut(containers[i].Image, "@"); tagged != model.Repository(tagged) {
				containers[i].Image = tagged
			}
			containers[i].Resources = corev1.ResourceRequirements{}
		}
	}
	return bare
}

// Deploys reports whether a revision has the template that a live one came from.
func (r *Release) Deploys(revision *Revision, workload model.Ref, live *corev1.PodTemplateSpec) bool {
	rendered := r.Rendered(workload, live)
	return rendered != nil && podspec.SameTemplate(revision.Template(workload), rendered)
}

// Matching returns the newest revision that Helm finished and that deploys a live template, or nil.
func (r *Release) Matching(workload model.Ref, live *corev1.PodTemplateSpec) *Revision {
	rendered := r.Rendered(workload, live)
	for _, revision := range r.Revisions {
		deploysIt := rendered != nil && podspec.SameTemplate(revision.Template(workload), rendered)
		if deploysIt && revision.Finished() {
			return revision
		}
	}
	return nil
}

// Leftovers returns the fields that Helm would leave behind at its next upgrade, if a workload were given an earlier
// revision's template by other means. Without server-side apply, it removes only what its last manifest had.
func (r *Release) Leftovers(workload model.Ref, earlier *Revision) []model.Difference {
	if r.Deployed().ServerSide {
		return nil
	}
	changes := podspec.Diff(r.Deployed().Template(workload), earlier.Template(workload), podspec.Masked)
	return slices.DeleteFunc(changes, func(change model.Difference) bool { return change.From != "" })
}
