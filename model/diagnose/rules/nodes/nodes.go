// Package nodes finds pods whose node is down, and reads Nodes for the other rules.
package nodes

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
)

// CauseDown is found too where a node does not remove a pod that is leaving.
var CauseDown = diagnose.Declare(diagnose.Cause{
	ID: "node-down", Stage: diagnose.Controlling, Grace: 30 * time.Second, External: true,
	Properties: diagnose.Properties{BlamesNode: true},
	Meaning:    "A node does not start, report or remove a pod.",
	Fix:        "Bring the node back, or delete it so that its pods are replaced.",
})

// This one is short, since the control plane has already waited before it gave up on the node.
var nodeStoppedReporting = CauseDown.Variant(5*time.Second, "once the node has stopped reporting")

// Down finds a pod whose node has not taken it on, or has stopped reporting.
func Down(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	switch {
	case pod.NotTakenOn():
		placed := model.Latest(pod.Created, pod.Condition(corev1.PodScheduled).LastTransitionTime.Time)
		x := silentNode(pass, pod.Node, placed,
			fmt.Sprintf("The kubelet on node %s has not taken on the pod that was placed there", pod.Node))
		// Pods on a node that the template names, and that does not exist, are collected and made again.
		if pass.Template.Spec.NodeName != "" && pass.New.Count(model.Serving) == 0 {
			x.Since, x.External, x.Topics = pass.Began(), false, []string{"nodename"}
		}
		return x
	case pod.CutOff():
		return stoppedReporting(pass, pod.Node, pod.ReadyChanged)
	}
	return nil
}

func stoppedReporting(pass *diagnose.Pass, node string, since time.Time) *diagnose.Finding {
	x := silentNode(pass, node, since, fmt.Sprintf(
		"Node %s has stopped reporting, so its pods do not count as ready", node))
	x.Allow(nodeStoppedReporting)
	return x
}

// Awaited blames a node that has stopped reporting, for pods that can go nowhere else.
func Awaited(pass *diagnose.Pass, node *corev1.Node, pods []*model.Pod) *diagnose.Finding {
	x := silentNode(pass, node.Name, ReadyCondition(node).LastTransitionTime.Time,
		fmt.Sprintf("Node %s has stopped reporting, and its pods may run on no other", node.Name))
	x.Effect, x.Pods, x.FromSample = diagnose.Blocks, pods, true
	return x
}

func silentNode(pass *diagnose.Pass, node string, since time.Time, summary string) *diagnose.Finding {
	x := CauseDown.Found(since, "node "+node+" is silent", summary)
	x.Quiet, x.Culprit.Ref = true, Ref(node)
	x.Suggest(model.Command{"describe", "node", node})
	x.Explain = func(out *diagnose.Text) { Describe(pass, out, node) }
	tellOfPin(pass, x, node)
	return x
}

// tellOfPin corrects the advice where the pods' replacements would be sent to the same node.
func tellOfPin(pass *diagnose.Pass, x *diagnose.Finding, node string) {
	if pass.OnePerNode || pass.Template == nil {
		return
	}
	field, host := podspec.Pin(&pass.Template.Spec)
	// A hostname label need not be the node's name, but a new pod can only be on the node that has it.
	hasNewPod := pass.New != nil && pass.New.Count(func(p *model.Pod) bool { return p.Node == node }) > 0
	if host != "" && (host == node || hasNewPod) {
		x.Add("The template's %s pins its pods to that node.", field)
		x.Fix = "Bring the node back, or change the " + field + " so that its pods can go elsewhere."
	}
}

// ReadyCondition is a node's Ready condition. It is empty if the node has none yet.
func ReadyCondition(node *corev1.Node) corev1.NodeCondition {
	return lists.First(lists.Filter(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady
	}))
}

// Ref names a node. With no name, it stands for all of them.
func Ref(name string) model.Ref { return model.Ref{Kind: model.Node, Name: name} }

// ReadOrSayUnseen returns one node, or with no name all of them. If they may not be read, it adds that to a text.
func ReadOrSayUnseen(pass *diagnose.Pass, out *diagnose.Text, name string) (nodes []*corev1.Node, known bool) {
	if pass.IsForbidden(Ref(name)) {
		out.Add("Nodes are unseen: you may not list them.")
	}
	return diagnose.Lookup[*corev1.Node](pass, Ref(name))
}

// Describe adds what is wrong with a node.
func Describe(pass *diagnose.Pass, out *diagnose.Text, name string) {
	nodes, known := ReadOrSayUnseen(pass, out, name)
	if known && len(nodes) == 0 {
		out.Add("Node %s does not exist.", name)
	}
	for _, node := range nodes {
		if c := ReadyCondition(node); c.Type != "" && c.Status != corev1.ConditionTrue {
			out.Add("Node %s has been NotReady for %s: %s.", name, pass.Ago(c.LastTransitionTime.Time),
				diagnose.Quote(c.Message))
		}
	}
}

// All returns the cluster's nodes, or none if they are unseen.
func All(pass *diagnose.Pass) []*corev1.Node {
	nodes, _ := diagnose.Lookup[*corev1.Node](pass, Ref(""))
	return nodes
}

// Tolerates reports whether a toleration lets a pod onto a node with a taint.
func Tolerates(toleration corev1.Toleration, taint corev1.Taint) bool {
	return toleration.ToleratesTaint(klog.Logger{}, &taint, true)
}
