package podspec

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// AsOccupant returns what of a pod could keep a pod of a namespace off a node, or nil if nothing could.
func AsOccupant(pod *corev1.Pod, namespace string) *corev1.Pod {
	if pod.Spec.NodeName == "" || pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded ||
		pod.Namespace != namespace && len(HostPorts(&pod.Spec)) == 0 {
		return nil
	}
	occupant := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace, UID: pod.UID, Labels: pod.Labels, DeletionTimestamp: pod.DeletionTimestamp},
		Spec: corev1.PodSpec{
			NodeName: pod.Spec.NodeName, Affinity: pod.Spec.Affinity,
			Volumes: slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim == nil }),
		},
	}
	for _, c := range pod.Spec.Containers {
		occupant.Spec.Containers = append(occupant.Spec.Containers, corev1.Container{Ports: c.Ports})
	}
	return occupant
}

// HostPorts lists the node's ports that a pod takes.
func HostPorts(spec *corev1.PodSpec) (ports []string) {
	for _, c := range spec.Containers {
		for _, port := range c.Ports {
			if port.HostPort != 0 {
				ports = append(ports, fmt.Sprint(port.HostPort))
			} else if spec.HostNetwork {
				ports = append(ports, fmt.Sprint(port.ContainerPort))
			}
		}
	}
	return ports
}

// Repels reports whether a pod's required anti-affinity rules out pods with some labels.
func Repels(spec *corev1.PodSpec, other labels.Set) bool {
	return spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil &&
		slices.ContainsFunc(spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
			selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
			return err == nil && selector.Matches(other)
		})
}
