package trim

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// Share lets an object that has just been decoded use the equal parts of another in place of its own copies: of the one
// before it in a list, or of its owner. That may be nil. A workload's revisions differ in little, and take most of a
// store's memory. So nothing may write to an object afterwards.
func Share(object, before model.Object) {
	if set, ok := object.(*appsv1.ReplicaSet); ok {
		reuse(&set.Labels, set.Spec.Template.Labels)
	}
	template, other := listedTemplate(object), listedTemplate(before)
	if template == nil || other == nil {
		return
	}
	reuse(&template.Annotations, other.Annotations)
	reuse(&template.Spec.Volumes, other.Spec.Volumes)
	reuse(&template.Spec.Affinity, other.Spec.Affinity)
	shareContainers(template.Spec.InitContainers, other.Spec.InitContainers)
	shareContainers(template.Spec.Containers, other.Spec.Containers)
	reuse(&template.Spec.Containers, other.Spec.Containers)
}

func listedTemplate(object model.Object) *corev1.PodTemplateSpec {
	switch object := object.(type) {
	case *appsv1.ReplicaSet:
		return &object.Spec.Template
	case *appsv1.Deployment:
		return &object.Spec.Template
	}
	return nil
}

func shareContainers(containers, others []corev1.Container) {
	for i := range min(len(containers), len(others)) {
		c, other := &containers[i], &others[i]
		reuse(&c.Env, other.Env)
		reuse(&c.Ports, other.Ports)
		reuse(&c.VolumeMounts, other.VolumeMounts)
		reuse(&c.Resources.Limits, other.Resources.Limits)
		reuse(&c.Resources.Requests, other.Resources.Requests)
		reuse(&c.LivenessProbe, other.LivenessProbe)
		reuse(&c.ReadinessProbe, other.ReadinessProbe)
		reuse(&c.StartupProbe, other.StartupProbe)
	}
}

func reuse[T any](own *T, other T) {
	if reflect.DeepEqual(*own, other) {
		*own = other
	}
}
