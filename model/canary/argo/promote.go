package argo

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
)

func promoteDisabled(v *model.Verdict) error {
	if err := lacksCanary(v, "promoted"); err != nil {
		return err
	}
	switch c := v.Canary; {
	case c.Aborted:
		return fmt.Errorf("%s was aborted: retry it to run its steps again, or promote it fully", v.Ref)
	case v.Paused:
		return fmt.Errorf("%s is paused by hand, not at a step: resume it first", v.Ref)
	case !c.AtStep() || c.Style == model.BlueGreen && !isAtPause(c):
		return fmt.Errorf("%s is at no pause: it goes on by itself", v.Ref)
	}
	return nil
}

func isAtPause(c *model.Canary) bool {
	return slices.Contains([]model.Awaited{model.AwaitsPromotion, model.AwaitsTimer, model.AwaitsDecision}, c.Wait.For)
}

func planPromote(_ plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	c, shown := v.Canary, &v.Object.(*Rollout).Status
	write := statusPatch{
		shown: v.Rollout, advances: true, values: map[string]json.RawMessage{pauseConditionsPath: nil},
		tookEffect: func(live *Status) bool {
			wasResumed := len(shown.PauseConditions) > 0 && len(live.PauseConditions) == 0
			return !live.Abort && (wasResumed || live.CurrentStepIndex > shown.CurrentStepIndex)
		},
	}
	p := &plan.Plan{
		Title: "Promote", Summary: "promote past " + c.Position(), Changes: canary.Changes(v),
		Effect: canary.WhatFollows(v), Kubectl: []model.Command{pluginCommand(v.Rollout, "promote")},
	}
	stepIsUndecided := c.Wait.For == model.AwaitsDecision && shown.Canary.StepAnalysis.Status == AnalysisInconclusive
	switch {
	case stepIsUndecided:
		write.values[controllerPausePath], write.values[stepIndexPath] = nil, plan.Encode(c.Step+1)
	case c.Wait.For == model.AwaitsDecision:
		p.Summary, p.Effect = "promote", "The inconclusive analysis is run again."
	case c.Wait.For == model.AwaitsTimer:
		p.Warn("it cuts the pause short by %s", text.Span(max(0, c.Wait.Until.Sub(now))))
	case !isAtPause(c):
		write.values[stepIndexPath] = plan.Encode(c.Step + 1)
		p.Warn("it is at no pause, so this skips %s (%s) before that has finished", c.Position(), c.Steps[c.Step])
	}
	p.Steps = []plan.Step{write.take}
	canary.WarnIfUnfit(p, v, now)
	return p, nil
}

func promoteFullyDisabled(v *model.Verdict) error {
	if err := lacksCanary(v, "promoted"); err != nil {
		return err
	}
	if v.Object.(*Rollout).Status.PromoteFull && !v.Paused {
		return plan.AlreadyDone(fmt.Sprintf("%s is being promoted fully already", v.Ref))
	}
	return nil
}

func planPromoteFully(_ plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	c := v.Canary
	write := statusPatch{
		shown: v.Rollout, advances: true, values: map[string]json.RawMessage{promoteFullPath: plan.Encode(true)},
		tookEffect: func(live *Status) bool { return live.PromoteFull || live.StableRS == live.CurrentPodHash },
	}
	p := &plan.Plan{
		Title: "Fully promote", Summary: "promote fully", Changes: canary.Changes(v),
		Effect: fmt.Sprintf("Every pause and analysis that is left is skipped: %s replaces %s now.",
			v.New.Label(), c.StableLabel()),
		Kubectl: []model.Command{pluginCommand(v.Rollout, "promote", "--full")},
		Steps:   []plan.Step{write.take},
	}
	thenResume(p, v)
	canary.WarnIfUnfit(p, v, now)
	return p, nil
}
