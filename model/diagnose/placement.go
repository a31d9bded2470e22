package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var causeSurgeDeadlock = declare(Cause{
	ID: "surge-deadlock", Stage: Placing, Grace: schedulingGrace,
	Meaning: "Old pods hold what new ones need, and `maxUnavailable` is 0, so none of them goes first.",
	Fix:     "Set maxUnavailable to 1, and a DaemonSet's maxSurge to 0. For a volume, use the Recreate strategy.",
})

// noNodeFits adds what the scheduler's message leaves out: the values that the pod asks for, and who has them. It also
// names what the rollout's own old pods hold, if their going would be enough.
func (f *facts) noNodeFits(pod *model.Pod, u messages.Unschedulable, since time.Time) (x *finding, heldByOld string) {
	spec := &pod.Full.Spec
	x = causeUnschedulable.found(since, "no node fits: "+u.Words, "No node can take the pod: "+quote(u.Words))
	x.culprit.part = u.Pattern
	if u.Claim != nil {
		f.describeLocalVolumes(x, pod)
	}
	rival := f.rivalry(pod, u)
	if u.TooManyPods {
		x.brief, x.fix = "the nodes are at their limit of pods", "Add a node, or raise the kubelet's maxPods."
	}
	heldByOld = f.describeRequests(x, spec, u.Insufficient)
	if rival != nil {
		heldByOld = cmp.Or(f.describeRivalry(x, rival), heldByOld)
	}
	describePodAffinity(x, spec, u)
	// Nodes that are ruled out for good, such as control plane ones, are in every message; so these come last.
	isFull := len(u.Insufficient) > 0 || u.TooManyPods
	switch {
	case isFull && f.OnePerNode && podspec.AssignedNode(pod) != "":
		f.describeFullNode(x, pod, u)
	case u.Claim != nil && len(u.Insufficient) == 0 && rival == nil:
		x.investigate = func(b *blame) {
			b.external = b.external || slices.ContainsFunc(f.localVolumes(pod), func(v localVolume) bool { return anyOutOfService(v.closed) })
		}
	case isFull || rival != nil || u.PodAffinity || u.Spread:
	case u.NodeSelector:
		x.add("It asks for %s.", podspec.NodeDemands(spec))
		x.brief, x.fix = "no node matches "+podspec.NodeDemands(spec), "Correct the selector, or label a node."
		x.topics = []string{"nodeselector", "affinity"}
		x.investigate = func(b *blame) {
			b.external = b.external || anyOutOfService(closedNodes(selectedNodes(f.allNodes(), pod.Full), spec.Tolerations))
		}
		x.explain = f.withNodes(func(a *account, nodes []*corev1.Node) { compareDemands(a, nodes, pod.Full) })
	case u.TaintOrCordon:
		x.topics, x.fix = []string{"toleration"}, "Free a node of the taint or cordon, or tolerate it."
		x.investigate = func(b *blame) {
			b.external = b.external || anyOutOfService(closedNodes(f.allNodes(), spec.Tolerations))
		}
		x.explain = f.withNodes(func(a *account, nodes []*corev1.Node) { nameClosedNodes(a, closedNodes(nodes, spec.Tolerations)) })
	}
	// A pod that asks for no more than before would not fit after an undo either, unless the old ones are still there.
	if isFull && rival == nil && f.oldPods() == 0 && f.previousTemplate() != nil && !f.asksForMore(spec, u.Insufficient) {
		x.DoubtUndo("Undo will not help: the nodes are full, and the revision before asks for as much.")
	}
	return x, heldByOld
}

func (f *facts) asksForMore(spec *corev1.PodSpec, resources []corev1.ResourceName) bool {
	previous := &f.previousTemplate().Spec
	movedElsewhere := podspec.NodeDemands(&f.Template.Spec) != podspec.NodeDemands(previous)
	return movedElsewhere || slices.ContainsFunc(resources, func(name corev1.ResourceName) bool {
		wanted := podspec.Request(spec, name)
		return wanted.Cmp(podspec.Request(previous, name)) > 0
	})
}

// describeFullNode is for a pod that has only one node to go to, so that the others are beside the point.
func (f *facts) describeFullNode(x *finding, pod *model.Pod, u messages.Unschedulable) {
	node := podspec.AssignedNode(pod)
	x.brief, x.summary = "node "+node+" has no room for it", "The pod's own node has no room for it: "+u.Shortages
	x.culprit.part = u.Shortages
	x.fix = "Make room on that node, or give it a priorityClassName that lets it preempt."
	x.suggest(model.Command{"describe", "node", node})
	x.explain = nil
}

func (f *facts) withNodes(compare func(*account, []*corev1.Node)) func(*account) {
	return func(a *account) {
		nodes, _ := f.nodes(a, "")
		compare(a, nodes)
	}
}

