package model

import (
	"bytes"
	"encoding/json"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// A RevisionTemplate is kept beside its revision, since parsing and comparing are too slow for every change of a pod.
type RevisionTemplate struct {
	// Template is nil for a ControllerRevision that holds none.
	Template     *corev1.PodTemplateSpec
	comparedWith *corev1.PodTemplateSpec
	same         bool
}

// TemplateOf reads the pod template of a ReplicaSet or ControllerRevision.
func TemplateOf(revision Object) *RevisionTemplate {
	switch revision := revision.(type) {
	case *appsv1.ReplicaSet:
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
		t.comparedWith, t.same = wanted, SameTemplate(t.Template, wanted)
	}
	return t.same
}

// SameTemplate compares as the Deployment controller does: by value, and without its own label.
func SameTemplate(a, b *corev1.PodTemplateSpec) bool {
	if a == nil || b == nil {
		return a == b
	}
	// A deep comparison is slow. Most revisions differ in an image, and those that match mostly match byte for byte.
	if len(a.Spec.Containers) > 0 && len(b.Spec.Containers) > 0 && a.Spec.Containers[0].Image != b.Spec.Containers[0].Image {
		return false
	}
	a, b = withoutHash(a), withoutHash(b)
	x, errX := a.Marshal()
	y, errY := b.Marshal()
	return errX == nil && errY == nil && bytes.Equal(x, y) || equality.Semantic.DeepEqual(a, b)
}

func withoutHash(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	bare := *template
	bare.Labels = maps.Clone(bare.Labels)
	delete(bare.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return &bare
}
