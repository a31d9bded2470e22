package kinds

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
)

// others are the kinds that are read beside workloads.
var others = []Definition{
	{
		Kind: model.ControllerRevision, Version: appsv1.SchemeGroupVersion, Resource: "controllerrevisions",
		object: &appsv1.ControllerRevision{}, list: &appsv1.ControllerRevisionList{},
	},
	{
		Kind: model.PodKind, Version: corev1.SchemeGroupVersion, Resource: "pods",
		object: &corev1.Pod{}, list: &corev1.PodList{},
	},
	{
		Kind: model.EventKind, Version: corev1.SchemeGroupVersion, Resource: "events",
		object: &corev1.Event{}, list: &corev1.EventList{},
	},
	{
		Kind: model.Node, Version: corev1.SchemeGroupVersion, Resource: "nodes",
		object: &corev1.Node{}, list: &corev1.NodeList{},
	},
	{
		Kind: model.Namespace, Version: corev1.SchemeGroupVersion, Resource: "namespaces",
		object: &corev1.Namespace{}, list: &corev1.NamespaceList{},
	},
	{
		Kind: model.ConfigMap, Version: corev1.SchemeGroupVersion, Resource: "configmaps",
		object: &corev1.ConfigMap{}, list: &corev1.ConfigMapList{},
	},
	{
		Kind: model.Secret, Version: corev1.SchemeGroupVersion, Resource: "secrets",
		object: &corev1.Secret{},
	},
	{
		Kind: model.ServiceAccount, Version: corev1.SchemeGroupVersion, Resource: "serviceaccounts",
		object: &corev1.ServiceAccount{}, list: &corev1.ServiceAccountList{},
	},
	{
		Kind: model.LimitRange, Version: corev1.SchemeGroupVersion, Resource: "limitranges",
		object: &corev1.LimitRange{}, list: &corev1.LimitRangeList{},
	},
	{
		Kind: model.Quota, Version: corev1.SchemeGroupVersion, Resource: "resourcequotas",
		object: &corev1.ResourceQuota{}, list: &corev1.ResourceQuotaList{},
	},
	{
		Kind: model.Claim, Version: corev1.SchemeGroupVersion, Resource: "persistentvolumeclaims",
		object: &corev1.PersistentVolumeClaim{}, list: &corev1.PersistentVolumeClaimList{},
	},
	{
		Kind: model.Volume, Version: corev1.SchemeGroupVersion, Resource: "persistentvolumes",
		object: &corev1.PersistentVolume{}, list: &corev1.PersistentVolumeList{},
	},
	{
		Kind: model.StorageClass, Version: storagev1.SchemeGroupVersion, Resource: "storageclasses",
		object: &storagev1.StorageClass{}, list: &storagev1.StorageClassList{},
	},
	{
		Kind: model.Lease, Version: coordinationv1.SchemeGroupVersion, Resource: "leases",
		object: &coordinationv1.Lease{}, list: &coordinationv1.LeaseList{},
	},
	{
		Kind: model.Autoscaler, Version: autoscalingv1.SchemeGroupVersion, Resource: "horizontalpodautoscalers",
		object: &autoscalingv1.HorizontalPodAutoscaler{}, list: &autoscalingv1.HorizontalPodAutoscalerList{},
	},
	{
		Kind: model.ServiceKind, Version: corev1.SchemeGroupVersion, Resource: "services",
		object: &corev1.Service{}, list: &corev1.ServiceList{},
	},
	{
		Kind: model.EndpointSlice, Version: discoveryv1.SchemeGroupVersion, Resource: "endpointslices",
		object: &discoveryv1.EndpointSlice{}, list: &discoveryv1.EndpointSliceList{},
	},
	{
		Kind: model.IngressKind, Version: networkingv1.SchemeGroupVersion, Resource: "ingresses",
		object: &networkingv1.Ingress{}, list: &networkingv1.IngressList{},
	},
	{
		Kind: model.JobKind, Version: batchv1.SchemeGroupVersion, Resource: "jobs",
		object: &batchv1.Job{}, list: &batchv1.JobList{},
	},
	{
		Kind: model.HTTPRouteKind, Resource: "httproutes", Optional: true,
		Version: schema.GroupVersion{Group: "gateway.networking.k8s.io", Version: "v1"},
		object:  &model.HTTPRoute{}, list: &model.CustomList[model.HTTPRoute]{},
	},
	{
		Kind: model.AnalysisRunKind, Version: argoVersion, Resource: "analysisruns", Optional: true,
		object: &model.AnalysisRun{}, list: &model.CustomList[model.AnalysisRun]{},
	},
	{
		Kind: model.ApplicationKind, Version: argoVersion, Resource: "applications", Optional: true,
		object: &model.Application{}, list: &model.CustomList[model.Application]{},
	},
	{
		Kind: model.KustomizationKind, Resource: "kustomizations", Optional: true,
		Version: schema.GroupVersion{Group: "kustomize.toolkit.fluxcd.io", Version: "v1"},
		object:  &model.Kustomization{}, list: &model.CustomList[model.Kustomization]{},
	},
	{
		Kind: model.HelmReleaseKind, Resource: "helmreleases", Optional: true,
		Version: schema.GroupVersion{Group: "helm.toolkit.fluxcd.io", Version: "v2"},
		object:  &model.HelmRelease{}, list: &model.CustomList[model.HelmRelease]{},
	},
}
