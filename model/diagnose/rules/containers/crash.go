// Package containers finds containers that cannot start, crash or never finish their start.
package containers

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/diagnose/rules/probes"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causeCrash = diagnose.Declare(diagnose.Cause{
		ID: "crash", Stage: diagnose.Running,
		Properties: diagnose.Properties{DependencyMayExplain: true, EndsByItself: true},
		Meaning:    "A container, init container or sidecar exits with an error or a signal. LOG and CHANGED usually say why.",
	})
	causeOutOfMemory = diagnose.Declare(diagnose.Cause{
		ID: "out-of-memory", Stage: diagnose.Running, Topics: []string{"memory"},
		Meaning: "A container is OOMKilled, or its memory limit is too low for it to start.",
		Fix:     "Find what uses the memory, or give it more.",
	})
	causeExitsCleanly = diagnose.Declare(diagnose.Cause{
		ID: "exits-cleanly", Stage: diagnose.Running, Topics: []string{"command", "args", "image"},
		Meaning: "A container exits with code 0, and is restarted.",
		Fix:     "Keep its main process in the foreground, or make it a Job.",
	})
)

var (
	firstFailure = causeCrash.Variant(time.Minute, "after a first failure").
		Also(causeOutOfMemory, causeExitsCleanly, probes.CauseStartupProbeKills, probes.CauseLivenessProbeKills)
)

// crashingSince works back through the kubelet's back-off, since only the last run is on record.
func crashingSince(pass *diagnose.Pass, pod *model.Pod, c *model.Container) time.Time {
	exit, earlier := c.Failure(), c.Restarts
	if c.State.Running != nil { // its latest restart has yet to fail
		earlier--
	}
	run := model.RunTime(exit)
	since, endsAtOnce := exit.FinishedAt.Add(-upstream.CrashLoopTime(earlier, run)), run < diagnose.Unremarkable
	// The kubelet makes the first restart at once, so the sum can be one back-off too long.
	loopFillsItsLife := since.Sub(pod.Created) < time.Minute && pod.Created.Sub(since) <= upstream.LongestCrashBackOff
	if endsAtOnce && loopFillsItsLife {
		return pod.Created // and so the verdict need not wait for the events
	}
	// The count of restarts may go back weeks, but the first back-off comes with the second failure in a row.
	backOffs := pass.EventsOf(pod.UID, func(e *model.Event) bool {
		return e.Reason == "BackOff" && e.Container == c.Name
	})
	if len(backOffs) > 0 {
		since = model.Latest(since, model.Earliest(model.FirstOccurrence(backOffs),
			exit.FinishedAt.Time).Add(-upstream.CrashLoopTime(1, run)))
	}
	if neverLasted := endsAtOnce && since.Sub(pod.Created) < time.Minute; neverLasted {
		return pod.Created
	}
	return model.Latest(since, pod.Created.Add(run))
}

// looping reports whether a container has failed twice in a row and has not since outlasted its last run by a margin.
func looping(pass *diagnose.Pass, c *model.Container) bool {
	lastRun := model.RunTime(c.Failure())
	if lastRun >= upstream.CrashBackOffReset {
		return false
	}
	if running := c.State.Running; running != nil {
		margin := 10 * time.Second * time.Duration(min(c.Restarts-1, 6))
		return c.Restarts > 1 && pass.Age(running.StartedAt.Time) < lastRun*3/2+margin
	}
	// A restart that is only just under way has been counted, but has not failed.
	restarting := c.State.Waiting != nil && c.Waiting() != "CrashLoopBackOff"
	return c.Restarts > 1 || c.Restarts == 1 && !restarting
}

// Crash finds a container that keeps ending, or has ended once and is not back yet.
func Crash(pass *diagnose.Pass, pod *model.Pod) *diagnose.Finding {
	failed := failedContainers(pass, pod)
	if c := lists.First(lists.Filter(failed, restartedByRule)); c != nil && c.Restarts > 1 && (!pod.Ready || pass.Age(c.LastStart()) < time.Minute) {
		if x := restartRule(pod); x != nil {
			return x
		}
	}
	failed = slices.DeleteFunc(failed, restartedByRule)
	if c := lists.First(lists.Filter(failed, func(c *model.Container) bool { return looping(pass, c) })); c != nil {
		return crashLoop(pass, pod, c)
	}
	if c := lists.First(lists.Filter(failed, func(c *model.Container) bool { return c.State.Running == nil })); c != nil {
		x := readExit(pass, pod, c, model.Latest(c.Failure().FinishedAt.Time, pod.UnreadySince()))
		x.Allow(firstFailure)
		x.Add("It has happened once, and may not happen again.")
		return x
	}
	return nil
}

