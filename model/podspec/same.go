package podspec

import (
	"bytes"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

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
