package scheduling

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func compareWithLargest(out *diagnose.Text, nodes []*corev1.Node, name corev1.ResourceName, wanted resource.Quantity) {
	var largest resource.Quantity
	for _, node := range nodes {
		if has := node.Status.Allocatable[name]; has.Cmp(largest) > 0 {
			largest = has
		}
	}
	switch {
	case len(nodes) == 0 || wanted.Cmp(largest) <= 0:
	case largest.IsZero():
		out.Add("No node offers %s at all.", name)
	default:
		out.Add("That is more %s than the largest node has (%s).", name, &largest)
	}
}

// selectedNodes are those that match a pod's nodeSelector and node affinity.
func selectedNodes(nodes []*corev1.Node, pod *corev1.Pod) []*corev1.Node {
	demands := nodeaffinity.GetRequiredNodeAffinity(pod)
	return lists.Filter(nodes, func(node *corev1.Node) bool {
		matches, _ := demands.Match(node) // a broken selector matches nothing
		return matches
	})
}

// compareDemands says why the nodes that a pod selects will not have it, or else which label they lack.
func compareDemands(out *diagnose.Text, nodes []*corev1.Node, pod *corev1.Pod) {
	if matching := selectedNodes(nodes, pod); len(matching) > 0 {
		out.Brief, out.Fix = "no node that it selects can take it", "Make room on a node that it selects, or add one."
		out.Add("That selects %s, which cannot take it.", text.Count(len(matching), "node"))
		nameClosedNodes(out, closedNodes(matching, pod.Spec.Tolerations))
		if !slices.ContainsFunc(matching, isInService) {
			out.Fix = "Bring a node that it selects back into service, or add one."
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
		compareLabel(out, nodes, key, wanted[key])
	}
}

func isInService(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && nodes.ReadyCondition(node).Status == corev1.ConditionTrue
}

// compareLabel takes no values for a label that need only exist.
func compareLabel(out *diagnose.Text, nodes []*corev1.Node, key string, wanted []string) {
	var values []string
	for _, node := range nodes {
		if value, ok := node.Labels[key]; ok {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	switch {
	case len(nodes) == 0 || lists.Overlap(values, wanted):
	case len(values) == 0:
		out.Add("No node has the label %s.", key)
	case len(wanted) > 0:
		out.Add("Nodes have %s=%s.", key, text.List(slices.Compact(values), 3))
	}
}

func keepsOff(taint corev1.Taint, tolerations []corev1.Toleration) bool {
	tolerated := slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return nodes.Tolerates(t, taint) })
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

func nameClosedNodes(out *diagnose.Text, closed []closedNode) {
	for _, node := range closed {
		switch node.taint.Key {
		case corev1.TaintNodeUnschedulable:
			out.Add("Node %s is cordoned.", node.name)
		case corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady:
			out.Add("Node %s is NotReady.", node.name)
		default:
			out.Add("Node %s has the taint %s.", node.name, node.taint.ToString())
		}
	}
}
