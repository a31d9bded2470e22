package canary

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// WhatFollows says how far a canary goes by itself once it has left its present step.
func WhatFollows(v *model.Verdict) string {
	c := v.Canary
	var passed []string
	for i := c.Step + 1; i < len(c.Steps); i++ {
		if step := c.Steps[i]; step.Kind == model.PauseStep && step.Length == nil {
			way := text.Join(" ", "It goes on", through(passed))
			return fmt.Sprintf("%s to step %d of %d, where it pauses again.", way, i+1, len(c.Steps))
		}
		passed = append(passed, c.Steps[i].String())
	}
	if c.Style == model.BlueGreen {
		return fmt.Sprintf("All live traffic switches from %s to %s.", c.StableLabel(), v.New.Label())
	}
	return fmt.Sprintf("%s to 100%%, and does not wait for you again: %s replaces %s.",
		text.Join(" ", "It goes on", through(passed)), v.New.Label(), c.StableLabel())
}

func through(steps []string) string {
	if len(steps) == 0 {
		return ""
	}
	return "through " + text.List(steps, 5)
}

// WarnIfUnfit makes it take more than the usual confirmation to give a bad revision more traffic.
func WarnIfUnfit(p *plan.Plan, v *model.Verdict, now time.Time) {
	c, label := v.Canary, v.New.Label()
	serving, all := v.New.Count(model.Serving), v.New.Count((*model.Pod).Active)
	switch failing := v.FailingPods(v.New); {
	case c.Aborted && len(v.Causes) > 0:
		p.Block("%s was given up: %s", label, v.Causes[0].Brief)
	case failing > 0:
		p.Block("%s has %s failing", label, text.Count(failing, "pod"))
	case v.Comparison != nil && v.Comparison.Failure.Strong():
		p.Block("%s is worse than %s: %s", label, c.StableLabel(), v.Comparison.Failure.Clause())
	case v.State.Failing() && !failsOnlyInOldPods(v):
		p.Block("it is %s: %s", v.State, v.Brief)
	case v.Rejection(v.New) != nil:
		p.Block("%s was undone %s", label, v.Rejection(v.New).Account(now))
	case !v.PodsSeen():
		p.Warn("its pods are unseen, so nothing shows that they work")
	case serving < all:
		p.Warn("only %d of the %s of %s are ready", serving, text.Count(all, "pod"), label)
	case serving > 0:
		p.Reassure("%s has %s ready, and none failing", label, text.Count(serving, "pod"))
	}
	if v.Comparison != nil && v.Comparison.Failure.IsNews() && !v.Comparison.Failure.Strong() {
		p.Warn("%s, though that does not prove it worse than %s", v.Comparison.Failure.Brief(), c.StableLabel())
	}
	for _, check := range c.FailedChecks {
		if !c.Aborted {
			p.Warn("%s: %s", "analysis "+string(check.Result), check.Account())
		}
	}
}

// failsOnlyInOldPods is true where the canary may well be the fix.
func failsOnlyInOldPods(v *model.Verdict) bool {
	isNew := func(name string) bool {
		return slices.ContainsFunc(v.New.Pods, func(pod *model.Pod) bool { return pod.Name == name })
	}
	return !slices.ContainsFunc(v.Causes, func(cause model.Cause) bool {
		return slices.ContainsFunc(cause.Pods, isNew)
	}) && len(v.Causes[0].Pods) > 0
}

// Changes are all that the canary has and the stable revision lacks, which may be those of several releases.
func Changes(v *model.Verdict) []model.Difference {
	if v.Canary.Stable == nil {
		return nil
	}
	return podspec.Diff(v.Canary.Stable.Template, v.Template, podspec.Masked)
}