func crashLoop(pass *diagnose.Pass, pod *model.Pod, c *model.Container) *diagnose.Finding {
	x := readExit(pass, pod, c, crashingSince(pass, pod, c))
	x.Summary += ", " + text.Count(c.Restarts, "restart") + " so far"
	return x
}

// failedContainers come in the order of their start, and then with those that the release changed first: one
// container's crash can take the others down.
func failedContainers(pass *diagnose.Pass, pod *model.Pod) []*model.Container {
	var early, changed, others []*model.Container
	for i := range pod.Containers {
		c := &pod.Containers[i]
		switch {
		case c.Failure() == nil || c.Done() || endedWithNode(c.Failure()):
		case c.Role != model.App:
			early = append(early, c)
		case wasChanged(pass, c):
			changed = append(changed, c)
		default:
			others = append(others, c)
		}
	}
	return slices.Concat(early, changed, others)
}

// endedWithNode is true of a run whose end nobody saw, as after a reboot.
func endedWithNode(exit *corev1.ContainerStateTerminated) bool {
	return exit.Reason == "Unknown" || exit.Reason == "ContainerStatusUnknown"
}

func wasChanged(pass *diagnose.Pass, c *model.Container) bool {
	if len(pass.Old) == 0 || pass.Old[0].Template == nil {
		return false
	}
	now, before := podspec.Container(&pass.Template.Spec, c.Name), podspec.Container(&pass.Old[0].Template.Spec, c.Name)
	return now != nil && !equality.Semantic.DeepEqual(before, now)
}

// An ending is how a container's last run came to its end.
type ending int

const (
	crashed ending = iota
	exitedCleanly
	ranOutOfMemory
	killedByStartupProbe
	killedByLivenessProbe
)

// endingOf also returns the kill, if a probe is behind it.
func endingOf(pass *diagnose.Pass, pod *model.Pod, c *model.Container) (ending, *probes.Kill) {
	switch kill := probes.FindKill(pass, pod, c); {
	case kill != nil && kill.Kind == messages.Startup:
		return killedByStartupProbe, kill
	case kill != nil:
		return killedByLivenessProbe, kill
	case c.Failure().Reason == "OOMKilled":
		return ranOutOfMemory, nil
	case c.Failure().ExitCode == 0:
		return exitedCleanly, nil
	}
	return crashed, nil
}

// readExit makes a finding of a container's last failure.
func readExit(pass *diagnose.Pass, pod *model.Pod, c *model.Container, since time.Time) (x *diagnose.Finding) {
	refusedPort := 0
	switch how, kill := endingOf(pass, pod, c); how {
	case killedByStartupProbe, killedByLivenessProbe:
		x, refusedPort = probes.DescribeKill(pass, kill, pod, c, since)
	case ranOutOfMemory:
		x = outOfMemory(pass, pod, c, since)
	case exitedCleanly:
		x = cleanExit(pass, c, since)
	case crashed:
		x = plainCrash(c, since)
	}
	exit := c.Failure()
	x.Cite("last termination of "+c.String(), fmt.Sprintf("%s, exit %s, after %s",
		exit.Reason, model.ExitOf(exit), text.Span(model.RunTime(exit))))
	x.Investigate = func(b *diagnose.Blame) {
		if messages.ReadSystemError(podlogs.ExitLine(pass, pod, c)) == messages.NotPermitted {
			b.Topics = append(b.Topics, "security")
		}
	}
	x.Explain = func(out *diagnose.Text) { podlogs.QuoteExit(pass, out, pod, c, refusedPort) }
	return x.In(c)
}

func cleanExit(pass *diagnose.Pass, c *model.Container, since time.Time) *diagnose.Finding {
	x := causeExitsCleanly.Found(since, "exits at once, with 0", fmt.Sprintf(
		"%s exits cleanly with code 0 after %s, but must keep running, so it is restarted",
		text.Capital(c.String()), text.Span(model.RunTime(c.Failure()))))
	if len(pass.Old) > 0 { // it has been a server, so it is no Job
		x.Fix = "Find what now makes its main process end, or go into the background."
	}
	return x
}

func plainCrash(c *model.Container, since time.Time) *diagnose.Finding {
	exit, limit := model.ExitOf(c.Failure()), c.Spec.Resources.Limits.Memory()
	x := causeCrash.Found(since, fmt.Sprintf("crashes: %s %d", cmp.Or(exit.Signal, "exit"), exit.Code),
		fmt.Sprintf("%s (%s) crashes with exit %s", text.Capital(c.String()), c.Image, exit))
	if exit.Signal == "SIGKILL" && !limit.IsZero() {
		x.Add("That may be its %s memory limit: a kill of a child process is not marked as such.", limit)
	}
	return x
}
