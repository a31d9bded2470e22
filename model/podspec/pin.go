package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pin returns the one host to which a spec ties its pods, and the field that does so. Both are empty if there is none.
func Pin(spec *corev1.PodSpec) (field, host string) {
	if spec.NodeName != "" {
		return "nodeName", spec.NodeName
	}
	if host = spec.NodeSelector[corev1.LabelHostname]; host != "" {
		return "nodeSelector", host
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return "", ""
	}
	required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) != 1 { // terms are alternatives
		return "", ""
	}
	term := required.NodeSelectorTerms[0]
	for _, demand := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		namesHosts := demand.Key == corev1.LabelHostname || demand.Key == metav1.ObjectNameField
		if namesHosts && demand.Operator == corev1.NodeSelectorOpIn && len(demand.Values) == 1 {
			return "node affinity", demand.Values[0]
		}
	}
	return "", ""
}
