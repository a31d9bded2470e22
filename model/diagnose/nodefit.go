package diagnose

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/model/text"
)

func compareWithLargest(x *finding, nodes []*corev1.Node, name corev1.ResourceName, wanted resource.Quantity) {
	var largest resource.Quantity
	for _, node := range nodes {
		if has := node.Status.Allocatable[name]; has.Cmp(largest) > 0 {
			largest = has
		}
	}
	switch {
	case len(nodes) == 0 || wanted.Cmp(largest) <= 0:
	case largest.IsZero():
		x.add("No node offers %s at all.", name)
	default:
		x.add("That is more %s than the largest node has (%s).", name, &largest)
	}
}

func nodeDemands(spec *corev1.PodSpec) string {
	var demands []string
	if len(spec.NodeSelector) > 0 {
		demands = append(demands, "nodeSelector "+labels.Set(spec.NodeSelector).String())
	}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil {
		if demand := requirements(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution); demand != "" {
			demands = append(demands, "node affinity "+demand)
		}
	}
	return text.List(demands, 3)
}

// requirements words a selector, whose terms are alternatives.
func requirements(selector *corev1.NodeSelector) string {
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

// compareDemands says why the nodes that a pod selects will not have it, or else which label they lack.
func compareDemands(x *finding, nodes []*corev1.Node, pod *corev1.Pod) {
	demands := nodeaffinity.GetRequiredNodeAffinity(pod)
	matching := slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool {
		matches, _ := demands.Match(node) // a broken selector matches nothing
		return !matches
	})
	if len(matching) > 0 {
		x.brief, x.fix = "no node that it selects can take it", "Make room on a node that it selects, or add one."
		x.add("That selects %s, which cannot take it.", text.Count(len(matching), "node"))
		nameClosedNodes(x, matching, pod.Spec.Tolerations)
		return
	}
	wanted := map[string][]string{}
	for key, value := range pod.Spec.NodeSelector {
		wanted[key] = []string{value}
	}
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, e := range term.MatchExpressions {
				if e.Operator == corev1.NodeSelectorOpIn || e.Operator == corev1.NodeSelectorOpExists {
					wanted[e.Key] = append(wanted[e.Key], e.Values...)
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		compareLabel(x, nodes, key, wanted[key])
	}
}

// compareLabel takes no values for a label that need only exist.
func compareLabel(x *finding, nodes []*corev1.Node, key string, wanted []string) {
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
		x.add("No node has the label %s.", key)
	case len(wanted) > 0:
		x.add("Nodes have %s=%s.", key, text.List(slices.Compact(values), 3))
	}
}

func tolerates(toleration corev1.Toleration, taint corev1.Taint) bool {
	return toleration.ToleratesTaint(klog.Logger{}, &taint, true)
}

func nameClosedNodes(x *finding, nodes []*corev1.Node, tolerations []corev1.Toleration) {
	const most = 2
	named := 0
	for _, node := range nodes {
		for _, taint := range node.Spec.Taints {
			tolerated := slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) })
			if named == most || tolerated || taint.Effect == corev1.TaintEffectPreferNoSchedule || taint.Key == "node-role.kubernetes.io/control-plane" {
				continue
			}
			switch taint.Key {
			case corev1.TaintNodeUnschedulable:
				x.add("Node %s is cordoned.", node.Name)
			case corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady:
				x.add("Node %s is NotReady.", node.Name)
			default:
				x.add("Node %s has the taint %s.", node.Name, taint.ToString())
			}
			named++
			x.external = x.external || strings.HasPrefix(taint.Key, "node.kubernetes.io/")
			break
		}
	}
}
