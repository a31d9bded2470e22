package scheduling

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
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// CauseSurgeDeadlock is found too where an old pod holds a volume that does not mount.
var CauseSurgeDeadlock = diagnose.Declare(diagnose.Cause{
	ID: "surge-deadlock", Stage: diagnose.Placing, Grace: schedulingGrace,
	Meaning: "Old pods hold what new ones need, and `maxUnavailable` is 0, so none of them goes first.",
	Fix:     "Set maxUnavailable to 1, and a DaemonSet's maxSurge to 0. For a volume, use the Recreate strategy.",
})

// noNodeFits adds what the scheduler's message leaves out: the values that the pod asks for, and who has them. It also
// names what the rollout's own old pods hold, if their going would be enough.
func noNodeFits(
	pass *diagnose.Pass, pod *model.Pod, u messages.Unschedulable, since time.Time,
) (x *diagnose.Finding, heldByOld string) {
	spec := &pod.Full.Spec
	x = causeUnschedulable.Found(since, "no node fits: "+u.Words, "No node can take the pod: "+diagnose.Quote(u.Words))
	x.Culprit.Part = u.Pattern
	if u.Claim != nil {
		describeLocalVolumes(pass, x, pod)
	}
	rival := findRivalry(pass, pod, u)
	if u.TooManyPods {
		x.Brief, x.Fix = "the nodes are at their limit of pods", "Add a node, or raise the kubelet's maxPods."
	}
	heldByOld = describeRequests(pass, x, spec, u.Insufficient)
	if old := pass.OldTemplate(); u.NoDeviceFree {
		x.Brief, x.Fix = "no node has the devices that it claims free", "Free a device, or add a node that has one."
		x.Topics = []string{"claim"}
		if old != nil && len(old.Spec.ResourceClaims) > 0 {
			heldByOld = "the devices"
		}
	}
	if rival != nil {
		heldByOld = cmp.Or(describeRivalry(pass, x, rival), heldByOld)
	}
	describePodAffinity(x, spec, u)
	// Nodes that are ruled out for good, such as control plane ones, are in every message; so these come last.
	isFull := len(u.Insufficient) > 0 || u.TooManyPods
	switch {
	case isFull && pass.OnePerNode && podspec.AssignedNode(pod) != "":
		describeFullNode(x, pod, u)
	case u.Claim != nil && len(u.Insufficient) == 0 && rival == nil:
		x.Investigate = func(b *diagnose.Blame) {
			b.External = b.External || slices.ContainsFunc(localVolumes(pass, pod), func(v localVolume) bool {
				return anyOutOfService(v.closed)
			})
		}
	case isFull || rival != nil || u.PodAffinity || u.Spread:
	case u.NodeSelector:
		x.Add("It asks for %s.", podspec.NodeDemands(spec))
		x.Brief, x.Fix = "no node matches "+podspec.NodeDemands(spec), "Correct the selector, or label a node."
		x.Topics, x.MeetsDeadNode = []string{"nodeselector", "affinity"}, u.Unreachable
		x.Investigate = func(b *diagnose.Blame) {
			b.External = b.External || anyOutOfService(closedNodes(selectedNodes(nodes.All(pass), pod.Full), spec.Tolerations))
		}
		x.Explain = withNodes(pass, func(out *diagnose.Text, nodes []*corev1.Node) {
			compareDemands(out, nodes, pod.Full)
		})
	case u.TaintOrCordon:
		x.Topics, x.Fix = []string{"toleration"}, "Free a node of the taint or cordon, or tolerate it."
		x.Investigate = func(b *diagnose.Blame) {
			b.External = b.External || anyOutOfService(closedNodes(nodes.All(pass), spec.Tolerations))
		}
		x.Explain = withNodes(pass, func(out *diagnose.Text, nodes []*corev1.Node) {
			nameClosedNodes(out, closedNodes(nodes, spec.Tolerations))
		})
	}
	// A pod that asks for no more than before would not fit after an undo either, unless the old ones are still there.
	if isFull && rival == nil && pass.OldPods() == 0 && pass.PreviousTemplate() != nil &&
		!asksForMore(pass, u.Insufficient) {
		x.DoubtUndo("Undo will not help: the nodes are full, and the revision before asks for as much.")
	}
	return x, heldByOld
}

// asksForMore compares template with template, since admission adds to the requests of both revisions' pods.
func asksForMore(pass *diagnose.Pass, resources []corev1.ResourceName) bool {
	previous := &pass.PreviousTemplate().Spec
	movedElsewhere := podspec.NodeDemands(&pass.Template.Spec) != podspec.NodeDemands(previous)
	return movedElsewhere || slices.ContainsFunc(resources, func(name corev1.ResourceName) bool {
		wanted := podspec.Request(&pass.Template.Spec, name)
		return wanted.Cmp(podspec.Request(previous, name)) > 0
	})
}

// describeFullNode is for a pod that has only one node to go to, so that the others are beside the point.
func describeFullNode(x *diagnose.Finding, pod *model.Pod, u messages.Unschedulable) {
	node := podspec.AssignedNode(pod)
	x.Brief, x.Summary = "node "+node+" has no room for it", "The pod's own node has no room for it: "+u.Shortages
	x.Culprit.Part = u.Shortages
	x.Fix = "Make room on that node, or give it a priorityClassName that lets it preempt."
	x.Suggest(model.Command{"describe", "node", node})
	x.Explain = nil
}

func withNodes(pass *diagnose.Pass, compare func(*diagnose.Text, []*corev1.Node)) func(*diagnose.Text) {
	return func(out *diagnose.Text) {
		nodes, _ := nodes.ReadOrSayUnseen(pass, out, "")
		compare(out, nodes)
	}
}

