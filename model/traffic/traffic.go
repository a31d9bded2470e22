// Package traffic sets a Service against a pod template: whether it selects those pods, and finds its ports on them.
// It also finds the Services that a workload calls.
package traffic

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// Selects reports whether a Service selects the pods of a template.
func Selects(service *model.Service, template *corev1.PodTemplateSpec) bool {
	return len(service.Selector) > 0 && template != nil && len(Unmatched(service, template)) == 0
}

// Unmatched returns the keys of a Service's selector that a template does not meet, in order.
func Unmatched(service *model.Service, template *corev1.PodTemplateSpec) (keys []string) {
	for key, value := range service.Selector {
		if has, ok := template.Labels[key]; !ok || has != value {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

var addedByControllers = []string{
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel,
	appsv1.PodIndexLabel,
}

// PicksPods reports whether a Service selects by a label that a controller adds, and so means only some pods.
func PicksPods(service *model.Service) bool {
	return slices.ContainsFunc(addedByControllers, service.Selector.Has) ||
		slices.ContainsFunc(kinds.HashLabels(), service.Selector.Has)
}

// NearlySelects reports whether a selector is one slip from a template: a misspelt value, or one label too many.
func NearlySelects(service *model.Service, template *corev1.PodTemplateSpec) bool {
	const longestSlip, shortestWord = 2, 4
	unmatched := Unmatched(service, template)
	if len(unmatched) != 1 {
		return false
	}
	wanted := service.Selector[unmatched[0]]
	has, hasKey := template.Labels[unmatched[0]]
	if !hasKey {
		return len(service.Selector) > 1
	}
	differsInNumber := strings.TrimRight(wanted, "0123456789") == strings.TrimRight(has, "0123456789")
	return len(has) >= shortestWord && !differsInNumber && levenshtein.ComputeDistance(wanted, has) <= longestSlip
}
