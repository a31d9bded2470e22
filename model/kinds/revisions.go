package kinds

import (
	"cmp"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// SortNewestFirst goes by number, and then by age.
func SortNewestFirst(revisions []*model.Revision) {
	slices.SortFunc(revisions, func(a, b *model.Revision) int {
		return cmp.Or(cmp.Compare(b.Number, a.Number), b.Created().Compare(a.Created()), cmp.Compare(a.Name, b.Name))
	})
}

// A RevisionTemplate is kept beside its revision, since parsing and comparing are too slow for every change of a pod.
type RevisionTemplate struct {
	// Template is nil for a ControllerRevision that holds none.
	Template *corev1.PodTemplateSpec
	// Fingerprint is empty until a tool that matches templates in a way of its own has stored one here.
	Fingerprint string

	comparedWith *corev1.PodTemplateSpec
	same         bool
}

// TemplateOf reads the pod template of a ReplicaSet or ControllerRevision.
func TemplateOf(revision model.Object) *RevisionTemplate {
	switch revision := revision.(type) {
	case *appsv1.ReplicaSet:
		if bare := OfOwner(model.ControllerOf(revision)).BareTemplate; bare != nil {
			return &RevisionTemplate{Template: bare(revision)}
		}
		return &RevisionTemplate{Template: &revision.Spec.Template}
	case *appsv1.ControllerRevision:
		var patch struct {
			Spec struct {
				Template *corev1.PodTemplateSpec `json:"template"`
			} `json:"spec"`
		}
		if json.Unmarshal(revision.Data.Raw, &patch) == nil {
			return &RevisionTemplate{Template: patch.Spec.Template}
		}
	}
	return &RevisionTemplate{}
}

// Matches is SameTemplate, remembered for as long as the workload's object is the same one.
func (t *RevisionTemplate) Matches(wanted *corev1.PodTemplateSpec) bool {
	if t.comparedWith != wanted {
		t.comparedWith, t.same = wanted, podspec.SameTemplate(t.Template, wanted)
	}
	return t.same
}
