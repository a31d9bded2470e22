package diagnose

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

const kubeletGrace = 30 * time.Second

func nodeDown(f *facts, pod *model.Pod) *finding {
	x := &finding{id: "node-down", brief: "node " + pod.Node + " is silent", external: true, grace: kubeletGrace, quiet: true}
	switch ready := pod.Condition(corev1.PodReady); {
	case pod.Node == "":
		return nil
	case pod.Full.Status.StartTime == nil:
		x.since = model.Latest(pod.Created, pod.Condition(corev1.PodScheduled).LastTransitionTime.Time)
		x.summary = fmt.Sprintf("The kubelet on node %s has not taken on the pod that was placed there", pod.Node)
		if f.Template.Spec.NodeName != "" && f.New.Count(model.Serving) == 0 { // the template's own choice, whose pods are collected and made again
			x.since, x.external, x.topics = f.Began(), false, []string{"nodename"}
		}
	// The node controller clears Ready and nothing else, which no living kubelet would leave so.
	case !pod.Ready && pod.Condition(corev1.ContainersReady).Status == corev1.ConditionTrue && ready.Reason != "ReadinessGatesNotReady":
		x.since, x.grace = ready.LastTransitionTime.Time, 5*time.Second
		x.summary = fmt.Sprintf("Node %s has stopped reporting, so its pods no longer count as ready", pod.Node)
	default:
		return nil
	}
	x.fix, x.commands = "Bring the node back, or delete it so that its pods are replaced.", []model.Command{{"describe", "node", pod.Node}}
	x.explain = func(x *finding) { f.describeNode(x, pod.Node) }
	return x
}

// describeNode adds what is wrong with a node.
func (f *facts) describeNode(x *finding, name string) {
	nodes, known := lookup[*corev1.Node](f, model.Ref{Kind: model.Node, Name: name})
	if known && len(nodes) == 0 {
		x.add("Node %s does not exist.", name)
		return
	}
	f.noteUnseen(x, model.Ref{Kind: model.Node, Name: name})
	for _, node := range nodes {
		for _, c := range node.Status.Conditions {
			if c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue {
				x.add("Node %s has been NotReady for %s: %s.", name, text.Age(f.age(c.LastTransitionTime.Time)), quote(c.Message))
			}
		}
	}
}

func (f *facts) noteUnseen(x *finding, ref model.Ref) {
	if f.in.Answers.Answer(model.NeedObjects(ref).Query).Status == model.Forbidden {
		x.add("%ss are unseen: you may not list them.", ref.Kind)
	}
}
