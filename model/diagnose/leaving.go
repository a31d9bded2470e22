package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

const (
	// overdueGrace is for the kubelet to clean up once a pod's own grace period has run out.
	overdueGrace = 20 * time.Second
	// A pod whose grace period is longer than soonEnough gets drainGrace to leave by itself.
	soonEnough = 10 * time.Minute
	drainGrace = 45 * time.Second
)

// deletionAsked is zero for a pod that is not being deleted. A deletionTimestamp is the end of the grace period.
func deletionAsked(pod *model.Pod) time.Time {
	if !pod.Terminating() {
		return time.Time{}
	}
	asked := pod.Full.DeletionTimestamp.Time
	if grace := pod.Full.DeletionGracePeriodSeconds; grace != nil {
		asked = asked.Add(-time.Duration(*grace) * time.Second)
	}
	return asked
}

// leavingOnTime reports whether a pod is shutting down and will be gone soon.
func (f *facts) leavingOnTime(pod *model.Pod) bool {
	return pod.Terminating() && f.age(pod.Full.DeletionTimestamp.Time) < overdueGrace && pod.Full.DeletionTimestamp.Sub(f.now) < soonEnough
}

// oldPodLingers finds a pod that is being deleted where its replacement has to wait for it.
func oldPodLingers(f *facts) *finding {
	var waiter string
	switch {
	case f.done():
		return nil
	case f.Strategy.Type == model.Recreate && f.New.Count((*model.Pod).Active) == 0:
		waiter = "Recreate starts nothing until it is gone"
	case f.StableNames:
		waiter = "its replacement needs its name"
	case f.OnePerNode && f.Strategy.MaxSurge == 0:
		waiter = "its replacement waits for it"
	default:
		return nil
	}
	leaving := slices.DeleteFunc(slices.Clone(f.pods), func(p *model.Pod) bool { return !p.Terminating() })
	if len(leaving) == 0 {
		return nil
	}
	pod := slices.MinFunc(leaving, func(a, b *model.Pod) int { return deletionAsked(a).Compare(deletionAsked(b)) })
	if f.StableNames && pod.Ordinal() >= f.Strategy.FirstOrdinal+f.Wanted {
		waiter = "the scaling down waits for it"
	}
	asked, due := deletionAsked(pod), pod.Full.DeletionTimestamp.Time
	x := &finding{
		id: "slow-shutdown", brief: "an old pod is still shutting down", since: asked, grace: due.Sub(asked) + overdueGrace,
		pods: []*model.Pod{pod}, quiet: f.age(asked) < unremarkable,
		summary: fmt.Sprintf("Pod %s has been terminating for %s, and %s", pod.Name, text.Age(f.age(asked)), waiter),
	}
	switch finalizers := pod.Full.Finalizers; {
	case len(finalizers) > 0 && (pod.Finished() || f.now.After(due)):
		x.id, x.brief, x.external = "finalizer", "finalizer "+finalizers[0]+" holds a pod", true
		x.add("It is held by finalizer %s.", text.List(finalizers, 3))
		x.fix = "Mend the controller that owns the finalizer, or remove it if its work can be skipped."
		x.commands = []model.Command{f.Kubectl("patch", "pod", pod.Name, "-p", `{"metadata":{"finalizers":null}}`)}
	case f.age(due) >= overdueGrace:
		x.id, x.brief, x.external = "node-down", "node "+pod.Node+" does not remove a pod", true
		x.add("Its grace period is over, but node %s has not confirmed that it stopped.", pod.Node)
		x.fix = "Bring the node back. Force the deletion only if you know that the pod has stopped."
		x.explain = func(x *finding) { f.describeNode(x, pod.Node) }
	default:
		f.describeShutdown(x, pod, due.Sub(asked))
	}
	return x
}

func (f *facts) describeShutdown(x *finding, pod *model.Pod, period time.Duration) {
	obstacle, pause := "it has not stopped on SIGTERM", time.Duration(0)
	for _, c := range pod.Containers {
		if hooks := c.Spec.Lifecycle; hooks != nil && hooks.PreStop != nil && c.State.Running != nil {
			obstacle = fmt.Sprintf("its preStop hook is likely still running (%s)", podspec.HookTarget(hooks.PreStop))
			pause = max(pause, sleepIn(hooks.PreStop))
		}
	}
	x.add("Its grace period is %s (%ds), and %s.", text.Span(period), int(period.Seconds()), obstacle)
	if period > soonEnough {
		if pause > soonEnough {
			pause = 0
		}
		// Deleting it again with a shorter grace period would be gentler, but the kubelet keeps to the first.
		x.grace, x.external = max(drainGrace, pause+overdueGrace), true
		x.fix = "If it is not doing work that matters, stop its process. A forced deletion also frees the rollout, but leaves that running."
		for _, c := range pod.Containers {
			if c.State.Running != nil {
				x.commands = append(x.commands, f.Kubectl("exec", pod.Name, "-c", c.Name, "--", "kill", "1"))
			}
		}
		x.commands = append(x.commands, f.Kubectl("delete", "pod", pod.Name, "--force"))
	}
}

var sleepCommand = regexp.MustCompile(`\bsleep (\d+)s?(\s|;|&|$)`)

// sleepIn is how long a hook says that it will take at the least.
func sleepIn(hook *corev1.LifecycleHandler) time.Duration {
	if hook.Sleep != nil {
		return time.Duration(hook.Sleep.Seconds) * time.Second
	}
	if hook.Exec != nil {
		if m := sleepCommand.FindStringSubmatch(strings.Join(hook.Exec.Command, " ")); m != nil {
			pause, _ := time.ParseDuration(m[1] + "s") // too long to parse is none
			return pause
		}
	}
	return 0
}
