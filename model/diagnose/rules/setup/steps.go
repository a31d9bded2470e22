// Package setup finds pods that the kubelet cannot set up: missing config, volumes that do not mount, and stalls.
package setup

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
)

const (
	// RetryGrace is for a step of the kubelet's that it tries again by itself.
	RetryGrace = 30 * time.Second
	// PullGrace is for the download of an image.
	PullGrace = 10 * time.Minute
)

// setupSteps are the reasons of the events of a pod that is being set up.
var setupSteps = []string{
	"FailedAttachVolume", "FailedMount", "FailedMapVolume", "FailedCreatePodSandBox", "NetworkNotReady",
	messages.SettingOwnership, "AddedInterface", "Pulling", "Pulled", "Created", "Started",
}

// LastEvent returns the latest step of a pod that is still being set up, if it has one of the reasons. A later
// step shows that an earlier one has succeeded since.
func LastEvent(pass *diagnose.Pass, pod *model.Pod, reasons ...string) *model.Event {
	if !pod.Suspect().BeingSetUp() {
		return nil
	}
	latest := pass.NewestEvent(pod.UID, func(e *model.Event) bool {
		return slices.Contains(setupSteps, e.Reason) && !hasAttachedSince(pass, pod, e)
	})
	if latest == nil || !slices.Contains(reasons, latest.Reason) {
		return nil
	}
	return latest
}

// StartableAt is when the kubelet could first try a container: the pod had a node, and its init containers were done.
// In a pod that has been ready, it is when that ended.
func StartableAt(pod *model.Pod, c *model.Container) time.Time {
	at := pod.Created
	if started := pod.Full.Status.StartTime; started != nil {
		at = model.Latest(at, started.Time)
	}
	initialized := pod.Condition(corev1.PodInitialized)
	if c.Role == model.App && initialized.Status == corev1.ConditionTrue {
		at = model.Latest(at, initialized.LastTransitionTime.Time)
	}
	if !pod.Ready && pod.WasReady() {
		at = model.Latest(at, pod.UnreadySince())
	}
	return at
}
