package scheduling

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	roomIsPromised = causeUnschedulable.Variant(upstream.NodeProvisionTimeout, "while a node is added or room is made")
	nodeIsLikely   = causeUnschedulable.Variant(5*time.Minute,
		"while a node joins, or a node autoscaler has not refused")
	// cluster-autoscaler gathers pods that want a GPU for 30s before it acts.
	deviceIsWanted  = causeUnschedulable.Variant(45*time.Second, "for a pod that wants a device")
	oldPodsMakeRoom = causeUnschedulable.NoLimit("while old pods will make room")
)

// A prospect is a reason to expect that a pod which fits nowhere soon will.
type prospect struct {
	// source is where the room would come from. Pods with the same source are told as one.
	source string
	grace  *diagnose.Grace
	// brief is empty if the scheduler's reason says more.
	brief, sentence string
}

const awaitsNewNode = "waiting for a new node"

// prospectOfRoom returns nil if there is none, or none any more.
func prospectOfRoom(pass *diagnose.Pass, pod *model.Pod, u messages.Unschedulable, since time.Time) *prospect {
	waited, word, promise := pass.Age(since), autoscalersWord(pass, pod), latestNodePromise(pass)
	// An autoscaler adds no node for a DaemonSet. It always tells a pod of a refusal, but not always of a node.
	mayGetNode := !pass.OnePerNode && (word == nil || messages.PromisesNode(word.Reason))
	isPromised := word != nil || promise != nil && since.Sub(promise.Last) < roomIsPromised.Length
	switch nominated := pod.Full.Status.NominatedNodeName; {
	case waited < roomIsPromised.Length && mayGetNode && isPromised:
		return &prospect{"promised node", roomIsPromised, awaitsNewNode, "A node is being added for it."}
	case waited < roomIsPromised.Length && nominated != "":
		return &prospect{"node/" + nominated, roomIsPromised, "", "Room is being made on node " + nominated + "."}
	case u.AnotherPodsGoingMayHelp() && (slices.ContainsFunc(pass.AllPods, pass.LeavingOnTime) || oldPodJustLeft(pass)):
		return &prospect{"leaving pod", oldPodsMakeRoom, "", "An old pod that is leaving may make room."}
	case u.AnotherPodsGoingMayHelp() && oldPodWillLeave(pass):
		return &prospect{"old pod", oldPodsMakeRoom, "", "An old pod will make room once a new one is available."}
	case waited < diagnose.WorthAsking || waited >= nodeIsLikely.Length || pass.OnePerNode:
		return nil
	}
	switch node, isJoining := joiningNode(pass, pod, u); {
	case isJoining:
		subject := "A node"
		if node != "" {
			subject = "Node " + node
		}
		return &prospect{"joining/" + node, nodeIsLikely, awaitsNewNode,
			subject + " is not ready yet, and may take it once it is."}
	case mayGetNode && hasNodeAutoscaler(pass):
		return &prospect{"autoscaler", nodeIsLikely, awaitsNewNode,
			"The cluster has a node autoscaler, which has not refused it."}
	case mayGetNode && u.LacksDevice() && waited < deviceIsWanted.Length:
		return &prospect{"device", deviceIsWanted, "",
			"A node autoscaler would wait a little before it adds a node with that."}
	}
	return nil
}

// autoscalersWord is a node autoscaler's latest promise or refusal to a pod, or nil.
func autoscalersWord(pass *diagnose.Pass, pod *model.Pod) *model.Event {
	return pass.NewestEvent(pod.UID, func(e *model.Event) bool {
		return messages.PromisesNode(e.Reason) || messages.RefusesNode(e.Reason, e.Message)
	})
}

