package diagnose

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
)

// argoAborted finds a Rollout that was aborted by hand or at its deadline.
func argoAborted(f *facts) *finding {
	c := f.Canary
	if !f.Promotable || !abortedWithoutChecks(c) {
		return nil
	}
	x := causeCanaryAborted.found(f.abortedAt(), "aborted"+atStep(c), "It was aborted"+atStep(c))
	if c.Trigger == model.ByDeadline {
		x.brief, x.summary = "aborted at its deadline", x.summary+", as it made no progress until its deadline"
	}
	for _, check := range checksWith(c, model.CheckInconclusive) {
		x.add("Its analysis had been inconclusive: %s.", check)
	}
	f.describeAbort(x)
	return x
}

// argoUnobserved finds a change that the controller of Argo Rollouts has not looked at.
func argoUnobserved(f *facts) *finding {
	if !f.Promotable || f.Observed || f.Canary.Invalid.Message != "" || awaitsRefusedRevision(f) {
		return nil
	}
	changed := model.Latest(model.LastEdit(f.Object).Time, model.LastEdit(f.TemplateHolder()).Time)
	observation := model.Observation{Cause: causeControllerSilent.ID, Object: f.Ref}
	x := causeControllerSilent.found(f.observedSince(observation, changed), f.Canary.Tool+" has not acted",
		fmt.Sprintf("The controller of %s has not looked at the latest change to it", f.Canary.Tool))
	return f.suspectController(x)
}

// argoIdle finds a Rollout that is due to go on, has nothing in its way, and does not.
func argoIdle(f *facts) *finding {
	if !f.Promotable {
		return nil
	}
	c := f.Canary
	last := model.Latest(f.lastActivity(), c.Wait.Until, c.AbortedAt)
	for _, pod := range f.pods {
		last = model.Latest(last, pod.ReadyChanged.Add(f.MinReady))
	}
	isDue := c.Wait.For == model.AwaitsPods || c.Wait.For == model.AwaitsRestart || c.Wait.For == model.AwaitsTimer
	// An abort or a promotion is a write to the status, which leaves no time of its own in the spec.
	last = model.Latest(last, lastStatusChange(f.Object))
	if !isDue || last.After(f.now) || !f.PodsSeen() || f.Paused || f.hasObstacle() {
		return nil
	}
	observation := model.Observation{
		Cause: causeControllerIdle.ID, Figures: [2]model.Counts{{Pods: int32(len(f.pods)), Updated: int32(c.Step)}, f.Reported},
	}
	x := causeControllerIdle.found(f.observedSince(observation, last), c.Tool+" does nothing",
		fmt.Sprintf("Nothing is in the way, yet %s does not go on%s: %s", c.Tool, atStep(c), f.Updated()))
	if c.Wait.For == model.AwaitsRestart {
		x.brief, x.summary = "its restart does not go on", "Its restart does not go on"
		x.add("%s evicts the pods, which a PodDisruptionBudget can forbid.", c.Tool)
		x.suggest(f.Kubectl("get", "poddisruptionbudgets"))
	}
	return f.suspectController(x)
}

func lastStatusChange(object model.Object) (last time.Time) {
	if ro, ok := object.(*model.ArgoRollout); ok {
		for _, condition := range ro.Status.Conditions {
			last = model.Latest(last, condition.LastUpdateTime.Time)
		}
	}
	return last
}
