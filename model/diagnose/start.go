package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
)

// busyNodeGrace lets a node catch up: its runtime with a backlog, or its network plugin with a need for addresses.
const busyNodeGrace = 2 * time.Minute

var startTopics = []string{"command", "security", "mount"}

var (
	causeStartFailed = declare(Cause{
		ID: "start-failed", Stage: Starting, Grace: setupGrace, Topics: startTopics,
		Meaning: "A container cannot be created or started for another reason, which is quoted.",
	})
	causeCommandInvalid = declare(Cause{
		ID: "command-invalid", Stage: Starting, Topics: startTopics,
		Meaning: "The command is not in the image, or is not executable.",
		Fix:     "Correct the command, or the image.",
	})
	causeRunsAsRoot = declare(Cause{
		ID: "runs-as-root", Stage: Starting, Topics: startTopics,
		Meaning: "`runAsNonRoot` forbids the image's user.",
		Fix:     "Set a numeric runAsUser other than 0.",
	})
	causeSandboxFailed = declare(Cause{
		ID: "sandbox-failed", Stage: Starting, Grace: setupGrace, Topics: []string{"runtime", "security", "annotation"},
		Meaning: "The node's runtime or network plugin cannot set the pod up.",
		Fix:     "Check the node's runtime and network plugin.",
	})
)

var (
	specIsRefused    = causeStartFailed.Variant(0, "if the kubelet finds fault with the spec")
	runtimeIsSlow    = causeStartFailed.Variant(busyNodeGrace, "for a runtime that is slow")
	nodeIsBusy       = causeSandboxFailed.Variant(busyNodeGrace, "for the network, or a runtime that is slow")
	limitMayBeEnough = causeOutOfMemory.Variant(setupGrace, "if it cannot start within a limit of "+text.Bytes(leastMemory)+" or more")
)

// startError returns why a container could not be created or started, if it could not.
func startError(c *model.Container) (message string, failed bool) {
	exit := c.Failure()
	switch {
	case slices.Contains([]string{"CreateContainerConfigError", "CreateContainerError", "RunContainerError"}, c.Waiting()):
		return c.State.Waiting.Message, true
	case exit != nil && model.ExitOf(exit).NeverStarted():
		return exit.Message, c.State.Running == nil && !c.Done()
	}
	return "", false
}

func containerCannotStart(_ *facts, pod *model.Pod) *finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if message, failed := startError(c); failed {
			failure := messages.ReadStartError(message)
			x := cannotStart(c, failure, startableAt(pod, c))
			if isSpecsFault := failure.Command != nil || failure.RunsAsRoot; !isSpecsFault && isLimitTooLow(c, failure) && pod.WasReady() {
				x = cannotRestart(pod, c, x.since)
			}
			x.cite("status of "+c.String(), message)
			return x.in(c)
		}
	}
	return nil
}

func cannotStart(c *model.Container, failure messages.StartError, since time.Time) *finding {
	lead := text.Capital(c.String()) + " cannot start: "
	switch {
	case failure.Command != nil:
		return causeCommandInvalid.found(since, "cannot run "+failure.Command.Name, lead+fmt.Sprintf(
			"its command %s cannot be run in image %s: %s", quote(failure.Command.Name), c.Image, quote(failure.Command.Reason)))
	case failure.RunsAsRoot:
		return causeRunsAsRoot.found(since, "runAsNonRoot forbids its image", lead+quote(failure.Reason)+" ("+c.Image+")")
	case isLimitTooLow(c, failure):
		return limitTooLow(c, since)
	}
	x := causeStartFailed.found(since, "cannot start: "+quote(failure.Reason), lead+quote(failure.Reason))
	switch {
	case failure.NodeBusy:
		x.Allow(runtimeIsSlow)
		x.external = true
	case c.Waiting() == "CreateContainerConfigError" && !failure.CacheBehind:
		x.Allow(specIsRefused)
	}
	return x
}

func sandboxFails(f *facts, pod *model.Pod) *finding {
	e := f.lastSetupEvent(pod, "FailedCreatePodSandBox", "NetworkNotReady")
	if e == nil {
		return nil
	}
	// Every failure has a new sandbox id in it, and so is a new event.
	since, failure := model.FirstOccurrence(f.events(pod.UID, because(e.Reason))), messages.ReadSandboxError(e.Message)
	var x *finding
	if c := lowestMemoryLimit(pod); c != nil && isLimitTooLow(c, failure) {
		x = limitTooLow(c, since)
	} else {
		x = causeSandboxFailed.found(since, "the node cannot set up its sandbox",
			fmt.Sprintf("Node %s cannot set up the pod's sandbox: %s", pod.Node, quote(failure.Reason)))
		x.culprit.Ref = nodeRef(pod.Node)
		if failure.NodeBusy || e.Reason == "NetworkNotReady" {
			x.Allow(nodeIsBusy)
			x.external = !f.releaseBearsOn(x)
		}
	}
	if class := pod.Full.Spec.RuntimeClassName; class != nil {
		x.add("The pod asks for RuntimeClass %s.", *class)
	}
	x.citeEvent(e)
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

func limitTooLow(c *model.Container, since time.Time) *finding {
	limit := c.Spec.Resources.Limits.Memory().String()
	x := causeOutOfMemory.found(since, "cannot start within "+limit,
		fmt.Sprintf("The memory limit of %s, %s, is too low for it even to start", c, limit))
	x.culprit.part, x.fix = c.Name, "Raise the limit."
	if c.Limit.Memory >= leastMemory {
		x.Allow(limitMayBeEnough)
	}
	if strings.HasSuffix(limit, "m") {
		x.add("An m is a thousandth of a byte; a megabyte is M or Mi.")
	}
	return x
}

// cannotRestart is limitTooLow for a container that has run within its limit, so that something else has changed.
func cannotRestart(pod *model.Pod, c *model.Container, since time.Time) *finding {
	limit := c.Spec.Resources.Limits.Memory().String()
	x := causeOutOfMemory.found(since, "out of memory at "+limit, fmt.Sprintf(
		"%s has been ready, but now runs out of memory at its %s limit as it restarts", text.Capital(c.String()), limit))
	for _, volume := range pod.Full.Spec.Volumes {
		if volume.EmptyDir != nil && volume.EmptyDir.Medium == corev1.StorageMediumMemory {
			x.add("Files in volume %s are kept in memory, and outlast a restart.", volume.Name)
		}
	}
	return x
}
