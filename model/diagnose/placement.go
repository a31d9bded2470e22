package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var insufficient = regexp.MustCompile(`Insufficient ([\w./-]*\w)`)

// blamePlacement adds what the scheduler's message leaves out: the values that the pod asks for, and who has them.
func (f *facts) blamePlacement(x *finding, pod *model.Pod, reasons string) {
	spec := &pod.Full.Spec
	compare, held := f.describeRequests(x, spec, reasons)
	held = cmp.Or(f.describeRivalry(x, pod, reasons), held)
	describeCompany(x, spec, reasons)
	// Nodes that are ruled out for good, such as control plane ones, are in every message; so these come last.
	switch {
	case len(x.more) > 0 || held != "" || x.explain != nil:
	case strings.Contains(reasons, "node affinity/selector"):
		x.add("It asks for %s.", nodeDemands(spec))
		x.brief, x.topics, x.fix = "no node matches "+nodeDemands(spec), []string{"nodeselector", "affinity"}, "Correct the selector, or label a node."
		compare = func(x *finding, nodes []*corev1.Node) { compareDemands(x, nodes, pod.Full) }
	case containsAny(reasons, "untolerated taint", "was unschedulable", "were unschedulable"):
		x.topics, x.fix = []string{"toleration"}, "Free a node of the taint or cordon, or tolerate it."
		compare = func(x *finding, nodes []*corev1.Node) { nameClosedNodes(x, nodes, spec.Tolerations) }
	}
	if compare != nil {
		x.explain = func(x *finding) {
			nodes, _ := lookup[*corev1.Node](f, model.Ref{Kind: model.Node})
			f.noteUnseen(x, model.Ref{Kind: model.Node})
			compare(x, nodes)
		}
	}
	if held != "" && f.Strategy.Type == model.RollingUpdate && f.Strategy.MaxUnavailable == 0 && f.CountOld(model.Serving) > 0 {
		x.id, x.brief, x.explain = "surge-deadlock", "deadlock: old pods hold "+held, nil
		x.add("A deadlock: old pods hold %s, and maxUnavailable 0 lets none of them go first.", held)
		x.fix = text.Capital(f.letOldGoFirst()) + "."
		if insufficient.MatchString(reasons) {
			x.fix = "Make room for one more pod, or " + f.letOldGoFirst() + "."
		}
	}
}

func (f *facts) letOldGoFirst() string {
	if f.OnePerNode { // it may not have both
		return "set maxSurge to 0 and maxUnavailable to 1"
	}
	return "set maxUnavailable to 1"
}

// describeRequests returns how to set the first request that failed against the nodes, and names it if an old pod's going would free enough.
func (f *facts) describeRequests(x *finding, spec *corev1.PodSpec, reasons string) (compare func(*finding, []*corev1.Node), held string) {
	for _, m := range slices.Backward(insufficient.FindAllStringSubmatch(reasons, -1)) {
		name := corev1.ResourceName(m[1])
		wanted := request(spec, name)
		x.brief, x.topics, x.fix = fmt.Sprintf("no node has %s %s free", &wanted, name), []string{m[1]}, "Lower the request, or add a node."
		x.add("It requests %s %s.", name, &wanted)
		if old := f.oldTemplate(); old != nil && wanted.Cmp(request(&old.Spec, name)) <= 0 {
			held = "the " + m[1]
		}
		compare = func(x *finding, nodes []*corev1.Node) { compareWithLargest(x, nodes, name, wanted) }
	}
	return compare, held
}

// describeRivalry is for what only one pod on a node can have. It names that if the rollout's own old pods have it.
func (f *facts) describeRivalry(x *finding, pod *model.Pod, reasons string) (held string) {
	spec, claims := &pod.Full.Spec, podspec.ClaimsOf(f.Namespace, &pod.Full.Spec)
	var rival func(namespace string, labels labels.Set, other *corev1.PodSpec) bool
	switch ports := podspec.HostPorts(spec); {
	case strings.Contains(reasons, "free ports"):
		x.brief, x.topics, held = "hostPort "+text.List(ports, 2)+" is taken", []string{"port"}, "that port"
		x.add("It needs hostPort %s.", text.List(ports, 3))
		x.fix = "Use another port, free that one, or add a node."
		rival = func(_ string, _ labels.Set, other *corev1.PodSpec) bool {
			return overlap(ports, podspec.HostPorts(other))
		}
	case strings.Contains(reasons, "anti-affinity"):
		x.topics, held = []string{"affinity", "label"}, "the places that anti-affinity allows"
		rival = func(namespace string, labels labels.Set, other *corev1.PodSpec) bool {
			return namespace == f.Namespace && (podspec.Repels(spec, labels) || podspec.Repels(other, pod.Full.Labels))
		}
	case strings.Contains(reasons, "ReadWriteOncePod"):
		held = "its ReadWriteOncePod volume"
		rival = func(namespace string, _ labels.Set, other *corev1.PodSpec) bool {
			return overlap(claims, podspec.ClaimsOf(namespace, other))
		}
	default:
		return ""
	}
	x.explain = func(x *finding) {
		var names []string
		for _, object := range f.ask(model.Need{Query: model.Query{Source: model.Occupants, Ref: f.ref(model.PodKind, "")}}).Objects {
			if other, ok := object.(*corev1.Pod); ok && rival(other.Namespace, other.Labels, &other.Spec) {
				name := strings.TrimPrefix(other.Namespace+"/"+other.Name, f.Namespace+"/")
				if other.DeletionTimestamp != nil {
					name += " (terminating)"
				}
				names = append(names, name+" on "+other.Spec.NodeName)
			}
		}
		if len(names) > 0 {
			x.add("In its way is pod %s.", text.List(names, 2))
		}
	}
	if old := f.oldTemplate(); old != nil && rival(f.Namespace, old.Labels, &old.Spec) {
		return held
	}
	return ""
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

// describeCompany is for rules about where the other pods must be.
func describeCompany(x *finding, spec *corev1.PodSpec, reasons string) {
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
}

// request is what the scheduler must find: what the pod asks as a whole, or else all that run together, or
// the largest init container.
func request(spec *corev1.PodSpec, name corev1.ResourceName) resource.Quantity {
	if spec.Resources != nil {
		if whole, ok := spec.Resources.Requests[name]; ok {
			return whole
		}
	}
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
