package diagnose

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// podStalled is for what no other rule knows: it gives the stage at which the pod stopped, and the cluster's words.
func podStalled(f *facts, pod *model.Pod) *finding {
	if pod.Ready {
		return nil
	}
	c := pod.Suspect()
	x := &finding{
		id: "pod-stalled", brief: "stalled at " + pod.Status(), container: c, grace: silenceGrace,
		since:   model.Latest(pod.Created, pod.ReadyChanged, pod.Condition(corev1.PodInitialized).LastTransitionTime.Time),
		summary: fmt.Sprintf("The pod gets no further than %s, at %s", pod.Status(), c),
	}
	words := cmp.Or(pod.Full.Status.Message, pod.Condition(corev1.PodReady).Message)
	if e := f.newest(pod.UID, func(e *model.Event) bool {
		return e.Warning && e.Reason != "FailedScheduling" && !e.Last.Before(x.since)
	}); e != nil {
		words, x.grace = e.Reason+": "+e.Message, setupGrace
		x.citeEvent(e)
	}
	if c.State.Waiting != nil && c.State.Waiting.Message != "" {
		words, x.grace = c.State.Waiting.Message, setupGrace
	}
	if f.Visibility.Events == model.Forbidden && x.grace == silenceGrace {
		x.grace = pullGrace // a slow pull shows only in events
	}
	x.quiet = f.age(x.since) < unremarkable
	if words != "" {
		x.add("The cluster says: %s.", quote(words))
	}
	return x
}
