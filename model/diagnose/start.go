package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

const (
	setupGrace = 30 * time.Second
	initGrace  = time.Minute
	// silenceGrace is for a pod about which the cluster has said nothing bad.
	silenceGrace = 75 * time.Second
)

var badCommand = regexp.MustCompile(`exec: \\?"([^"\\]+)\\?": (?:stat \S+ )?([^:]+)`)

// turnCame is when the kubelet could first try a container: the pod had a node, and its init containers were done.
func turnCame(pod *model.Pod, c *model.Container) time.Time {
	turn := pod.Created
	if started := pod.Full.Status.StartTime; started != nil {
		turn = model.Latest(turn, started.Time)
	}
	if initialized := pod.Condition(corev1.PodInitialized); c.Role == model.App && initialized.Status == corev1.ConditionTrue {
		turn = model.Latest(turn, initialized.LastTransitionTime.Time)
	}
	return turn
}

func containerCannotStart(_ *facts, pod *model.Pod) *finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		x := &finding{id: "start-failed", since: turnCame(pod, c), container: c, topics: []string{"command", "security", "mount"}}
		var message string
		switch exit := c.Failure(); {
		case c.Waiting() == "CreateContainerConfigError":
			message = c.State.Waiting.Message
			if containsAny(message, "failed to sync") { // the kubelet's own cache, which catches up
				x.grace = setupGrace
			}
		case c.Waiting() == "CreateContainerError" || c.Waiting() == "RunContainerError":
			message, x.grace = c.State.Waiting.Message, setupGrace
		case exit != nil && model.ExitOf(exit).NeverStarted() && c.State.Running == nil && !c.Done():
			message, x.grace = exit.Message, setupGrace
		default:
			continue
		}
		x.cite("status of "+c.String(), message)
		subject := text.Capital(c.String())
		reason := quote(lastClauses(strings.TrimSuffix(message, ": unknown"), 4))
		x.brief, x.summary = "cannot start: "+reason, subject+" cannot start: "+reason
		if m := badCommand.FindStringSubmatch(message); m != nil {
			x.id, x.brief, x.grace, x.fix = "command-invalid", "cannot run "+m[1], 0, "Correct the command, or the image."
			x.summary = fmt.Sprintf("%s cannot start: its command %s cannot be run in image %s: %s", subject, quote(m[1]), c.Image, quote(m[2]))
		} else if strings.Contains(message, "runAsNonRoot") {
			reason, _, _ = strings.Cut(message, " (pod:")
			x.id, x.brief, x.fix = "runs-as-root", "runAsNonRoot forbids its image", "Set a numeric runAsUser other than 0."
			x.summary = fmt.Sprintf("%s cannot start: %s (%s)", subject, quote(reason), c.Image)
		} else {
			blameTinyLimit(x, pod, message)
		}
		return x
	}
	return nil
}

func hookFails(f *facts, pod *model.Pod) *finding {
	for i := range pod.Containers {
		c := &pod.Containers[i]
		if c.Ready || c.Spec.Lifecycle == nil || c.Spec.Lifecycle.PostStart == nil {
			continue
		}
		hook := podspec.HookTarget(c.Spec.Lifecycle.PostStart)
		x := &finding{id: "hook-failed", brief: "its postStart hook fails", since: turnCame(pod, c), container: c, topics: []string{"lifecycle"}, fix: "Correct the hook."}
		e := f.newest(pod.UID, func(e *model.Event) bool { return e.Container == c.Name && e.Reason == "FailedPostStartHook" })
		started := f.newest(pod.UID, func(e *model.Event) bool { return e.Container == c.Name && e.Reason == "Started" })
		switch {
		case c.Waiting() == "PostStartHookError" || e != nil && c.State.Running == nil:
			x.summary = fmt.Sprintf("%s is killed because its postStart hook fails: %s", text.Capital(c.String()), hook)
			if c.Restarts == 0 {
				x.grace = setupGrace
			}
			if c.Waiting() == "PostStartHookError" {
				x.cite("status of "+c.String(), c.State.Waiting.Message)
			}
			x.citeEvent(e)
			return x
		// The kubelet reports nothing more of a container until its hook returns.
		case started != nil && (c.Waiting() == "ContainerCreating" || c.Waiting() == "PodInitializing"):
			x.brief, x.since, x.grace, x.quiet = "its postStart hook hangs", started.Last, max(initGrace, 2*f.usualStart), f.age(started.Last) < unremarkable
			x.summary = fmt.Sprintf("%s has started, but its postStart hook does not return: %s", text.Capital(c.String()), hook)
			return x
		}
	}
	return nil
}

