package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var promote = Action{
	Name: model.Promote, Command: "promote", Help: "Let an Argo Rollout go on from its present step",
	disabled: func(v *model.Verdict) error {
		if err := notOnTrial(v, "promoted"); err != nil {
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
	},
	plan: planPromote,
}

var promoteFully = Action{
	Name: model.PromoteFully,
	disabled: func(v *model.Verdict) error {
		if err := notOnTrial(v, "promoted"); err != nil {
			return err
		}
		if v.Object.(*argo.Rollout).Status.PromoteFull && !v.Paused {
			return alreadyDone(fmt.Sprintf("%s is being promoted fully already", v.Ref))
		}
		return nil
	},
	plan: planPromoteFully,
}

func isAtPause(c *model.Canary) bool {
	return slices.Contains([]model.Awaited{model.AwaitsPromotion, model.AwaitsTimer, model.AwaitsDecision}, c.Wait.For)
}

func planPromote(_ Request, v *model.Verdict, now time.Time) (*Plan, error) {
	c, shown := v.Canary, &v.Object.(*argo.Rollout).Status
	write := steering{
		shown: v.Rollout, advances: true, values: map[string]json.RawMessage{pauseConditionsPath: nil},
		tookEffect: func(live *argo.Status) bool {
			wasLetGo := len(shown.PauseConditions) > 0 && len(live.PauseConditions) == 0
			return !live.Abort && (wasLetGo || live.CurrentStepIndex > shown.CurrentStepIndex)
		},
	}
	p := &Plan{
		Title: "Promote", Summary: "promote past " + c.Position(), Changes: changesOnTrial(v),
		Effect: whatFollows(v), Kubectl: argoCommand(v, "promote"),
	}
	stepIsUndecided := c.Wait.For == model.AwaitsDecision && shown.Canary.StepAnalysis.Status == argo.AnalysisInconclusive
	switch {
	case stepIsUndecided:
		write.values[controllerPausePath], write.values[stepIndexPath] = nil, encode(c.Step+1)
	case c.Wait.For == model.AwaitsDecision:
		p.Summary, p.Effect = "promote", "The inconclusive analysis is run again."
	case c.Wait.For == model.AwaitsTimer:
		p.warn("it cuts the pause short by %s", text.Span(max(0, c.Wait.Until.Sub(now))))
	case !isAtPause(c):
		write.values[stepIndexPath] = encode(c.Step + 1)
		p.warn("it is at no pause, so this skips %s (%s) before that has finished", c.Position(), c.Steps[c.Step])
	}
	p.Steps = []Step{write.take}
	p.warnOfUnfitCanary(v, now)
	return p, nil
}

// whatFollows says how far a trial goes by itself once it has left its present step.
func whatFollows(v *model.Verdict) string {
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

func planPromoteFully(_ Request, v *model.Verdict, now time.Time) (*Plan, error) {
	c := v.Canary
	write := steering{
		shown: v.Rollout, advances: true, values: map[string]json.RawMessage{promoteFullPath: encode(true)},
		tookEffect: func(live *argo.Status) bool { return live.PromoteFull || live.StableRS == live.CurrentPodHash },
	}
	p := &Plan{
		Title: "Fully promote", Summary: "promote fully", Changes: changesOnTrial(v),
		Effect: fmt.Sprintf("Every pause and analysis that is left is skipped: %s replaces %s now.",
			v.New.Label(), c.StableLabel()),
		Kubectl: argoCommand(v, "promote", "--full"),
		Steps:   []Step{write.take},
	}
	p.thenResume(v)
	p.warnOfUnfitCanary(v, now)
	return p, nil
}

// warnOfUnfitCanary makes it take more than the usual confirmation to give a bad revision more traffic.
func (p *Plan) warnOfUnfitCanary(v *model.Verdict, now time.Time) {
	c, label := v.Canary, v.New.Label()
	serving, all := v.New.Count(model.Serving), v.New.Count((*model.Pod).Active)
	switch failing := v.FailingPods(v.New); {
	case c.Aborted && len(v.Causes) > 0:
		p.doom("%s was given up: %s", label, v.Causes[0].Brief)
	case failing > 0:
		p.doom("%s has %s failing", label, text.Count(failing, "pod"))
	case v.Comparison != nil && v.Comparison.Failure.Strong():
		p.doom("%s is worse than %s: its pods log errors that those did not", label, c.StableLabel())
	case v.State.Failing() && !failsOnlyInOldPods(v):
		p.doom("it is %s: %s", v.State, v.Brief)
	case v.Rejection(v.New) != nil:
		p.doom("%s was undone %s", label, v.Rejection(v.New).Account(now))
	case !v.PodsSeen():
		p.warn("its pods are unseen, so nothing shows that they work")
	case serving < all:
		p.warn("only %d of the %s of %s are ready", serving, text.Count(all, "pod"), label)
	case serving > 0:
		p.reassure("%s has %s ready, and none failing", label, text.Count(serving, "pod"))
	}
	if v.Comparison != nil && v.Comparison.Failure != nil && !v.Comparison.Failure.Strong() {
		p.warn("its pods log errors, though too few were seen to call it worse than %s", c.StableLabel())
	}
	for _, check := range c.FailedChecks {
		if !c.Aborted {
			p.warn("%s: %s", "analysis "+string(check.Result), check.Account())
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

// changesOnTrial are all that the canary has and the stable revision lacks, which may be those of several releases.
func changesOnTrial(v *model.Verdict) []model.Difference {
	if v.Canary.Stable == nil {
		return nil
	}
	return podspec.Diff(v.Canary.Stable.Template, v.Template, podspec.Masked)
}
