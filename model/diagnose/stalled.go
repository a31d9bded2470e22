package diagnose

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
)

var causePodStalled = declare(Cause{
	ID: "pod-stalled", Stage: Starting, Grace: setupGrace, GraceFrom: "its last step",
	Meaning: "No rule knows why the pod gets no further. Its stage and the cluster's words are given.",
})

var (
	noWarning           = causePodStalled.Variant(75*time.Second, "if the cluster has given no warning")
	diskMayBeSlow       = causePodStalled.Variant(slowDiskGrace, "with no warning and a claim")
	mayBePulling        = causePodStalled.Variant(pullGrace, "if events are unseen")
	ownershipIsBeingSet = causePodStalled.Variant(10*time.Minute, "while a volume's ownership is being set")
)

func podStalled(f *facts, pod *model.Pod) *finding {
	if pod.Ready {
		return nil
	}
	if e := f.lastSetupEvent(pod, messages.SettingOwnership); e != nil {
		return f.settingOwnership(pod, e)
	}
	c, since := pod.Suspect(), f.lastStep(pod)
	x := causePodStalled.found(since, "stalled at "+pod.Status(),
		fmt.Sprintf("The pod gets no further than %s, at %s", pod.Status(), c))
	x.quiet = f.age(since) < unremarkable
	warning := f.newest(pod.UID, func(e *model.Event) bool {
		return e.Warning && !messages.IsAside(e.Reason) && !e.Last.Before(since) && !f.hasAttachedSince(pod, e)
	})
	x.citeEvent(warning)
	words := cmp.Or(pod.Full.Status.Message, pod.Condition(corev1.PodReady).Message)
	switch {
	case c.State.Waiting != nil && c.State.Waiting.Message != "":
		words = c.State.Waiting.Message
	case warning != nil:
		words = warning.Reason + ": " + warning.Message
	case !f.Visibility.Events.Seen():
		x.Allow(mayBePulling) // a slow pull shows only in events
		f.unlessEventsAreComing(x)
	case c.BeingSetUp() && len(podspec.ClaimsOfPod(pod.Full)) > 0: // nothing is said while a disk attaches or is checked
		x.Allow(diskMayBeSlow)
	default:
		x.Allow(noWarning)
	}
	if words != "" {
		x.add("The cluster says: %s.", quote(words))
	}
	return x.in(c)
}

// lastStep is when a pod last got any further. Of a step that is repeated, only the first time counts.
func (f *facts) lastStep(pod *model.Pod) time.Time {
	last := model.Latest(pod.Created, pod.UnreadySince())
	for _, kind := range []corev1.PodConditionType{corev1.PodInitialized, corev1.PodReadyToStartContainers} {
		last = model.Latest(last, pod.Condition(kind).LastTransitionTime.Time)
	}
	for _, e := range f.events(pod.UID, because("SuccessfulAttachVolume", "Pulled", "Created", "Started")) {
		last = model.Latest(last, e.First)
	}
	return last
}

func (f *facts) settingOwnership(pod *model.Pod, progress *model.Event) *finding {
	x := causePodStalled.found(progress.Last, "setting its volume's ownership",
		fmt.Sprintf("Node %s is setting the ownership of every file in the pod's volume, for its fsGroup", pod.Node))
	x.Allow(ownershipIsBeingSet)
	x.topics = []string{"fsgroup", "volume"}
	x.add("With fsGroupChangePolicy OnRootMismatch, it would do that only once.")
	x.citeEvent(progress)
	return x
}
