package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Containers returns a pod's init containers, and then the others.
func Containers(spec *corev1.PodSpec) []corev1.Container {
	return slices.Concat(spec.InitContainers, spec.Containers)
}

// Container returns the one of a name, or nil.
func Container(spec *corev1.PodSpec, name string) *corev1.Container {
	containers := Containers(spec)
	if i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name }); i >= 0 {
		return &containers[i]
	}
	return nil
}

// Request is how much of a resource the scheduler must find for a pod or a template.
func Request(spec *corev1.PodSpec, name corev1.ResourceName) resource.Quantity {
	pod := &corev1.Pod{Spec: *spec.DeepCopy()}
	// A missing request defaults to the limit, but only in a pod: a template is left as it was written.
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			if _, isSet := c.Resources.Requests[name]; !isSet {
				containers[i].Resources.Requests = corev1.ResourceList{name: c.Resources.Limits[name]}
			}
		}
	}
	return resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})[name]
}
