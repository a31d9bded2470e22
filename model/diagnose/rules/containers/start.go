package containers

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/diagnose/rules/setup"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

// busyNodeGrace lets a node catch up: its runtime with a backlog, or its network plugin with a need for addresses.
const busyNodeGrace = 2 * time.Minute

var startTopics = []string{"command", "security", "mount"}

var (
	causeStartFailed = diagnose.Declare(diagnose.Cause{
		ID: "start-failed", Stage: diagnose.Starting, Grace: setup.RetryGrace, Topics: startTopics,
		Meaning: "A container cannot be created or started for another reason, which is quoted.",
	})
	causeCommandInvalid = diagnose.Declare(diagnose.Cause{
		ID: "command-invalid", Stage: diagnose.Starting, Topics: startTopics,
		Meaning: "The command is not in the image, or is not executable.",
		Fix:     "Correct the command, or the image.",
	})
	causeRunsAsRoot = diagnose.Declare(diagnose.Cause{
		ID: "runs-as-root", Stage: diagnose.Starting, Topics: startTopics,
		Meaning: "`runAsNonRoot` forbids the image's user.",
		Fix:     "Set a numeric runAsUser other than 0.",
	})
	causeSandboxFailed = diagnose.Declare(diagnose.Cause{
		ID: "sandbox-failed", Stage: diagnose.Starting, Grace: setup.RetryGrace,
		Topics:  []string{"runtime", "security", "annotation"},
		Meaning: "The node's runtime or network plugin cannot set the pod up.",
		Fix:     "Check the node's runtime and network plugin.",
	})
)

var (
	specIsRefused    = causeStartFailed.Variant(0, "if the kubelet finds fault with the spec")
	runtimeIsSlow    = causeStartFailed.Variant(busyNodeGrace, "for a runtime that is slow")
	nodeIsBusy       = causeSandboxFailed.Variant(busyNodeGrace, "for the network, or a runtime that is slow")
	limitMayBeEnough = causeOutOfMemory.Variant(setup.RetryGrace,
		"if it cannot start within a limit of "+text.Bytes(leastMemory)+" or more")
)

// startError returns why a container could not be created or started, if it could not.
func startError(c *model.Container) (message string, failed bool) {
	exit := c.Failure()
	switch {
	case slices.Contains([]string{"CreateContainerConfigError", "CreateContainerError", "RunContainerError"},
		c.Waiting()):
		return c.State.Waiting.Message, true
	case exit != nil && model.ExitOf(exit).NeverStarted():
		return exit.Message, c.State.Running == nil && !c.Done()
	}
	return "", false
}

// CannotStart finds a container that the runtime cannot create or start.
func CannotStart(_ *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if message, failed := startError(c); failed {
			failure := messages.ReadStartError(message)
			x := startFailure(c, failure, setup.StartableAt(pod, c))
			if isSpecsFault := failure.Command != nil ||
				failure.RunsAsRoot; !isSpecsFault && isLimitTooLow(c, failure) && pod.WasReady() {
				x = cannotRestart(pod, c, x.Since)
			}
			x.Cite("status of "+c.String(), message)
			return x.In(c)
		}
	}
	return nil
}

func startFailure(c *model.Container, failure messages.StartError, since time.Time) *diagnose.Finding {
	lead := text.Capital(c.String()) + " cannot start: "
	switch {
	case failure.Command != nil:
		return causeCommandInvalid.Found(since, "cannot run "+failure.Command.Name, lead+fmt.Sprintf(
			"its command %s cannot be run in image %s: %s", diagnose.Quote(failure.Command.Name), c.Image,
			diagnose.Quote(failure.Command.Reason)))
	case failure.RunsAsRoot:
		return causeRunsAsRoot.Found(since, "runAsNonRoot forbids its image",
			lead+diagnose.Quote(failure.Reason)+" ("+c.Image+")")
	case isLimitTooLow(c, failure):
		return limitTooLow(c, since)
	}
	x := causeStartFailed.Found(since, "cannot start: "+diagnose.Quote(failure.Reason),
		lead+diagnose.Quote(failure.Reason))
	switch {
	case failure.NodeBusy:
		x.Allow(runtimeIsSlow)
		x.External = true
	case c.Waiting() == "CreateContainerConfigError" && !failure.CacheBehind:
		x.Allow(specIsRefused)
	}
	return x
}

// SandboxFails finds a pod that the node's runtime or network plugin cannot set up.
func SandboxFails(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	e := setup.LastEvent(pass, pod, "FailedCreatePodSandBox", "NetworkNotReady")
	if e == nil {
		return nil
	}
	// Every failure has a new sandbox id in it, and so is a new event.
	since := model.FirstOccurrence(pass.EventsOf(pod.UID, diagnose.Because(e.Reason)))
	failure := messages.ReadSandboxError(e.Message)
	var x *diagnose.Finding
	if c := lowestMemoryLimit(pod); c != nil && isLimitTooLow(c, failure) {
		x = limitTooLow(c, since)
	} else {
		x = causeSandboxFailed.Found(since, "the node cannot set up its sandbox",
			fmt.Sprintf("Node %s cannot set up the pod's sandbox: %s", pod.Node, diagnose.Quote(failure.Reason)))
		x.Culprit.Ref = nodes.Ref(pod.Node)
		if failure.NodeBusy || e.Reason == "NetworkNotReady" {
			x.Allow(nodeIsBusy)
			x.External = !pass.ReleaseBearsOn(x)
		}
	}
	if class := pod.Full.Spec.RuntimeClassName; class != nil {
		x.Add("The pod asks for RuntimeClass %s.", *class)
	}
	x.CiteEvent(e)
	return x
}

func lowestMemoryLimit(pod *model.Pod) (lowest *model.Container) {
	for i, c := range pod.Containers {
		if c.Limit.Memory > 0 && (lowest == nil || c.Limit.Memory < lowest.Limit.Memory) {
			lowest = &pod.Containers[i]
		}
	}
	return lowest
}

// Under leastMemory the runtime itself fails, in words that differ from one to the next.
const leastMemory = 4 << 20

func isLimitTooLow(c *model.Container, failure messages.StartError) bool {
	return c.Limit.Memory > 0 && (c.Limit.Memory < leastMemory || failure.OutOfMemory)
}

func limitTooLow(c *model.Container, since time.Time) *diagnose.Finding {
	limit := c.Spec.Resources.Limits.Memory().String()
	x := causeOutOfMemory.Found(since, "cannot start within "+limit,
		fmt.Sprintf("The memory limit of %s, %s, is too low for it even to start", c, limit))
	x.Culprit.Part, x.Fix = c.Name, "Raise the limit."
	if c.Limit.Memory >= leastMemory {
		x.Allow(limitMayBeEnough)
	}
	if strings.HasSuffix(limit, "m") {
		x.Add("An m is a thousandth of a byte; a megabyte is M or Mi.")
	}
	return x
}

// cannotRestart is limitTooLow for a container that has run within its limit, so that something else has changed.
func cannotRestart(pod *model.Pod, c *model.Container, since time.Time) *diagnose.Finding {
	limit := c.Spec.Resources.Limits.Memory().String()
	x := causeOutOfMemory.Found(since, "out of memory at "+limit, fmt.Sprintf(
		"%s has been ready, but now runs out of memory at its %s limit as it restarts", text.Capital(c.String()),
		limit))
	for _, volume := range pod.Full.Spec.Volumes {
		if volume.EmptyDir != nil && volume.EmptyDir.Medium == corev1.StorageMediumMemory {
			x.Add("Files in volume %s are kept in memory, and outlast a restart.", volume.Name)
		}
	}
	return x
}