func deadlock(pass *diagnose.Pass, unplaced *diagnose.Finding, held string, lacksRoom bool) *diagnose.Finding {
	x := CauseSurgeDeadlock.Found(unplaced.Since, "deadlock: old pods hold "+held, unplaced.Summary)
	x.More, x.Topics = unplaced.More, unplaced.Topics
	x.Add("A deadlock: old pods hold %s, and maxUnavailable 0 lets none of them go first.", held)
	x.Fix = text.Capital(LetOldGoFirst(pass)) + "."
	if lacksRoom {
		x.Fix = "Make room for one more pod, or " + LetOldGoFirst(pass) + "."
	}
	return x
}

// LetOldGoFirst words the change of strategy that lets an old pod go before a new one comes.
func LetOldGoFirst(pass *diagnose.Pass) string {
	if pass.OnePerNode { // it may not have both
		return "set maxSurge to 0 and maxUnavailable to 1"
	}
	return "set maxUnavailable to 1"
}

// describeRequests leads with the first resource that is short. It names one if an old pod's going would free enough.
func describeRequests(
	pass *diagnose.Pass, x *diagnose.Finding, spec *corev1.PodSpec, short []corev1.ResourceName,
) (heldByOld string) {
	for _, name := range slices.Backward(short) {
		wanted := podspec.Request(spec, name)
		x.Brief, x.Fix = fmt.Sprintf("no node has %s %s free", &wanted, name), "Lower the request, or add a node."
		x.Topics = []string{string(name)}
		x.Add("It requests %s %s.", name, &wanted)
		written := podspec.Request(&pass.Template.Spec, name)
		if wanted.Cmp(written) > 0 && !written.IsZero() {
			x.Add("The template has %s, and admission has added the rest.", &written)
		}
		if old := pass.OldTemplate(); old != nil && written.Cmp(podspec.Request(&old.Spec, name)) <= 0 {
			heldByOld = "the " + string(name)
		}
		x.Explain = withNodes(pass, func(out *diagnose.Text, nodes []*corev1.Node) {
			compareWithLargest(out, nodes, name, wanted)
		})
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

func findRivalry(pass *diagnose.Pass, pod *model.Pod, u messages.Unschedulable) *rivalry {
	spec := &pod.Full.Spec
	switch {
	case u.PortsTaken:
		ports := podspec.HostPorts(spec)
		return &rivalry{
			over: "that port", hostPorts: ports, topics: []string{"port"},
			isRival: func(_ string, _ labels.Set, other *corev1.PodSpec) bool {
				return lists.Overlap(ports, podspec.HostPorts(other))
			},
		}
	case u.AntiAffinity:
		return &rivalry{
			over: "the places that anti-affinity allows", topics: []string{"affinity", "label"},
			isRival: func(namespace string, labels labels.Set, other *corev1.PodSpec) bool {
				return namespace == pass.Namespace &&
					(podspec.Repels(spec, labels) || podspec.Repels(other, pod.Full.Labels))
			},
		}
	case u.SinglePodVolume:
		return &rivalry{
			over: "its ReadWriteOncePod volume",
			isRival: func(namespace string, _ labels.Set, other *corev1.PodSpec) bool {
				return lists.Overlap(podspec.ClaimsOf(pass.Namespace, spec), podspec.ClaimsOf(namespace, other))
			},
		}
	}
	return nil
}

// describeRivalry names what the rivalry is over if the rollout's own old pods have it.
func describeRivalry(pass *diagnose.Pass, x *diagnose.Finding, r *rivalry) (heldByOld string) {
	x.Topics = append(x.Topics, r.topics...)
	if len(r.hostPorts) > 0 {
		x.Brief = "hostPort " + text.List(r.hostPorts, 2) + " is taken"
		x.Fix = "Use another port, free that one, or add a node."
		x.Add("It needs hostPort %s.", text.List(r.hostPorts, 3))
	}
	x.Explain = func(out *diagnose.Text) { nameRivals(pass, out, r) }
	if old := pass.OldTemplate(); old != nil && r.isRival(pass.Namespace, old.Labels, &old.Spec) {
		return r.over
	}
	return ""
}

func nameRivals(pass *diagnose.Pass, out *diagnose.Text, r *rivalry) {
	var names []string
	occupants := pass.Ask(model.Need{Query: model.Query{Source: model.Occupants, Ref: pass.Beside(model.PodKind, "")}})
	for _, object := range occupants.Objects {
		other, ok := object.(*corev1.Pod)
		if !ok || !r.isRival(other.Namespace, other.Labels, &other.Spec) {
			continue
		}
		name := strings.TrimPrefix(other.Namespace+"/"+other.Name, pass.Namespace+"/")
		if other.DeletionTimestamp != nil {
			name += " (terminating)"
		}
		names = append(names, name+" on "+other.Spec.NodeName)
	}
	if len(names) > 0 {
		out.Add("In its way is pod %s.", text.List(names, 2))
	}
}

// describePodAffinity gives the pod's rules about where it must be among other pods.
func describePodAffinity(x *diagnose.Finding, spec *corev1.PodSpec, u messages.Unschedulable) {
	if u.PodAffinity && spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		for _, term := range spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			x.Add("It must share a %s with a pod labelled %s.", term.TopologyKey,
				metav1.FormatLabelSelector(term.LabelSelector))
		}
		x.Topics = []string{"affinity"}
	}
	if u.Spread {
		for _, c := range spec.TopologySpreadConstraints {
			x.Add("It must spread over %s with maxSkew %d.", c.TopologyKey, c.MaxSkew)
		}
		x.Topics = []string{"topology"}
	}
}
