package diagnose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var insufficient = regexp.MustCompile(`Insufficient ([\w./-]*\w)`)

// blamePlacement adds what the scheduler's message leaves out: the values that the pod asks for, and who has them.
func (f *facts) blamePlacement(x *finding, pod *model.Pod, reasons string) {
	spec := &pod.Full.Spec
	var held string // what old pods hold that the new one needs
	var explanations []func(*finding, []*corev1.Node)
	// Nodes that are ruled out for good, such as control plane ones, are in every message; so go from the specific on.
	for _, m := range insufficient.FindAllStringSubmatch(reasons, -1) {
		name := corev1.ResourceName(m[1])
		wanted := request(spec, name)
		x.brief, x.topics, x.fix = fmt.Sprintf("no node has %s %s free", &wanted, name), []string{m[1]}, "Lower the request, or add a node."
		x.add("It requests %s %s.", name, &wanted)
		if old := f.previous().Template; old != nil && wanted.Cmp(request(&old.Spec, name)) <= 0 {
			held = "the " + m[1]
		}
		explanations = append(explanations, func(x *finding, nodes []*corev1.Node) { compareWithLargest(x, nodes, name, wanted) })
	}
	if strings.Contains(reasons, "free ports") {
		ports := hostPorts(spec)
		x.brief, x.topics = "hostPort "+text.List(ports, 2)+" is taken", []string{"port"}
		x.add("It needs hostPort %s.", text.List(ports, 3))
		if old := f.previous().Template; old != nil && slices.ContainsFunc(hostPorts(&old.Spec), func(p string) bool { return slices.Contains(ports, p) }) {
			held = "that port"
		}
	}
	if strings.Contains(reasons, "anti-affinity") && f.repelsOldPods(spec) {
		held = "the places that its anti-affinity allows"
	}
	if strings.Contains(reasons, "ReadWriteOncePod") {
		held = "its ReadWriteOncePod volume"
	}
	if strings.Contains(reasons, "pod affinity rules") && spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		for _, term := range spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			x.add("It must share a %s with a pod labelled %s.", term.TopologyKey, metav1.FormatLabelSelector(term.LabelSelector))
		}
		x.topics = []string{"affinity"}
	}
	if strings.Contains(reasons, "topology spread") {
		for _, c := range spec.TopologySpreadConstraints {
			x.add("It must spread over %s with maxSkew %d.", c.TopologyKey, c.MaxSkew)
		}
		x.topics = []string{"topology"}
	}
	if strings.Contains(reasons, "node affinity/selector") && len(x.more) == 0 {
		x.add("It asks for %s.", nodeDemands(spec))
		x.brief, x.topics, x.fix = "no node matches "+nodeDemands(spec), []string{"nodeselector", "affinity"}, "Correct the selector, or label a node."
		explanations = append(explanations, func(x *finding, nodes []*corev1.Node) { compareLabels(x, nodes, spec.NodeSelector) })
	}
	if containsAny(reasons, "untolerated taint", "were unschedulable") && len(x.more) == 0 && held == "" {
		x.topics, x.fix = []string{"toleration"}, "Free a node of the taint or cordon, or tolerate it."
		explanations = append(explanations, f.nameClosedNodes)
	}
	if held != "" && f.Strategy.Type == model.RollingUpdate && f.Strategy.MaxUnavailable == 0 && f.CountOld(model.Serving) > 0 {
		x.id, x.brief = "surge-deadlock", "deadlock: old pods hold "+held
		x.add("A deadlock: old pods hold %s, and maxUnavailable 0 lets none of them go first.", held)
		x.fix = "Set maxUnavailable to 1, or make room for one more pod."
	}
	x.explain = func(x *finding) {
		if len(explanations) == 0 {
			return
		}
		nodes, _ := lookup[*corev1.Node](f, model.Ref{Kind: model.Node})
		f.noteUnseen(x, model.Ref{Kind: model.Node})
		for _, explain := range explanations {
			explain(x, nodes)
		}
	}
}

// request is what the scheduler must find: all that run together, or the largest init container.
func request(spec *corev1.PodSpec, name corev1.ResourceName) resource.Quantity {
	var together, largestInit resource.Quantity
	for i, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		wanted, ok := c.Resources.Requests[name]
		if !ok {
			wanted = c.Resources.Limits[name] // a template leaves this default to the pod
		}
		if i >= len(spec.InitContainers) || c.RestartPolicy != nil {
			together.Add(wanted)
		} else if wanted.Cmp(largestInit) > 0 {
			largestInit = wanted
		}
	}
	if largestInit.Cmp(together) > 0 {
		return largestInit
	}
	return together
}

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

func hostPorts(spec *corev1.PodSpec) (ports []string) {
	for _, c := range spec.Containers {
		for _, port := range c.Ports {
			if port.HostPort != 0 {
				ports = append(ports, fmt.Sprint(port.HostPort))
			} else if spec.HostNetwork {
				ports = append(ports, fmt.Sprint(port.ContainerPort))
			}
		}
	}
	return ports
}

func (f *facts) repelsOldPods(spec *corev1.PodSpec) bool {
	old := f.previous().Template
	if old == nil {
		return false
	}
	repels := func(spec *corev1.PodSpec, other labels.Set) bool {
		return spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil &&
			slices.ContainsFunc(spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
				selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
				return err == nil && selector.Matches(other)
			})
	}
	return repels(spec, old.Labels) || repels(&old.Spec, f.Template.Labels)
}

func nodeDemands(spec *corev1.PodSpec) string {
	var demands []string
	if len(spec.NodeSelector) > 0 {
		demands = append(demands, "nodeSelector "+labels.Set(spec.NodeSelector).String())
	}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, e := range term.MatchExpressions {
				demands = append(demands, text.Join(" ", "node affinity", e.Key, string(e.Operator), strings.Join(e.Values, ",")))
			}
		}
	}
	return text.List(demands, 3)
}

func compareLabels(x *finding, nodes []*corev1.Node, selector map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		values := map[string]bool{}
		for _, node := range nodes {
			if value, ok := node.Labels[key]; ok {
				values[value] = true
			}
		}
		switch {
		case len(nodes) == 0 || values[selector[key]]:
		case len(values) == 0:
			x.add("No node has the label %s.", key)
		default:
			x.add("Nodes have %s=%s.", key, text.List(slices.Sorted(maps.Keys(values)), 3))
		}
	}
}

func (f *facts) nameClosedNodes(x *finding, nodes []*corev1.Node) {
	const most = 2
	named := 0
	for _, node := range nodes {
		for _, taint := range node.Spec.Taints {
			if named == most || taint.Effect == corev1.TaintEffectPreferNoSchedule || taint.Key == "node-role.kubernetes.io/control-plane" {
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
