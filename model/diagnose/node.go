package diagnose

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

const kubeletGrace = 30 * time.Second

var causeNodeDown = declare(Cause{
	ID: "node-down", Stage: Controlling, Grace: kubeletGrace, External: true,
	GraceNote: "5s once the node has stopped reporting; 20s past a leaving pod's grace period",
	Meaning:   "A node does not start, report or remove a pod.",
	Fix:       "Bring the node back, or delete it so that its pods are replaced.",
})

func nodeDown(f *facts, pod *model.Pod) *finding {
	brief, ready := "node "+pod.Node+" is silent", pod.Condition(corev1.PodReady)
	// The node controller clears Ready and nothing else, which no living kubelet would leave so.
	wasMarkedNotReady := !pod.Ready && pod.Condition(corev1.ContainersReady).Status == corev1.ConditionTrue &&
		ready.Reason != "ReadinessGatesNotReady"
	var x *finding
	switch {
	case pod.Node == "":
		return nil
	case pod.Full.Status.StartTime == nil:
		placed := model.Latest(pod.Created, pod.Condition(corev1.PodScheduled).LastTransitionTime.Time)
		x = causeNodeDown.found(placed, brief,
			fmt.Sprintf("The kubelet on node %s has not taken on the pod that was placed there", pod.Node))
		// Pods on a node that the template names, and that does not exist, are collected and made again.
		if f.Template.Spec.NodeName != "" && f.New.Count(model.Serving) == 0 {
			x.since, x.external, x.topics = f.Began(), false, []string{"nodename"}
		}
	case wasMarkedNotReady:
		x = causeNodeDown.found(ready.LastTransitionTime.Time, brief,
			fmt.Sprintf("Node %s has stopped reporting, so its pods no longer count as ready", pod.Node))
		x.grace = 5 * time.Second
	default:
		return nil
	}
	x.quiet, x.culprit.Ref = true, nodeRef(pod.Node)
	x.suggest(model.Command{"describe", "node", pod.Node})
	x.explain = func(a *account) { f.describeNode(a, pod.Node) }
	return x
}

func nodeRef(name string) model.Ref { return model.Ref{Kind: model.Node, Name: name} }

// nodes returns one node, or with no name all of them. It says so if they may not be read.
func (f *facts) nodes(a *account, name string) (nodes []*corev1.Node, known bool) {
	if f.isForbidden(nodeRef(name)) {
		a.add("Nodes are unseen: you may not list them.")
	}
	return lookup[*corev1.Node](f, nodeRef(name))
}

// describeNode adds what is wrong with a node.
func (f *facts) describeNode(a *account, name string) {
	nodes, known := f.nodes(a, name)
	if known && len(nodes) == 0 {
		a.add("Node %s does not exist.", name)
	}
	for _, node := range nodes {
		for _, c := range node.Status.Conditions {
			if c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue {
				a.add("Node %s has been NotReady for %s: %s.", name, f.ago(c.LastTransitionTime.Time), quote(c.Message))
			}
		}
	}
}
