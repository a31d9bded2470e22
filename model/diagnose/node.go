package diagnose

import (
	"fmt"
	"slices"
	"strings"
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
	if f.in.Answers.Answer(model.NeedObjects(ref).Subject).Status == model.Forbidden {
		x.add("%ss are unseen: you may not list them.", ref.Kind)
	}
}

// podsDiscarded finds pods that the kubelet evicts or turns away, and whose replacements fare no better.
func podsDiscarded(f *facts) *finding {
	if f.New == nil {
		return nil
	}
	var discarded []*model.Pod
	for _, pod := range f.New.Pods {
		if pod.Phase == corev1.PodFailed && pod.Full != nil && pod.Full.Status.Reason != "" && !pod.Terminating() {
			discarded = append(discarded, pod)
		}
	}
	if len(discarded) == 0 || f.Kind == model.StatefulSet || f.Kind == model.DaemonSet {
		return f.podsRecreated()
	}
	slices.SortFunc(discarded, func(a, b *model.Pod) int { return endOf(b).Compare(endOf(a)) })
	last, earliest := discarded[0], discarded[len(discarded)-1]
	status, life := last.Full.Status, endOf(last).Sub(last.Created)
	ownLimit := status.Reason == "Evicted" && strings.Contains(status.Message, "exceed") && containsAny(status.Message, "limit")
	recurs := len(discarded) > 1 && !last.Created.Before(endOf(earliest))
	if !ownLimit && !recurs || life > crashMemory || f.age(endOf(last)) > 2*life+kubeletGrace {
		return nil
	}
	x := &finding{
		id: "pods-rejected", brief: "the node rejects its pods: " + status.Reason, since: endOf(earliest), pods: discarded,
		summary: fmt.Sprintf("Node %s turns its pods away (%s): %s", last.Node, status.Reason, quote(strings.TrimPrefix(status.Message, "Pod was rejected: "))),
		fix:     "Change what the node objects to; until then, failed pods pile up.",
	}
	if status.Reason == "Evicted" {
		x.id, x.brief, x.topics, x.external = "pods-evicted", "its pods get evicted", []string{"ephemeral", "volume"}, !ownLimit
		x.summary = fmt.Sprintf("Its pods get evicted from node %s: %s", last.Node, quote(status.Message))
		x.fix = "Raise that limit, or make the pod use less."
		if !ownLimit {
			x.fix = "Relieve the node, or raise the pod's requests."
		}
	}
	x.cite("status of pod/"+last.Name, status.Message)
	return x
}

// podsRecreated is podsDiscarded for the kinds that delete their failed pods, and so leave only events.
func (f *facts) podsRecreated() *finding {
	if f.Kind != model.StatefulSet && f.Kind != model.DaemonSet || f.done() {
		return nil
	}
	var times int32
	since := f.now
	latest := f.newest(f.UID(), func(e *model.Event) bool {
		counts := model.TellsOfFailedPod(e) && !e.Last.Before(f.Began())
		if counts {
			times, since = times+e.Count, model.Earliest(since, model.Latest(e.First, f.Began()))
		}
		return counts
	})
	// The pause before the next try doubles, so it can be as long as all that went before.
	if times < 3 || f.age(latest.Last) > 2*latest.Last.Sub(since)+5*time.Minute || slices.ContainsFunc(f.New.Pods, func(p *model.Pod) bool { return p.Ready && p.Created.After(latest.Last) }) {
		return nil
	}
	x := &finding{
		id: "pods-rejected", brief: "its pods fail and are made again", since: since, fix: "Change what the node objects to.",
		summary: fmt.Sprintf("Its pods fail on their node and are made again, %d times so far", times),
	}
	x.citeEvent(latest)
	reason := latest
	for _, e := range f.AllEvents() {
		if e.Kind == model.PodKind && e.Warning && !e.Last.Before(since) && (reason == latest || e.Last.After(reason.Last)) {
			reason = e
		}
	}
	x.add("%s: %s.", reason.Reason, quote(reason.Message))
	return x
}

func endOf(pod *model.Pod) time.Time {
	end := model.Latest(pod.Created, pod.ReadyChanged)
	for _, c := range pod.Containers {
		if c.State.Terminated != nil {
			end = model.Latest(end, c.State.Terminated.FinishedAt.Time)
		}
	}
	return end
}
