package containers

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
)

// SidecarKeepsJobWaiting finds a sidecar that loops before the Job's own containers have started. The Job counts none of
// that as a try, so it never fails.
func SidecarKeepsJobWaiting(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	sidecar := pod.Container(func(c *model.Container) bool {
		return c.Role == model.Sidecar && c.Failure() != nil && looping(pass, c)
	})
	if sidecar == nil || pod.Phase != corev1.PodPending {
		return nil
	}
	return crashLoop(pass, pod, sidecar)
}

// LastFailedTry tells how the latest of a Job's containers that have failed ended.
func LastFailedTry(pass *diagnose.Pass) (latest *diagnose.Finding) {
	for _, pod := range pass.AllPods {
		c := pod.Container(func(c *model.Container) bool {
			return c.Role != model.Sidecar && c.Failure() != nil && c.Failure().ExitCode != 0
		})
		if c == nil || latest != nil && !c.Failure().FinishedAt.After(latest.Since) {
			continue
		}
		ended := c.Failure().FinishedAt.Time
		latest = readExit(pass, pod, c, ended)
		if exit := c.Failure(); model.ExitOf(exit).NeverStarted() {
			latest = startFailure(c, messages.ReadStartError(exit.Message), ended)
		}
		if keeper := keepsPodRunning(pass, pod); keeper != nil {
			latest.IsLastTry = true
			latest.Add("The injected %s keeps its pod running, so the Job neither fails nor tries again.", keeper)
		}
	}
	return latest
}

// keepsPodRunning returns an injected container, such as a mesh's proxy, that outlives all of the Job's own.
func keepsPodRunning(pass *diagnose.Pass, pod *model.Pod) *model.Container {
	isOwn := func(c *model.Container) bool { return podspec.Container(&pass.Template.Spec, c.Name) != nil }
	hasWorkLeft := func(c *model.Container) bool { return c.Role == model.App && isOwn(c) && c.State.Terminated == nil }
	if pass.Template.Spec.RestartPolicy != corev1.RestartPolicyNever || !pod.Active() || pod.Container(hasWorkLeft) != nil {
		return nil
	}
	return pod.Container(func(c *model.Container) bool { return c.Role == model.App && c.State.Running != nil })
}
