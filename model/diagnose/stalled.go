package diagnose

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

var causePodStalled = declare(Cause{
	ID: "pod-stalled", Stage: Starting, Grace: setupGrace,
	GraceNote: "75s if the cluster has given no warning; 10m if events are unseen",
	Meaning:   "No rule knows why the pod gets no further. Its stage and the cluster's words are given.",
})

// silenceGrace is for a pod about which the cluster has said nothing bad.
const silenceGrace = 75 * time.Second

func podStalled(f *facts, pod *model.Pod) *finding {
	if pod.Ready {
		return nil
	}
	c := pod.Suspect()
	since := model.Latest(pod.Created, pod.ReadyChanged, pod.Condition(corev1.PodInitialized).LastTransitionTime.Time)
	x := causePodStalled.found(since, "stalled at "+pod.Status(),
		fmt.Sprintf("The pod gets no further than %s, at %s", pod.Status(), c))
	x.quiet = f.age(since) < unremarkable
	warning := f.newest(pod.UID, func(e *model.Event) bool {
		return e.Warning && e.Reason != "FailedScheduling" && !e.Last.Before(since)
	})
	x.citeEvent(warning)
	words := cmp.Or(pod.Full.Status.Message, pod.Condition(corev1.PodReady).Message)
	switch {
	case c.State.Waiting != nil && c.State.Waiting.Message != "":
		words = c.State.Waiting.Message
	case warning != nil:
		words = warning.Reason + ": " + warning.Message
	case f.Visibility.Events == model.Forbidden:
		x.grace = pullGrace // a slow pull shows only in events
	default:
		x.grace = silenceGrace
	}
	if words != "" {
		x.add("The cluster says: %s.", quote(words))
	}
	return x.in(c)
}
