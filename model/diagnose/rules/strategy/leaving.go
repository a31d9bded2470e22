package strategy

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeSlowShutdown = diagnose.Declare(diagnose.Cause{
		ID: "slow-shutdown", Stage: diagnose.Leaving, Grace: diagnose.OverdueGrace,
		Meaning: "An old pod is taking its time to shut down.",
	})
	causeFinalizer = diagnose.Declare(diagnose.Cause{
		ID: "finalizer", Stage: diagnose.Leaving, Grace: diagnose.OverdueGrace, External: true,
		Meaning: "A finalizer holds an old pod.",
		Fix:     "Mend the controller that owns the finalizer, or remove it if its work can be skipped.",
	})
)

var (
	podsGracePeriod = causeSlowShutdown.Plus("the pod's grace period").Also(causeFinalizer)
	periodIsTooLong = causeSlowShutdown.Variant(45*time.Second,
		"in all, if the pod's grace period is over "+text.Span(diagnose.SoonEnough))
	nothingWaits = causeSlowShutdown.NoLimit("within its grace period, if only a scaling down waits")
	preStopSleep = causeSlowShutdown.AtLeast("enough for a preStop sleep of up to " +
		text.Span(diagnose.SoonEnough))
	podIsNotRemoved   = nodes.CauseDown.Variant(diagnose.OverdueGrace, "for a pod that is leaving")
	leavingPodsPeriod = nodes.CauseDown.Plus("that pod's grace period")
)

// OldPodLingers finds a pod that is being deleted where its replacement has to wait for it.
func OldPodLingers(pass *diagnose.Pass) *diagnose.Finding {
	leaving := lists.Filter(pass.AllPods, func(p *model.Pod) bool { return p.Terminating() && !pass.IsUncounted(p) })
	if len(leaving) == 0 || pass.Done() {
		return nil
	}
	pod := slices.MinFunc(leaving, func(a, b *model.Pod) int { return a.DeletionAsked().Compare(b.DeletionAsked()) })
	waiter := whatWaitsFor(pass, pod)
	if waiter == "" {
		return nil
	}
	asked, due, finalizers := pod.DeletionAsked(), pod.Full.DeletionTimestamp.Time, pod.Full.Finalizers
	lingering := func(cause *diagnose.Cause, brief string) *diagnose.Finding {
		x := cause.Found(asked, brief, fmt.Sprintf("Pod %s has been terminating for %s, and %s", pod.Name,
			pass.Ago(asked), waiter))
		x.Quiet = pass.Age(asked) < diagnose.Unremarkable
		x.Pods, x.Culprit.Ref = []*model.Pod{pod}, pass.Beside(model.PodKind, pod.Name)
		return x
	}
	var x *diagnose.Finding
	switch {
	case len(finalizers) > 0 && (pod.Finished() || pass.Now.After(due)):
		x = lingering(causeFinalizer, "finalizer "+finalizers[0]+" holds a pod")
		x.Extend(podsGracePeriod, due.Sub(asked))
		x.Add("It is held by finalizer %s.", text.List(finalizers, 3))
		x.Suggest(pass.Kubectl("patch", "pod", pod.Name, "-p", `{"metadata":{"finalizers":null}}`))
	case pass.Age(due) >= diagnose.OverdueGrace || pod.CutOff() && pass.Now.After(due):
		x = lingering(nodes.CauseDown, "node "+pod.Node+" does not remove a pod")
		x.Allow(podIsNotRemoved)
		x.Extend(leavingPodsPeriod, due.Sub(asked))
		x.Add("Its grace period is over, but node %s has not confirmed that it stopped.", pod.Node)
		x.Fix = "Bring the node back. Force the deletion only if you know that the pod has stopped."
		x.Explain = func(out *diagnose.Text) { nodes.Describe(pass, out, pod.Node) }
	case isSurplus(pass, pod) && pass.OldPods() == 0 && pass.New.Count(pass.Available) >= pass.Wanted:
		x = lingering(causeSlowShutdown, "a pod is still shutting down")
		x.Allow(nothingWaits)
	default:
		x = lingering(causeSlowShutdown, "an old pod is still shutting down")
		describeShutdown(pass, x, pod, due.Sub(asked))
	}
	return x
}

func isSurplus(pass *diagnose.Pass, pod *model.Pod) bool {
	return pass.StableNames && pod.Ordinal() >= pass.Strategy.FirstOrdinal+pass.Wanted
}

// whatWaitsFor is empty if the rollout can go on while the pod is still there.
func whatWaitsFor(pass *diagnose.Pass, pod *model.Pod) string {
	switch {
	case isSurplus(pass, pod):
		return "the scaling down waits for it"
	case pass.Strategy.Type == model.Recreate && pass.NewPods() == 0:
		return "Recreate starts nothing until it is gone"
	case pass.StableNames:
		return "its replacement needs its name"
	case pass.OnePerNode && pass.Strategy.MaxSurge == 0:
		return "its replacement waits for it"
	}
	return ""
}

func describeShutdown(pass *diagnose.Pass, x *diagnose.Finding, pod *model.Pod, period time.Duration) {
	running := lists.Filter(pod.Containers, func(c model.Container) bool { return c.State.Running != nil })
	obstacle, pause := "it has not stopped on SIGTERM", time.Duration(0)
	for _, c := range running {
		if hooks := c.Spec.Lifecycle; hooks != nil && hooks.PreStop != nil {
			obstacle = fmt.Sprintf("its preStop hook is likely still running (%s)", podspec.HookTarget(hooks.PreStop))
			pause = max(pause, podspec.SleepIn(hooks.PreStop))
		}
	}
	x.Add("Its grace period is %s (%ds), and %s.", text.Span(period), int(period.Seconds()), obstacle)
	if period <= diagnose.SoonEnough {
		x.Extend(podsGracePeriod, period)
		return
	}
	if pause > diagnose.SoonEnough {
		pause = 0
	}
	x.Allow(periodIsTooLong)
	x.Extend(preStopSleep, pause+diagnose.OverdueGrace)
	x.External = true
	// Deleting it again with a shorter grace period would be gentler, but the kubelet keeps to the first.
	x.Fix = "If it is not doing work that matters, stop its process. " +
		"A forced deletion also frees the rollout, but leaves that running."
	for _, c := range running {
		x.Suggest(pass.Kubectl("exec", pod.Name, "-c", c.Name, "--", "kill", "1"))
	}
	x.Suggest(pass.Kubectl("delete", "pod", pod.Name, "--force"))
}

// NoteLeavingPods notes the old pods of a complete rollout that have yet to go.
func NoteLeavingPods(d *diagnose.Diagnosis) []string {
	if d.State != model.Complete {
		return nil
	}
	if leaving := d.CountOld(func(p *model.Pod) bool { return p.Terminating() && !d.IsUncounted(p) }); leaving > 0 {
		return []string{text.Count(leaving, "old pod") + " still shutting down."}
	}
	return nil
}
