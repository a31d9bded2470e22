package containers

import (
	"fmt"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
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
		if keeper := keepsPodRunning(pass, pod); c == nil && keeper != nil && latest == nil {
			latest = neverEnds(pod, keeper)
		}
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
			latest.Add("%s keeps its pod running, so the Job neither fails nor tries again.", text.Capital(keeper.String()))
		}
	}
	return latest
}

func neverEnds(pod *model.Pod, keeper *model.Container) *diagnose.Finding {
	var ended time.Time
	for _, c := range pod.Containers {
		if c.State.Terminated != nil {
			ended = model.Latest(ended, c.State.Terminated.FinishedAt.Time)
		}
	}
	x := causeExitsCleanly.Found(ended, keeper.Name+" keeps it running",
		fmt.Sprintf("Its work is done, but %s keeps its pod running, so the Job never completes", keeper))
	x.Fix, x.IsLastTry, x.NeverEnds = "Make "+keeper.Name+" a sidecar, as an init container with restartPolicy: Always.", true, true
	return x
}

var helperName = regexp.MustCompile(`proxy|sidecar|envoy|agent|tunnel`)

// keepsPodRunning returns a container that only serves the others, such as a mesh's proxy, and that has outlived them all.
func keepsPodRunning(pass *diagnose.Pass, pod *model.Pod) *model.Container {
	isOwn := func(c *model.Container) bool {
		return podspec.Container(&pass.Template.Spec, c.Name) != nil && (len(pass.Template.Spec.Containers) == 1 || !helperName.MatchString(c.Name))
	}
	hasWorked := func(c *model.Container) bool { return c.Role == model.App && c.State.Terminated != nil }
	hasWorkLeft := func(c *model.Container) bool { return c.Role == model.App && isOwn(c) && c.State.Terminated == nil }
	mayTryAgain := func(c *model.Container) bool {
		return hasWorked(c) && c.State.Terminated.ExitCode != 0 && pass.Template.Spec.RestartPolicy != corev1.RestartPolicyNever
	}
	if !pod.Active() || pod.Container(hasWorked) == nil || pod.Container(mayTryAgain) != nil || pod.Container(hasWorkLeft) != nil {
		return nil
	}
	return pod.Container(func(c *model.Container) bool { return c.Role == model.App && c.State.Running != nil })
}
