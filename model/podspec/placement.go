package podspec

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
)

// NodeDemands words what a pod asks of a node: its nodeSelector and its required node affinity.
func NodeDemands(spec *corev1.PodSpec) string {
	var demands []string
	if len(spec.NodeSelector) > 0 {
		demands = append(demands, "nodeSelector "+labels.Set(spec.NodeSelector).String())
	}
	if demand := DescribeSelector(RequiredAffinity(spec)); demand != "" {
		demands = append(demands, "node affinity "+demand)
	}
	return text.List(demands, 3)
}

// RequiredAffinity returns the node affinity that a pod must have, or nil.
func RequiredAffinity(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// DescribeSelector words a selector, whose terms are alternatives.
func DescribeSelector(selector *corev1.NodeSelector) string {
	if selector == nil {
		return ""
	}
	var terms []string
	for _, term := range selector.NodeSelectorTerms {
		var all []string
		for _, e := range term.MatchExpressions {
			all = append(all, text.Join(" ", e.Key, string(e.Operator), strings.Join(e.Values, ",")))
		}
		terms = append(terms, text.List(all, 3))
	}
	return text.Excerpt(text.Join(", or else ", terms...), 200)
}

// AssignedNode names the node that a pod is on, or else the one that a DaemonSet's controller has made it for.
func AssignedNode(pod *model.Pod) string {
	if pod.Node != "" || !pod.Troubled() || RequiredAffinity(&pod.Full.Spec) == nil {
		return pod.Node
	}
	return lists.First(lists.First(lists.First(RequiredAffinity(&pod.Full.Spec).NodeSelectorTerms).MatchFields).Values)
}

// SharedClaim names a PersistentVolumeClaim that two pods both mount, or is empty.
func SharedClaim(namespace string, a, b *corev1.PodSpec) string {
	for _, claim := range ClaimsOf(namespace, a) {
		if slices.Contains(ClaimsOf(namespace, b), claim) {
			return claim.Name
		}
	}
	return ""
}