func (f *facts) deadlock(unplaced *finding, held string, lacksRoom bool) *finding {
	x := causeSurgeDeadlock.found(unplaced.since, "deadlock: old pods hold "+held, unplaced.summary)
	x.more, x.topics = unplaced.more, unplaced.topics
	x.add("A deadlock: old pods hold %s, and maxUnavailable 0 lets none of them go first.", held)
	x.fix = text.Capital(f.letOldGoFirst()) + "."
	if lacksRoom {
		x.fix = "Make room for one more pod, or " + f.letOldGoFirst() + "."
	}
	return x
}

func (f *facts) letOldGoFirst() string {
	if f.OnePerNode { // it may not have both
		return "set maxSurge to 0 and maxUnavailable to 1"
	}
	return "set maxUnavailable to 1"
}

// describeRequests leads with the first resource that is short. It names one if an old pod's going would free enough.
func (f *facts) describeRequests(x *finding, spec *corev1.PodSpec, short []corev1.ResourceName) (heldByOld string) {
	for _, name := range slices.Backward(short) {
		wanted := podspec.Request(spec, name)
		x.brief, x.fix = fmt.Sprintf("no node has %s %s free", &wanted, name), "Lower the request, or add a node."
		x.topics = []string{string(name)}
		x.add("It requests %s %s.", name, &wanted)
		if old := f.oldTemplate(); old != nil && wanted.Cmp(podspec.Request(&old.Spec, name)) <= 0 {
			heldByOld = "the " + string(name)
		}
		x.explain = f.withNodes(func(a *account, nodes []*corev1.Node) { compareWithLargest(a, nodes, name, wanted) })
	}
	return heldByOld
}

// A rivalry is over something that only one pod on a node can have.
type rivalry struct {
	over string
	// hostPorts is empty unless it is over those.
	hostPorts []string
	topics    []string
	isRival   func(namespace string, labels labels.Set, other *corev1.PodSpec) bool
}

func (f *facts) rivalry(pod *model.Pod, u messages.Unschedulable) *rivalry {
	spec := &pod.Full.Spec
	switch {
	case u.PortsTaken:
		ports := podspec.HostPorts(spec)
		return &rivalry{
			over: "that port", hostPorts: ports, topics: []string{"port"},
			isRival: func(_ string, _ labels.Set, other *corev1.PodSpec) bool {
				return overlap(ports, podspec.HostPorts(other))
			},
		}
	case u.AntiAffinity:
		return &rivalry{
			over: "the places that anti-affinity allows", topics: []string{"affinity", "label"},
			isRival: func(namespace string, labels labels.Set, other *corev1.PodSpec) bool {
				return namespace == f.Namespace && (podspec.Repels(spec, labels) || podspec.Repels(other, pod.Full.Labels))
			},
		}
	case u.SinglePodVolume:
		return &rivalry{
			over: "its ReadWriteOncePod volume",
			isRival: func(namespace string, _ labels.Set, other *corev1.PodSpec) bool {
				return overlap(podspec.ClaimsOf(f.Namespace, spec), podspec.ClaimsOf(namespace, other))
			},
		}
	}
	return nil
}

// describeRivalry names what the rivalry is over if the rollout's own old pods have it.
func (f *facts) describeRivalry(x *finding, r *rivalry) (heldByOld string) {
	x.topics = append(x.topics, r.topics...)
	if len(r.hostPorts) > 0 {
		x.brief, x.fix = "hostPort "+text.List(r.hostPorts, 2)+" is taken", "Use another port, free that one, or add a node."
		x.add("It needs hostPort %s.", text.List(r.hostPorts, 3))
	}
	x.explain = func(a *account) { f.nameRivals(a, r) }
	if old := f.oldTemplate(); old != nil && r.isRival(f.Namespace, old.Labels, &old.Spec) {
		return r.over
	}
	return ""
}

func (f *facts) nameRivals(a *account, r *rivalry) {
	var names []string
	occupants := f.ask(model.Need{Query: model.Query{Source: model.Occupants, Ref: f.ref(model.PodKind, "")}})
	for _, object := range occupants.Objects {
		other, ok := object.(*corev1.Pod)
		if !ok || !r.isRival(other.Namespace, other.Labels, &other.Spec) {
			continue
		}
		name := strings.TrimPrefix(other.Namespace+"/"+other.Name, f.Namespace+"/")
		if other.DeletionTimestamp != nil {
			name += " (terminating)"
		}
		names = append(names, name+" on "+other.Spec.NodeName)
	}
	if len(names) > 0 {
		a.add("In its way is pod %s.", text.List(names, 2))
	}
}

// describePodAffinity gives the pod's rules about where it must be among other pods.
func describePodAffinity(x *finding, spec *corev1.PodSpec, u messages.Unschedulable) {
	if u.PodAffinity && spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		for _, term := range spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			x.add("It must share a %s with a pod labelled %s.", term.TopologyKey, metav1.FormatLabelSelector(term.LabelSelector))
		}
		x.topics = []string{"affinity"}
	}
	if u.Spread {
		for _, c := range spec.TopologySpreadConstraints {
			x.add("It must spread over %s with maxSkew %d.", c.TopologyKey, c.MaxSkew)
		}
		x.topics = []string{"topology"}
	}
}
