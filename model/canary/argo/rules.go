package argo

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/controllers"
)

// aborted finds a Rollout that was aborted by hand or at its deadline.
func aborted(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if !canary.AbortedWithoutChecks(c) {
		return nil
	}
	x := canary.CauseAborted.Found(canary.AbortedAt(pass), "aborted"+canary.AtStep(c),
		"It was aborted"+canary.AtStep(c))
	if c.Trigger == model.ByDeadline {
		x.Brief, x.Summary = "aborted at its deadline", x.Summary+", as it made no progress until its deadline"
	}
	for _, check := range canary.ChecksWith(c, model.CheckInconclusive) {
		x.Add("Its analysis had been inconclusive: %s.", check)
	}
	canary.DescribeAbort(pass, x)
	return x
}

// unobserved finds a change that the controller of Argo Rollouts has not looked at.
func unobserved(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Observed || pass.Canary.Invalid.Message != "" ||
		controllers.AwaitsRefusedRevision(pass) {
		return nil
	}
	changed := model.Latest(model.LastEdit(pass.Object).Time, model.LastEdit(pass.TemplateHolder()).Time)
	observation := model.Observation{Cause: controllers.CauseSilent.ID, Object: pass.Ref}
	x := controllers.CauseSilent.Found(pass.ObservedSince(observation, changed), pass.Canary.Tool+" has not acted",
		fmt.Sprintf("The controller of %s has not looked at the latest change to it", pass.Canary.Tool))
	return canary.SuspectController(pass, x)
}

// idle finds a Rollout that is due to go on, has nothing in its way, and does not.
func idle(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	last := model.Latest(pass.LastActivity(), c.Wait.Until, c.AbortedAt)
	for _, pod := range pass.AllPods {
		last = model.Latest(last, pod.ReadyChanged.Add(pass.MinReady))
	}
	isDue := c.Wait.For == model.AwaitsPods || c.Wait.For == model.AwaitsRestart || c.Wait.For == model.AwaitsTimer
	// An abort or a promotion is a write to the status, which leaves no time of its own in the spec.
	last = model.Latest(last, lastStatusChange(pass.Object))
	if !isDue || last.After(pass.Now) || !pass.PodsSeen() || pass.Paused || pass.HasObstacle() {
		return nil
	}
	observation := model.Observation{
		Cause: controllers.CauseIdle.ID, Figures: [2]model.Counts{{Pods: int32(len(pass.AllPods)), Updated: int32(c.Step)}, pass.Reported},
	}
	x := controllers.CauseIdle.Found(pass.ObservedSince(observation, last), c.Tool+" does nothing",
		fmt.Sprintf("Nothing is in the way, yet %s does not go on%s: %s", c.Tool, canary.AtStep(c), pass.Updated()))
	if c.Wait.For == model.AwaitsRestart {
		x.Brief, x.Summary = "its restart does not go on", "Its restart does not go on"
		x.Add("%s evicts the pods, which a PodDisruptionBudget can forbid.", c.Tool)
		x.Suggest(pass.Kubectl("get", "poddisruptionbudgets"))
	}
	return canary.SuspectController(pass, x)
}

func lastStatusChange(object model.Object) (last time.Time) {
	if ro, ok := object.(*Rollout); ok {
		for _, condition := range ro.Status.Conditions {
			last = model.Latest(last, condition.LastUpdateTime.Time)
		}
	}
	return last
}
