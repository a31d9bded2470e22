package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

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
	if len(discarded) == 0 || f.DeletesFailedPods {
		return f.podsRecreated()
	}
	slices.SortFunc(discarded, func(a, b *model.Pod) int { return endOf(b).Compare(endOf(a)) })
	// Failed pods stay around for weeks, so only an unbroken chain of them is one story.
	for i := 1; i < len(discarded); i++ {
		if discarded[i-1].Created.Sub(endOf(discarded[i])) > time.Minute {
			discarded = discarded[:i]
		}
	}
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
	if !f.DeletesFailedPods || f.New == nil || f.done() {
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
	var reason *model.Event
	for _, e := range f.AllEvents() {
		if e.Kind == model.PodKind && containsAny(e.Reason, rejections...) && !e.Last.Before(f.Began()) && (reason == nil || e.Last.After(reason.Last)) {
			reason = e
		}
	}
	// Some versions say the same of a StatefulSet's old pod that merely exits with an error as it is replaced.
	if reason == nil && f.StableNames {
		return nil
	}
	x := &finding{
		id: "pods-rejected", brief: "its pods fail and are made again", since: since, fix: "Change what the node objects to.",
		summary: fmt.Sprintf("Its pods fail on their node and are made again, %d times so far", times),
	}
	x.citeEvent(latest)
	reason = cmp.Or(reason, latest)
	x.add("%s: %s.", reason.Reason, quote(reason.Message))
	return x
}

// rejections are parts of the reasons with which a kubelet evicts a pod or turns it away.
var rejections = []string{"evicted", "outof", "affinity", "nodeports", "admission", "forbidden", "apparmor", "notsupported", "toleration"}

func endOf(pod *model.Pod) time.Time {
	end := model.Latest(pod.Created, pod.ReadyChanged)
	for _, c := range pod.Containers {
		if c.State.Terminated != nil {
			end = model.Latest(end, c.State.Terminated.FinishedAt.Time)
		}
	}
	return end
}
