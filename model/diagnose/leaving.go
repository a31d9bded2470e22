package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeSlowShutdown = declare(Cause{
		ID: "slow-shutdown", Stage: Leaving, Grace: overdueGrace,
		Meaning: "An old pod is taking its time to shut down.",
	})
	causeFinalizer = declare(Cause{
		ID: "finalizer", Stage: Leaving, Grace: overdueGrace, External: true,
		Meaning: "A finalizer holds an old pod.",
		Fix:     "Mend the controller that owns the finalizer, or remove it if its work can be skipped.",
	})
)

var (
	podsGracePeriod   = causeSlowShutdown.Plus("the pod's grace period").Also(causeFinalizer)
	periodIsTooLong   = causeSlowShutdown.Variant(45*time.Second, "in all, if the pod's grace period is over "+text.Span(soonEnough))
	preStopSleep      = causeSlowShutdown.AtLeast("enough for a preStop sleep of up to " + text.Span(soonEnough))
	podIsNotRemoved   = causeNodeDown.Variant(overdueGrace, "for a pod that is leaving")
	leavingPodsPeriod = causeNodeDown.Plus("that pod's grace period")
)

// oldPodLingers finds a pod that is being deleted where its replacement has to wait for it.
func oldPodLingers(f *facts) *finding {
	leaving := filter(f.pods, func(p *model.Pod) bool { return p.Terminating() && !f.IsStranded(p) })
	if len(leaving) == 0 || f.done() {
		return nil
	}
	pod := slices.MinFunc(leaving, func(a, b *model.Pod) int { return a.DeletionAsked().Compare(b.DeletionAsked()) })
	waiter := f.whatWaitsFor(pod)
	if waiter == "" {
		return nil
	}
	asked, due, finalizers := pod.DeletionAsked(), pod.Full.DeletionTimestamp.Time, pod.Full.Finalizers
	lingering := func(cause *Cause, brief string) *finding {
		x := cause.found(asked, brief, fmt.Sprintf("Pod %s has been terminating for %s, and %s", pod.Name, f.ago(asked), waiter))
		x.quiet = f.age(asked) < unremarkable
		x.pods, x.culprit.Ref = []*model.Pod{pod}, f.ref(model.PodKind, pod.Name)
		return x
	}
	var x *finding
	switch {
	case len(finalizers) > 0 && (pod.Finished() || f.now.After(due)):
		x = lingering(causeFinalizer, "finalizer "+finalizers[0]+" holds a pod")
		x.Extend(podsGracePeriod, due.Sub(asked))
		x.add("It is held by finalizer %s.", text.List(finalizers, 3))
		x.suggest(f.Kubectl("patch", "pod", pod.Name, "-p", `{"metadata":{"finalizers":null}}`))
	case f.age(due) >= overdueGrace || pod.CutOff() && f.now.After(due):
		x = lingering(causeNodeDown, "node "+pod.Node+" does not remove a pod")
		x.Allow(podIsNotRemoved)
		x.Extend(leavingPodsPeriod, due.Sub(asked))
		x.add("Its grace period is over, but node %s has not confirmed that it stopped.", pod.Node)
		x.fix = "Bring the node back. Force the deletion only if you know that the pod has stopped."
		x.explain = func(a *account) { f.describeNode(a, pod.Node) }
	default:
		x = lingering(causeSlowShutdown, "an old pod is still shutting down")
		f.describeShutdown(x, pod, due.Sub(asked))
	}
	return x
}

// whatWaitsFor is empty if the rollout can go on while the pod is still there.
func (f *facts) whatWaitsFor(pod *model.Pod) string {
	switch {
	case f.StableNames && pod.Ordinal() >= f.Strategy.FirstOrdinal+f.Wanted:
		return "the scaling down waits for it"
	case f.Strategy.Type == model.Recreate && f.newPods() == 0:
		return "Recreate starts nothing until it is gone"
	case f.StableNames:
		return "its replacement needs its name"
	case f.OnePerNode && f.Strategy.MaxSurge == 0:
		return "its replacement waits for it"
	}
	return ""
}

func (f *facts) describeShutdown(x *finding, pod *model.Pod, period time.Duration) {
	running := filter(pod.Containers, func(c model.Container) bool { return c.State.Running != nil })
	obstacle, pause := "it has not stopped on SIGTERM", time.Duration(0)
	for _, c := range running {
		if hooks := c.Spec.Lifecycle; hooks != nil && hooks.PreStop != nil {
			obstacle = fmt.Sprintf("its preStop hook is likely still running (%s)", podspec.HookTarget(hooks.PreStop))
			pause = max(pause, podspec.SleepIn(hooks.PreStop))
		}
	}
	x.add("Its grace period is %s (%ds), and %s.", text.Span(period), int(period.Seconds()), obstacle)
	if period <= soonEnough {
		x.Extend(podsGracePeriod, period)
		return
	}
	if pause > soonEnough {
		pause = 0
	}
	x.Allow(periodIsTooLong)
	x.Extend(preStopSleep, pause+overdueGrace)
	x.external = true
	// Deleting it again with a shorter grace period would be gentler, but the kubelet keeps to the first.
	x.fix = "If it is not doing work that matters, stop its process. " +
		"A forced deletion also frees the rollout, but leaves that running."
	for _, c := range running {
		x.suggest(f.Kubectl("exec", pod.Name, "-c", c.Name, "--", "kill", "1"))
	}
	x.suggest(f.Kubectl("delete", "pod", pod.Name, "--force"))
}

// stillShuttingDown notes the old pods of a complete rollout that have yet to go.
func stillShuttingDown(d *diagnosis) []string {
	if d.state != model.Complete {
		return nil
	}
	if leaving := d.CountOld(func(p *model.Pod) bool { return p.Terminating() && !d.IsStranded(p) }); leaving > 0 {
		return []string{text.Count(leaving, "old pod") + " still shutting down."}
	}
	return nil
}
