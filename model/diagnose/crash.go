package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// crashMemory is how long a container must run before the kubelet, too, forgets its earlier crashes.
const crashMemory = 10 * time.Minute

func runTime(exit *corev1.ContainerStateTerminated) time.Duration {
	if exit.StartedAt.Unix() <= 0 {
		return 0
	}
	return exit.FinishedAt.Sub(exit.StartedAt.Time)
}

// looping reports whether a container has failed twice in a row and has not since outlasted its last run by a margin.
func (f *facts) looping(c *model.Container) bool {
	exit := c.Failure()
	if running := c.State.Running; running != nil {
		margin := 10 * time.Second * time.Duration(min(c.Restarts-1, 6))
		return c.Restarts > 1 && runTime(exit) < crashMemory && f.age(running.StartedAt.Time) < runTime(exit)*3/2+margin
	}
	// A restart that is only just under way has been counted, but has not failed.
	restarting := c.State.Waiting != nil && c.Waiting() != "CrashLoopBackOff"
	return runTime(exit) < crashMemory && (c.Restarts > 1 || c.Restarts == 1 && !restarting)
}

func containerCrashes(f *facts, pod *model.Pod) (found *finding) {
	for _, c := range f.failedContainers(pod) {
		looping := f.looping(c)
		if !looping && (c.State.Running != nil || found != nil) {
			continue
		}
		x := f.readExit(pod, c)
		x.container, x.since = c, f.crashingSince(pod, c)
		if looping {
			x.summary += ", " + text.Count(c.Restarts, "restart") + " so far"
			return x
		}
		x.since, x.grace = c.Failure().FinishedAt.Time, time.Minute
		x.add("It has happened once, and may not happen again.")
		found = x
	}
	return found
}

// failedContainers come in the order of their start, and then with those that the release changed first: one
// container's crash can take the others down.
func (f *facts) failedContainers(pod *model.Pod) (failed []*model.Container) {
	for i := range pod.Containers {
		if c := &pod.Containers[i]; c.Failure() != nil && !c.Done() {
			failed = append(failed, c)
		}
	}
	rank := func(c *model.Container) int {
		return slices.Index([]bool{c.Role != model.App, f.changed(c), true}, true)
	}
	slices.SortStableFunc(failed, func(a, b *model.Container) int { return rank(a) - rank(b) })
	return failed
}

func (f *facts) changed(c *model.Container) bool {
	if len(f.Old) == 0 || f.Old[0].Template == nil {
		return false
	}
	return slices.ContainsFunc(f.Template.Spec.Containers, func(now corev1.Container) bool {
		return now.Name == c.Name && !slices.ContainsFunc(f.Old[0].Template.Spec.Containers, func(before corev1.Container) bool {
			return equality.Semantic.DeepEqual(before, now)
		})
	})
}

// loopTime is how long some restarts take, with the kubelet's back-off between them.
func loopTime(restarts int32, run time.Duration) (total time.Duration) {
	backOff := 10 * time.Second
	for range min(restarts, 10_000) {
		total, backOff = total+backOff+run, min(2*backOff, 5*time.Minute)
	}
	return total
}

// crashingSince works back through the kubelet's back-off, since only the last run is on record.
func (f *facts) crashingSince(pod *model.Pod, c *model.Container) time.Time {
	exit := c.Failure()
	since := exit.FinishedAt.Add(-loopTime(c.Restarts, runTime(exit)))
	if since.Sub(pod.Created) < time.Minute {
		return pod.Created
	}
	return since
}

func (f *facts) readExit(pod *model.Pod, c *model.Container) *finding {
	termination := c.Failure()
	exit, subject := model.ExitOf(termination), text.Capital(c.String())
	x := f.killedByProbe(pod, c)
	switch {
	case x != nil:
	case exit.Reason == "OOMKilled":
		x = &finding{
			id: "out-of-memory", brief: "OOMKilled, with no limit", topics: []string{"memory"}, fix: "Find what uses the memory, or give it more.",
			summary: fmt.Sprintf("%s runs out of memory: it is OOMKilled (exit %d) with no limit of its own, so the node ran out", subject, exit.Code),
		}
		if limit := c.Spec.Resources.Limits.Memory(); !limit.IsZero() {
			x.brief = "OOMKilled at " + limit.String()
			x.summary = fmt.Sprintf("%s runs out of memory: it is OOMKilled (exit %d) at its %s limit", subject, exit.Code, limit)
		}
	case exit.Code == 0:
		x = &finding{
			id: "exits-cleanly", brief: "exits at once, with 0", topics: []string{"command", "args", "image"}, fix: "Keep its main process in the foreground, or make it a Job.",
			summary: fmt.Sprintf("%s exits cleanly with code 0 after %s, but must keep running, so it is restarted", subject, text.Span(runTime(termination))),
		}
	default:
		x = &finding{
			id: "crash", brief: "crashes: " + cmp.Or(exit.Signal, "exit") + " " + fmt.Sprint(exit.Code),
			summary: fmt.Sprintf("%s (%s) crashes with exit %s", subject, c.Image, exit),
		}
	}
	if limit := c.Spec.Resources.Limits.Memory(); x.id == "crash" && exit.Signal == "SIGKILL" && !limit.IsZero() {
		x.add("That may be its %s memory limit: a kill of a child process is not marked as such.", limit)
	}
	x.cite("last termination of "+c.String(), fmt.Sprintf("%s, exit %s, after %s", termination.Reason, exit, text.Span(runTime(termination))))
	x.explain = func(x *finding) { f.quoteExitLog(x, pod, c) }
	return x
}
