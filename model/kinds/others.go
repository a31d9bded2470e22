package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
)

// others are the kinds that are read beside workloads.
var others = []Definition{
	{
		Kind: model.ControllerRevision, Version: appsv1.SchemeGroupVersion, Resource: "controllerrevisions", Owned: true,
		Object: &appsv1.ControllerRevision{}, List: &appsv1.ControllerRevisionList{},
	},
	{
		Kind: model.PodKind, Version: corev1.SchemeGroupVersion, Resource: "pods",
		Object: &corev1.Pod{}, List: &corev1.PodList{},
	},
	{
		Kind: model.EventKind, Version: corev1.SchemeGroupVersion, Resource: "events",
		Object: &corev1.Event{}, List: &corev1.EventList{},
	},
	{
		Kind: model.Node, Version: corev1.SchemeGroupVersion, Resource: "nodes",
		Object: &corev1.Node{}, List: &corev1.NodeList{},
	},
	{
		Kind: model.Namespace, Version: corev1.SchemeGroupVersion, Resource: "namespaces",
		Object: &corev1.Namespace{}, List: &corev1.NamespaceList{},
	},
	{
		Kind: model.ConfigMap, Version: corev1.SchemeGroupVersion, Resource: "configmaps",
		Object: &corev1.ConfigMap{}, List: &corev1.ConfigMapList{},
	},
	{
		Kind: model.Secret, Version: corev1.SchemeGroupVersion, Resource: "secrets",
		Object: &corev1.Secret{},
	},
	{
		Kind: model.ServiceAccount, Version: corev1.SchemeGroupVersion, Resource: "serviceaccounts",
		Object: &corev1.ServiceAccount{}, List: &corev1.ServiceAccountList{},
	},
	{
		Kind: model.LimitRange, Version: corev1.SchemeGroupVersion, Resource: "limitranges",
		Object: &corev1.LimitRange{}, List: &corev1.LimitRangeList{},
	},
	{
		Kind: model.Quota, Version: corev1.SchemeGroupVersion, Resource: "resourcequotas",
		Object: &corev1.ResourceQuota{}, List: &corev1.ResourceQuotaList{},
	},
	{
		Kind: model.Claim, Version: corev1.SchemeGroupVersion, Resource: "persistentvolumeclaims",
		Object: &corev1.PersistentVolumeClaim{}, List: &corev1.PersistentVolumeClaimList{},
	},
	{
		Kind: model.Volume, Version: corev1.SchemeGroupVersion, Resource: "persistentvolumes",
		Object: &corev1.PersistentVolume{}, List: &corev1.PersistentVolumeList{},
	},
	{
		Kind: model.StorageClass, Version: storagev1.SchemeGroupVersion, Resource: "storageclasses",
		Object: &storagev1.StorageClass{}, List: &storagev1.StorageClassList{},
	},
	{
		Kind: model.Lease, Version: coordinationv1.SchemeGroupVersion, Resource: "leases",
		Object: &coordinationv1.Lease{}, List: &coordinationv1.LeaseList{},
	},
	{
		Kind: model.Autoscaler, Version: autoscalingv1.SchemeGroupVersion, Resource: "horizontalpodautoscalers",
		Object: &autoscalingv1.HorizontalPodAutoscaler{}, List: &autoscalingv1.HorizontalPodAutoscalerList{},
	},
	{
		Kind: model.ServiceKind, Version: corev1.SchemeGroupVersion, Resource: "services",
		Object: &corev1.Service{}, List: &corev1.ServiceList{},
	},
	{
		Kind: model.EndpointSlice, Version: discoveryv1.SchemeGroupVersion, Resource: "endpointslices",
		Object: &discoveryv1.EndpointSlice{}, List: &discoveryv1.EndpointSliceList{},
	},
	{
		Kind: model.IngressKind, Version: networkingv1.SchemeGroupVersion, Resource: "ingresses",
		Object: &networkingv1.Ingress{}, List: &networkingv1.IngressList{},
	},
	{
		Kind: model.JobKind, Version: batchv1.SchemeGroupVersion, Resource: "jobs",
		Object: &batchv1.Job{}, List: &batchv1.JobList{},
	},
	{
		Kind: model.CronJobKind, Version: batchv1.SchemeGroupVersion, Resource: "cronjobs",
		Object: &batchv1.CronJob{}, List: &batchv1.CronJobList{},
	},
	{
		Kind: model.NetworkPolicy, Version: networkingv1.SchemeGroupVersion, Resource: "networkpolicies",
		Object: &networkingv1.NetworkPolicy{}, List: &networkingv1.NetworkPolicyList{},
	},
	{
		Kind: model.RoleKind, Version: rbacv1.SchemeGroupVersion, Resource: "roles",
		Object: &rbacv1.Role{}, List: &rbacv1.RoleList{},
	},
	{
		Kind: model.RoleBinding, Version: rbacv1.SchemeGroupVersion, Resource: "rolebindings",
		Object: &rbacv1.RoleBinding{}, List: &rbacv1.RoleBindingList{},
	},
	{
		Kind: model.GRPCRouteKind, Resource: "grpcroutes", Optional: true,
		Version: schema.GroupVersion{Group: "gateway.networking.k8s.io", Version: "v1"},
		Object:  &model.GRPCRoute{}, List: &model.CustomList[model.GRPCRoute]{},
	},
	{
		Kind: model.HTTPRouteKind, Resource: "httproutes", Optional: true,
		Version: schema.GroupVersion{Group: "gateway.networking.k8s.io", Version: "v1"},
		Object:  &model.HTTPRoute{}, List: &model.CustomList[model.HTTPRoute]{},
	},
}
