package argo

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// metadataAnnotation lists the labels and annotations that a ReplicaSet's pods have only for their present role.
const metadataAnnotation = "rollout.argoproj.io/ephemeral-metadata"

// bareTemplate is a ReplicaSet's template without what Argo Rollouts has added to it. That belongs in no diff, and an
// undo that copied it would make a new revision instead of going back.
func bareTemplate(set *appsv1.ReplicaSet) *corev1.PodTemplateSpec {
	var added struct{ Labels, Annotations map[string]string }
	_ = json.Unmarshal([]byte(set.Annotations[metadataAnnotation]), &added) // most have none
	template := set.Spec.Template
	template.Labels = without(template.Labels, added.Labels)
	template.Annotations = without(template.Annotations, added.Annotations)
	delete(template.Labels, HashLabel)
	template.Spec.Affinity = withoutAddedAntiAffinity(template.Spec.Affinity)
	return &template
}

func without(all, unwanted map[string]string) map[string]string {
	rest := maps.Clone(all)
	for key := range unwanted {
		delete(rest, key)
	}
	return rest
}

// withoutAddedAntiAffinity drops the term that keeps new pods off the nodes of the stable ones.
func withoutAddedAntiAffinity(affinity *corev1.Affinity) *corev1.Affinity {
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return affinity
	}
	isAdded := func(term corev1.PodAffinityTerm) bool {
		byHash := func(e metav1.LabelSelectorRequirement) bool { return e.Key == HashLabel }
		return term.LabelSelector != nil && slices.ContainsFunc(term.LabelSelector.MatchExpressions, byHash)
	}
	rest := affinity.DeepCopy()
	required := slices.DeleteFunc(rest.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, isAdded)
	preferred := slices.DeleteFunc(rest.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution,
		func(weighted corev1.WeightedPodAffinityTerm) bool { return isAdded(weighted.PodAffinityTerm) })
	rest.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	rest.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution = preferred
	if reflect.DeepEqual(rest, affinity) {
		return affinity
	}
	if len(required)+len(preferred) == 0 {
		rest.PodAntiAffinity = nil
	}
	if *rest == (corev1.Affinity{}) {
		return nil
	}
	return rest
}
