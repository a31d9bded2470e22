package diagnose

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

var causeNodeDown = declare(Cause{
	ID: "node-down", Stage: Controlling, Grace: 30 * time.Second, External: true,
	Properties: Properties{BlamesNode: true},
	Meaning:    "A node does not start, report or remove a pod.",
	Fix:        "Bring the node back, or delete it so that its pods are replaced.",
})

// This one is short, since the control plane has already waited before it gave up on the node.
var nodeStoppedReporting = causeNodeDown.Variant(5*time.Second, "once the node has stopped reporting")

func nodeDown(f *facts, pod *model.Pod) *finding {
	switch {
	case pod.NotTakenOn():
		placed := model.Latest(pod.Created, pod.Condition(corev1.PodScheduled).LastTransitionTime.Time)
		x := f.silentNode(pod.Node, placed,
			fmt.Sprintf("The kubelet on node %s has not taken on the pod that was placed there", pod.Node))
		// Pods on a node that the template names, and that does not exist, are collected and made again.
		if f.Template.Spec.NodeName != "" && f.New.Count(model.Serving) == 0 {
			x.since, x.external, x.topics = f.Began(), false, []string{"nodename"}
		}
		return x
	case pod.CutOff():
		return f.stoppedReporting(pod.Node, pod.ReadyChanged)
	}
	return nil
}

func (f *facts) stoppedReporting(node string, since time.Time) *finding {
	x := f.silentNode(node, since, fmt.Sprintf("Node %s has stopped reporting, so its pods do not count as ready", node))
	x.Allow(nodeStoppedReporting)
	return x
}

func (f *facts) silentNode(node string, since time.Time, summary string) *finding {
	x := causeNodeDown.found(since, "node "+node+" is silent", summary)
	x.quiet, x.culprit.Ref = true, nodeRef(node)
	x.suggest(model.Command{"describe", "node", node})
	x.explain = func(a *account) { f.describeNode(a, node) }
	f.tellOfPin(x, node)
	return x
}

// tellOfPin corrects the advice where the pods' replacements would be sent to the same node.
func (f *facts) tellOfPin(x *finding, node string) {
	if f.OnePerNode || f.Template == nil {
		return
	}
	field, host := podspec.Pin(&f.Template.Spec)
	// A hostname label need not be the node's name, but a new pod can only be on the node that has it.
	hasNewPod := f.New != nil && f.New.Count(func(p *model.Pod) bool { return p.Node == node }) > 0
	if host != "" && (host == node || hasNewPod) {
		x.add("The template's %s pins its pods to that node.", field)
		x.fix = "Bring the node back, or change the " + field + " so that its pods can go elsewhere."
	}
}

func readyCondition(node *corev1.Node) corev1.NodeCondition {
	return first(filter(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady }))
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
		if c := readyCondition(node); c.Type != "" && c.Status != corev1.ConditionTrue {
			a.add("Node %s has been NotReady for %s: %s.", name, f.ago(c.LastTransitionTime.Time), quote(c.Message))
		}
	}
}

func (f *facts) allNodes() []*corev1.Node {
	nodes, _ := lookup[*corev1.Node](f, nodeRef(""))
	return nodes
}

// tolerates reports whether a toleration lets a pod onto a node with a taint.
func tolerates(toleration corev1.Toleration, taint corev1.Taint) bool {
	return toleration.ToleratesTaint(klog.Logger{}, &taint, true)
}
