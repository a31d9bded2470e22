package diagnose

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func compareWithLargest(a *account, nodes []*corev1.Node, name corev1.ResourceName, wanted resource.Quantity) {
	var largest resource.Quantity
	for _, node := range nodes {
		if has := node.Status.Allocatable[name]; has.Cmp(largest) > 0 {
			largest = has
		}
	}
	switch {
	case len(nodes) == 0 || wanted.Cmp(largest) <= 0:
	case largest.IsZero():
		a.add("No node offers %s at all.", name)
	default:
		a.add("That is more %s than the largest node has (%s).", name, &largest)
	}
}

// selectedNodes are those that match a pod's nodeSelector and node affinity.
func selectedNodes(nodes []*corev1.Node, pod *corev1.Pod) []*corev1.Node {
	demands := nodeaffinity.GetRequiredNodeAffinity(pod)
	return filter(nodes, func(node *corev1.Node) bool {
		matches, _ := demands.Match(node) // a broken selector matches nothing
		return matches
	})
}

// compareDemands says why the nodes that a pod selects will not have it, or else which label they lack.
func compareDemands(a *account, nodes []*corev1.Node, pod *corev1.Pod) {
	if matching := selectedNodes(nodes, pod); len(matching) > 0 {
		a.brief, a.fix = "no node that it selects can take it", "Make room on a node that it selects, or add one."
		a.add("That selects %s, which cannot take it.", text.Count(len(matching), "node"))
		nameClosedNodes(a, closedNodes(matching, pod.Spec.Tolerations))
		if !slices.ContainsFunc(matching, isInService) {
			a.fix = "Bring a node that it selects back into service, or add one."
		}
		return
	}
	wanted := map[string][]string{}
	for key, value := range pod.Spec.NodeSelector {
		wanted[key] = []string{value}
	}
	if selector := podspec.RequiredAffinity(&pod.Spec); selector != nil {
		for _, term := range selector.NodeSelectorTerms {
			for _, e := range term.MatchExpressions {
				if e.Operator == corev1.NodeSelectorOpIn || e.Operator == corev1.NodeSelectorOpExists {
					wanted[e.Key] = append(wanted[e.Key], e.Values...)
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		compareLabel(a, nodes, key, wanted[key])
	}
}

func isInService(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && readyCondition(node).Status == corev1.ConditionTrue
}

// compareLabel takes no values for a label that need only exist.
func compareLabel(a *account, nodes []*corev1.Node, key string, wanted []string) {
	var values []string
	for _, node := range nodes {
		if value, ok := node.Labels[key]; ok {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	switch {
	case len(nodes) == 0 || overlap(values, wanted):
	case len(values) == 0:
		a.add("No node has the label %s.", key)
	case len(wanted) > 0:
		a.add("Nodes have %s=%s.", key, text.List(slices.Compact(values), 3))
	}
}

func keepsOff(taint corev1.Taint, tolerations []corev1.Toleration) bool {
	tolerated := slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) })
	return !tolerated && taint.Effect != corev1.TaintEffectPreferNoSchedule
}

// A closedNode has a taint that keeps a pod off it. A cordon is such a taint too.
type closedNode struct {
	name  string
	taint corev1.Taint
}

// closedNodes returns the first few of some nodes that a pod's tolerations do not get it onto.
func closedNodes(nodes []*corev1.Node, tolerations []corev1.Toleration) (closed []closedNode) {
	const most = 2
	matters := func(taint corev1.Taint) bool {
		return keepsOff(taint, tolerations) && taint.Key != "node-role.kubernetes.io/control-plane"
	}
	for _, node := range nodes {
		if i := slices.IndexFunc(node.Spec.Taints, matters); i >= 0 && len(closed) < most {
			closed = append(closed, closedNode{node.Name, node.Spec.Taints[i]})
		}
	}
	return closed
}

// anyOutOfService reports whether Kubernetes itself has set one of the taints, as for a node that is down or cordoned.
func anyOutOfService(closed []closedNode) bool {
	return slices.ContainsFunc(closed, func(node closedNode) bool {
		return strings.HasPrefix(node.taint.Key, "node.kubernetes.io/")
	})
}

func nameClosedNodes(a *account, closed []closedNode) {
	for _, node := range closed {
		switch node.taint.Key {
		case corev1.TaintNodeUnschedulable:
			a.add("Node %s is cordoned.", node.name)
		case corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady:
			a.add("Node %s is NotReady.", node.name)
		default:
			a.add("Node %s has the taint %s.", node.name, node.taint.ToString())
		}
	}
}