// latestNodePromise is an autoscaler's latest word that it is adding a node for any of the rollout's pods, or nil.
var latestNodePromise = diagnose.PerPass(func(pass *diagnose.Pass) *model.Event {
	var promises []*model.Event
	for _, pod := range pass.AllPods {
		promises = append(promises, pass.EventsOf(pod.UID, func(e *model.Event) bool {
			return messages.PromisesNode(e.Reason)
		})...)
	}
	return model.LatestEvent(promises)
})

func quoteAutoscaler(pass *diagnose.Pass, x *diagnose.Finding, pod *model.Pod) {
	word := autoscalersWord(pass, pod)
	switch {
	case word == nil:
	case messages.PromisesNode(word.Reason):
		x.Add("An autoscaler set out to add a node for it %s ago, and none has come.", pass.Ago(word.First))
	default:
		x.Add("The node autoscaler says: %s.", diagnose.Quote(word.Message))
	}
	x.CiteEvent(word)
}

func hasNodeAutoscaler(pass *diagnose.Pass) bool {
	return slices.ContainsFunc([]string{"cluster-autoscaler", "karpenter-leader-election"}, func(name string) bool {
		lease := pass.Lease(name)
		return lease.Known && !lease.Lapsed
	})
}

// joiningNode finds a new node that will take the pod once it is ready. The scheduler also counts the taints of nodes
// that the pod does not select, so its word is enough only if the node that it means is not seen. The name is then
// empty.
func joiningNode(pass *diagnose.Pass, pod *model.Pod, u messages.Unschedulable) (name string, found bool) {
	if !u.UnnamedTaint && !u.StartupTaint {
		return "", false
	}
	all := nodes.All(pass)
	if u.StartupTaint && !slices.ContainsFunc(all, hasStartupTaint) {
		return "", true
	}
	demands, tolerations := nodeaffinity.GetRequiredNodeAffinity(pod.Full), pod.Full.Spec.Tolerations
	joining := lists.Filter(all, func(node *corev1.Node) bool {
		closing := lists.Filter(node.Spec.Taints, func(taint corev1.Taint) bool { return keepsOff(taint, tolerations) })
		isLasting := func(taint corev1.Taint) bool { return !messages.IsStartupTaint(taint.Key) }
		if len(closing) == 0 || slices.ContainsFunc(closing, isLasting) {
			return false
		}
		ready := nodes.ReadyCondition(node)
		matches, _ := demands.Match(node) // a broken selector matches nothing
		return matches && (ready.Type == "" || pass.Age(ready.LastTransitionTime.Time) < nodeIsLikely.Length)
	})
	if len(joining) == 0 {
		return "", false
	}
	return joining[0].Name, true
}

func hasStartupTaint(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return messages.IsStartupTaint(taint.Key)
	})
}

// oldPodWillLeave is true while a new pod that has found a node is on its way to replacing an old one.
func oldPodWillLeave(pass *diagnose.Pass) bool {
	isOnItsWay := func(p *model.Pod) bool { return p.Node != "" && p.Active() && !pass.Available(p) }
	return !pass.OnePerNode && !pass.Paused && pass.OldPods() > 0 && pass.New.Count(isOnItsWay) > 0
}

// oldPodJustLeft covers the moment between an old pod's going and the scheduler's next try. Nothing records the going,
// so it goes by when the pod was told to.
func oldPodJustLeft(pass *diagnose.Pass) bool {
	return pass.RevisionsOwnPods && slices.ContainsFunc(pass.Old, func(old *model.Revision) bool {
		if old.Object == nil || old.Template == nil {
			return false
		}
		scaled, period := model.LastEdit(old.Object).Time, int64(corev1.DefaultTerminationGracePeriodSeconds)
		if own := old.Template.Spec.TerminationGracePeriodSeconds; own != nil {
			period = *own
		}
		longestStay := min(time.Duration(period)*time.Second, diagnose.SoonEnough)
		return old.Object.GetGeneration() > 1 && !scaled.Before(pass.Began()) &&
			pass.Age(scaled) < longestStay+diagnose.Unremarkable
	})
}