func sandboxFails(f *facts, pod *model.Pod) *finding {
	e := f.setback(pod, "FailedCreatePodSandBox", "NetworkNotReady")
	if e == nil {
		return nil
	}
	x := &finding{
		id: "sandbox-failed", brief: "the node cannot set up its sandbox", since: e.First, grace: setupGrace, topics: []string{"runtime", "security", "annotation"},
		summary: fmt.Sprintf("Node %s cannot set up the pod's sandbox: %s", pod.Node, quote(lastClauses(strings.TrimSuffix(e.Message, ": unknown"), 3))),
		fix:     "Check the node's runtime and network plugin.",
	}
	if class := pod.Full.Spec.RuntimeClassName; class != nil {
		x.add("The pod asks for RuntimeClass %s.", *class)
	}
	// Every failure has a new sandbox id in it, and so is a new event.
	for _, earlier := range f.Events[pod.UID] {
		if earlier.Reason == e.Reason {
			x.since = model.Earliest(x.since, earlier.First)
		}
	}
	blameTinyLimit(x, pod, e.Message)
	x.citeEvent(e)
	return x
}

// blameTinyLimit is for a memory limit under which the runtime itself fails, in words that differ from one to the next.
func blameTinyLimit(x *finding, pod *model.Pod, message string) {
	const leastMemory = 4 << 20
	var lowest *model.Container
	for i, c := range pod.Containers {
		if (x.container == nil || x.container.Name == c.Name) && c.Limit.Memory > 0 && (lowest == nil || c.Limit.Memory < lowest.Limit.Memory) {
			lowest = &pod.Containers[i]
		}
	}
	if lowest == nil || lowest.Limit.Memory >= leastMemory && !containsAny(message, "oom-killed") {
		return
	}
	limit := lowest.Spec.Resources.Limits.Memory().String()
	x.id, x.brief, x.topics, x.fix = "out-of-memory", "cannot start within "+limit, []string{"memory"}, "Raise the limit."
	x.summary = fmt.Sprintf("The memory limit of %s, %s, is too low for it even to start", lowest, limit)
	if lowest.Limit.Memory < leastMemory {
		x.grace = 0
	}
	if strings.HasSuffix(limit, "m") {
		x.add("An m is a thousandth of a byte; a megabyte is M or Mi.")
	}
}

func initRunning(f *facts, pod *model.Pod) *finding {
	c := pod.Suspect()
	if c.Role != model.Init || c.State.Running == nil {
		return nil
	}
	started := c.State.Running.StartedAt.Time
	return &finding{
		id: "init-unfinished", brief: c.String() + " still runs", since: started, container: c, topics: []string{"init"},
		grace: max(initGrace, 2*f.usualStart), quiet: f.age(started) < unremarkable,
		summary: fmt.Sprintf("%s has not finished after %s, so the others cannot start", text.Capital(c.String()), text.Age(f.age(started))),
		fix:     "Give it what it waits for.",
		explain: func(x *finding) {
			if f.quoteRunningLog(x, pod, c); x.log == "" && len(c.Spec.Command) > 0 {
				x.add("It runs: %s.", quote(mask.CommandLine(slices.Concat(c.Spec.Command, c.Spec.Args))))
			}
			if len(c.Spec.Ports) > 0 {
				x.add("It declares a port, so it is likely meant to be a sidecar.")
				x.fix = "Give it restartPolicy: Always."
			} else if x.log != "" && logs.Trouble(x.log) == 0 {
				x.add("Its log shows no trouble, so it may only be slow.")
				x.fix, x.caveat = "Let it finish, if its log still moves.", "An undo would interrupt "+c.String()+"."
			}
		},
	}
}

// usualStartTime is the shortest time that another of its pods took to become ready, or zero.
func usualStartTime(pods []*model.Pod) (usual time.Duration) {
	for _, pod := range pods {
		// A longer time is more likely a later loss of readiness than a start.
		if took := pod.ReadyChanged.Sub(pod.Created); pod.Full == nil && took < 10*time.Minute && (usual == 0 || took < usual) {
			usual = took
		}
	}
	return usual
}
