package setup

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
)

var causePodStalled = diagnose.Declare(diagnose.Cause{
	ID: "pod-stalled", Stage: diagnose.Starting, Grace: RetryGrace, GraceFrom: "its last step",
	Meaning: "No rule knows why the pod gets no further. Its stage and the cluster's words are given.",
})

var (
	noWarning           = causePodStalled.Variant(75*time.Second, "if the cluster has given no warning")
	diskMayBeSlow       = causePodStalled.Variant(slowDiskGrace, "with no warning and a claim")
	stallIsSilent       = causePodStalled.Unproven("with no warning")
	mayBePulling        = causePodStalled.Variant(PullGrace, "if events are unseen")
	ownershipIsBeingSet = causePodStalled.Variant(10*time.Minute, "while a volume's ownership is being set")
)

// Stalled finds a pod that is not ready, whatever the reason. So it comes after the rules that know one.
func Stalled(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	if pod.Ready {
		return nil
	}
	if e := LastEvent(pass, pod, messages.SettingOwnership); e != nil {
		return settingOwnership(pod, e)
	}
	c, since := pod.Suspect(), lastStep(pass, pod)
	x := causePodStalled.Found(since, "stalled at "+pod.Status(),
		fmt.Sprintf("The pod gets no further than %s, at %s", pod.Status(), c))
	x.Quiet = pass.Age(since) < diagnose.Unremarkable
	warning := pass.NewestEvent(pod.UID, func(e *model.Event) bool {
		return e.Warning && !messages.IsAside(e.Reason) && !e.Last.Before(since) && !hasAttachedSince(pass, pod, e)
	})
	x.CiteEvent(warning)
	words := cmp.Or(pod.Full.Status.Message, pod.Condition(corev1.PodReady).Message)
	switch {
	case c.State.Waiting != nil && c.State.Waiting.Message != "":
		words = c.State.Waiting.Message
	case warning != nil:
		words = warning.Reason + ": " + warning.Message
	case !pass.Visibility.Events.Seen():
		x.Allow(mayBePulling) // a slow pull shows only in events
		pass.UnlessEventsAreComing(x)
	// Nothing is said while a disk attaches or is checked.
	case c.BeingSetUp() && len(podspec.ClaimsOfPod(pod.Full)) > 0:
		x.Allow(diskMayBeSlow)
		x.Allow(stallIsSilent)
	default:
		x.Allow(noWarning)
		x.Allow(stallIsSilent)
	}
	if words != "" {
		x.Add("The cluster says: %s.", diagnose.Quote(words))
	}
	return x.In(c)
}

// lastStep is when a pod last got any further. Of a step that is repeated, only the first time counts.
func lastStep(pass *diagnose.Pass, pod *model.Pod) time.Time {
	last := model.Latest(pod.Created, pod.UnreadySince())
	for _, kind := range []corev1.PodConditionType{corev1.PodInitialized, corev1.PodReadyToStartContainers} {
		last = model.Latest(last, pod.Condition(kind).LastTransitionTime.Time)
	}
	for _, e := range pass.EventsOf(pod.UID, diagnose.Because(
		"SuccessfulAttachVolume", "Pulled", "Created", "Started")) {
		last = model.Latest(last, e.First)
	}
	return last
}

func settingOwnership(pod *model.Pod, progress *model.Event) *diagnose.Finding {
	x := causePodStalled.Found(progress.Last, "setting its volume's ownership",
		fmt.Sprintf("Node %s is setting the ownership of every file in the pod's volume, for its fsGroup", pod.Node))
	x.Allow(ownershipIsBeingSet)
	x.Topics = []string{"fsgroup", "volume"}
	x.Add("With fsGroupChangePolicy OnRootMismatch, it would do that only once.")
	x.CiteEvent(progress)
	return x
}
