// Package trim makes objects small before a store keeps them.
package trim

import (
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/helm"
)

// Object removes, in place, what rolltop never reads and what it must never keep. Pod templates stay whole.
func Object(object model.Object) {
	if pod, ok := object.(*corev1.Pod); ok {
		trimPod(pod)
		return
	}
	delete(object.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	// Who wrote, and when, is worth keeping; the list of fields is most of an object's size.
	isOfStatus := func(e metav1.ManagedFieldsEntry) bool { return e.Subresource == "status" }
	edits := slices.DeleteFunc(object.GetManagedFields(), isOfStatus)
	for i, edit := range edits {
		if edit.Manager != model.FieldManager { // its own few fields tell of an undo that was cut off
			edits[i].FieldsV1 = keptFields(object, edit)
		}
	}
	object.SetManagedFields(edits)

	switch object := object.(type) {
	case *corev1.Event:
		object.ManagedFields, object.Annotations = nil, nil
	case *corev1.Service:
		maps.DeleteFunc(object.Annotations, func(key, _ string) bool { return !slices.Contains(model.ScrapeAnnotations, key) })
		if object.Status = (corev1.ServiceStatus{}); len(object.Annotations) == 0 {
			object.Annotations = nil
		}
	case *networkingv1.Ingress, *model.HTTPRoute, *model.GRPCRoute: // a controller's snippets can hold credentials
		object.SetAnnotations(nil)
	case *discoveryv1.EndpointSlice: // it is asked only whether it has any
		object.ObjectMeta = metav1.ObjectMeta{Name: object.Name, Namespace: object.Namespace, UID: object.UID}
		object.Endpoints = make([]discoveryv1.Endpoint, min(len(object.Endpoints), 1))
	case *corev1.Node:
		// Heartbeats would make every update look like news.
		object.ObjectMeta = metav1.ObjectMeta{Name: object.Name, UID: object.UID, Labels: object.Labels}
		object.Status = corev1.NodeStatus{Allocatable: object.Status.Allocatable, Conditions: object.Status.Conditions}
		for i := range object.Status.Conditions {
			object.Status.Conditions[i].LastHeartbeatTime = metav1.Time{}
		}
	case *corev1.PersistentVolume: // its driver's options can hold credentials
		object.Annotations, object.Spec.PersistentVolumeSource, object.Spec.MountOptions = nil, corev1.PersistentVolumeSource{}, nil
	case *batchv1.CronJob: // its runs have the template
		object.Spec.JobTemplate = batchv1.JobTemplateSpec{}
	case *storagev1.StorageClass:
		object.Annotations, object.Parameters = nil, nil
	case *corev1.ConfigMap:
		object.Annotations = nil
		keepKeys(object.Data)
		keepKeys(object.BinaryData)
	case *corev1.Secret:
		ended := object.Annotations[helm.EndedAnnotation] != ""
		if object.Annotations = nil; ended {
			object.Annotations = map[string]string{helm.EndedAnnotation: "true"}
		}
		keepKeys(object.Data)
	}
}

func keepKeys[V string | []byte](data map[string]V) {
	for key := range data {
		data[key] = V("")
	}
}

func trimPod(pod *corev1.Pod) {
	pod.ManagedFields, pod.Annotations = nil, nil
	if !model.Untroubled(pod) {
		return
	}
	// Of the rest, only what could keep another pod off the node is of any use.
	pod.Spec = corev1.PodSpec{
		NodeName: pod.Spec.NodeName, Affinity: pod.Spec.Affinity,
		InitContainers: pod.Spec.InitContainers, Containers: pod.Spec.Containers,
		Volumes: slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim == nil
		}),
	}
	pod.Status.Conditions = slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type != corev1.PodReady
	})
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			containers[i] = corev1.Container{
				Name: c.Name, Image: c.Image, Ports: c.Ports, RestartPolicy: c.RestartPolicy,
				Resources: corev1.ResourceRequirements{Limits: c.Resources.Limits},
			}
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range statuses {
			status := &statuses[i]
			status.AllocatedResources, status.Resources, status.VolumeMounts, status.User = nil, nil, nil, nil
		}
	}
}
