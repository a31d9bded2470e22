package store

import (
	"fmt"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/rolltop/rolltop/model"
)

// Scheme has only the kinds that rolltop reads. The generated clientsets would nearly double the binary.
var Scheme = runtime.NewScheme()

var groups = map[model.Kind]schema.GroupVersion{}

func init() {
	for group, types := range map[schema.GroupVersion][]runtime.Object{
		corev1.SchemeGroupVersion: {
			&corev1.Pod{}, &corev1.PodList{}, &corev1.Event{}, &corev1.EventList{}, &corev1.ReplicationController{}, &corev1.ReplicationControllerList{},
			&corev1.Node{}, &corev1.NodeList{}, &corev1.Namespace{}, &corev1.NamespaceList{}, &corev1.ConfigMap{}, &corev1.ConfigMapList{},
			&corev1.Secret{}, &corev1.ServiceAccount{}, &corev1.ServiceAccountList{}, &corev1.LimitRange{}, &corev1.LimitRangeList{},
			&corev1.PersistentVolumeClaim{}, &corev1.PersistentVolumeClaimList{}, &corev1.PersistentVolume{}, &corev1.PersistentVolumeList{},
			&corev1.ResourceQuota{}, &corev1.ResourceQuotaList{},
		},
		appsv1.SchemeGroupVersion: {
			&appsv1.Deployment{}, &appsv1.DeploymentList{}, &appsv1.ReplicaSet{}, &appsv1.ReplicaSetList{}, &appsv1.StatefulSet{}, &appsv1.StatefulSetList{},
			&appsv1.DaemonSet{}, &appsv1.DaemonSetList{}, &appsv1.ControllerRevision{}, &appsv1.ControllerRevisionList{},
		},
		coordinationv1.SchemeGroupVersion: {&coordinationv1.Lease{}, &coordinationv1.LeaseList{}},
		storagev1.SchemeGroupVersion:      {&storagev1.StorageClass{}, &storagev1.StorageClassList{}},
		autoscalingv1.SchemeGroupVersion:  {&autoscalingv1.HorizontalPodAutoscaler{}, &autoscalingv1.HorizontalPodAutoscalerList{}},
		metricsv1beta1.SchemeGroupVersion: {&metricsv1beta1.PodMetricsList{}},
	} {
		Scheme.AddKnownTypes(group, types...)
		metav1.AddToGroupVersion(Scheme, group)
		for _, object := range types {
			groups[KindOf(object)] = group
		}
	}
}

// KindOf names an object's kind. Decoded objects do not carry it.
func KindOf(object runtime.Object) model.Kind {
	return model.Kind(reflect.TypeOf(object).Elem().Name())
}

// GroupOf returns the API group and version in which a kind is read.
func GroupOf(kind model.Kind) schema.GroupVersion { return groups[kind] }

// NewObject returns an empty object of a kind.
func NewObject(kind model.Kind) (model.Object, error) {
	created, err := Scheme.New(groups[kind].WithKind(string(kind)))
	if object, ok := created.(model.Object); ok && err == nil {
		return object, nil
	}
	return nil, fmt.Errorf("unknown kind %q", kind)
}
