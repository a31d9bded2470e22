package argo

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// The stages that stand for a blue-green release's steps.
const (
	previewStage = "preview"
	switchStage  = "switch"
)

// readCanary needs the rollout's revisions.
func readCanary(r *model.Rollout, ro *Rollout, index kinds.Index) *model.Canary {
	status := &ro.Status
	c := &model.Canary{Tool: toolName, Style: model.Gradual, Phase: status.Phase}
	for _, revision := range r.Revisions() {
		if hashOf(revision) == status.StableRS {
			c.Stable = revision
		}
	}
	c.Unpromoted = status.StableRS != "" && status.StableRS != status.CurrentPodHash
	if !r.Observed && c.Stable != nil {
		c.Unpromoted = c.Stable != r.New
	}
	// The status is that of the last template which the controller saw, and a full promotion overrules an abort.
	isCurrent := r.Observed || r.New != nil && hashOf(r.New) == status.CurrentPodHash
	c.Aborted = status.Abort && c.Unpromoted && isCurrent && !status.PromoteFull
	if c.Aborted {
		c.AbortedAt = status.AbortedAt.Time
	}
	readRollbackTargets(c, r, ro)
	findAbandoned(c, r, index)

	if blueGreen := ro.Spec.Strategy.BlueGreen; blueGreen != nil {
		readBlueGreen(c, r, blueGreen, status)
	} else if canary := ro.Spec.Strategy.Canary; canary != nil {
		readSteps(c, r, canary, status)
	}
	if !isCurrent {
		c.Step, c.Weight, c.Wait = 0, nil, model.Wait{For: model.AwaitsPods}
		return c
	}
	c.Wait = waitOf(c, r, ro)
	if c.Aborted {
		c.Step = model.UnknownStep // an abort sets the index back
	}
	readAnalyses(c, r, ro, index)
	return c
}

// readRollbackTargets finds the old revisions that keep their pods, and those to which the controller goes without a canary.
func readRollbackTargets(c *model.Canary, r *model.Rollout, ro *Rollout) {
	for _, old := range r.Old {
		until := standbyUntil(old)
		onStandby := !until.IsZero() && old != c.Stable && old.Live()
		if onStandby {
			c.Standby, c.StandbyUntil = append(c.Standby, old), model.Latest(c.StandbyUntil, until)
		}
		switchesAtOnce := onStandby && ro.Spec.Strategy.BlueGreen != nil
		if old == c.Stable || switchesAtOnce || isInRollbackWindow(old, c.Stable, r, ro) {
			c.Trusted = append(c.Trusted, old)
		}
	}
	// An abort gives the new revision the same mark as one on standby, and the controller cannot tell them apart.
	if c.Aborted && ro.Spec.Strategy.BlueGreen != nil && r.New != nil && r.New.Scale.Reported.Available > 0 {
		c.RetrySwitchesUntil = standbyUntil(r.New)
	}
}

func isInRollbackWindow(old, stable *model.Revision, r *model.Rollout, ro *Rollout) bool {
	if stable == nil || !old.Created().Before(stable.Created()) {
		return false
	}
	between := 0
	for _, other := range r.Revisions() {
		if other.Created().After(old.Created()) && other.Created().Before(stable.Created()) {
			between++
		}
	}
	return between < ro.Spec.RollbackWindow.Revisions
}

func readSteps(c *model.Canary, r *model.Rollout, spec *CanaryStrategy, status *Status) {
	whole := int64(100)
	if spec.TrafficRouting != nil && spec.TrafficRouting.MaxTrafficWeight > 0 {
		whole = int64(spec.TrafficRouting.MaxTrafficWeight)
	}
	percent := func(weight int32) int32 { return int32(100 * int64(weight) / whole) }
	c.Step = min(max(status.CurrentStepIndex, 0), len(spec.Steps))
	if status.PromoteFull {
		c.Step = len(spec.Steps)
	}
	weight := model.Weight{Routed: spec.TrafficRouting != nil}
	for i, written := range spec.Steps {
		step := stepOf(written)
		if written.SetWeight != nil {
			step.Percent = percent(*written.SetWeight)
		}
		if step.Kind == model.WeightStep && i <= c.Step {
			weight.Set = step.Percent
		}
		c.Steps = append(c.Steps, step)
	}
	switch {
	case c.Aborted:
		weight.Set = 0
	case !c.AtStep():
		weight.Set = 100
	}
	if routed := status.Canary.Weights; weight.Routed && routed != nil {
		weight.Reached = percent(routed.Canary.Weight)
	} else if !weight.Routed {
		weight.Reached = shareOfAvailable(r)
	}
	if c.Unpromoted {
		c.Weight = &weight
	}
}

func shareOfAvailable(r *model.Rollout) int32 {
	var all int32
	for _, revision := range r.Revisions() {
		all += revision.Scale.Reported.Available
	}
	if all == 0 || r.New == nil {
		return 0
	}
	return (100*r.New.Scale.Reported.Available + all/2) / all
}

func stepOf(step Step) model.CanaryStep {
	switch {
	case step.SetWeight != nil:
		return model.CanaryStep{Kind: model.WeightStep}
	case step.Pause != nil && step.Pause.Duration != nil:
		return model.CanaryStep{Kind: model.PauseStep, Length: new(pauseLength(*step.Pause.Duration))}
	case step.Pause != nil:
		return model.CanaryStep{Kind: model.PauseStep}
	case step.Analysis != nil:
		return model.CanaryStep{Kind: model.AnalysisStep}
	case step.Experiment != nil:
		return model.CanaryStep{Kind: model.OtherStep, Name: "experiment"}
	case step.SetCanaryScale != nil:
		return model.CanaryStep{Kind: model.ScaleStep}
	case step.SetHeaderRoute != nil:
		return model.CanaryStep{Kind: model.OtherStep, Name: "header route"}
	case step.SetMirrorRoute != nil:
		return model.CanaryStep{Kind: model.OtherStep, Name: "mirror"}
	case step.Plugin != nil:
		return model.CanaryStep{Kind: model.OtherStep, Name: "plugin"}
	}
	return model.CanaryStep{Kind: model.OtherStep, Name: "step"}
}

// pauseLength reads seconds, or a number with a unit. The controller calls any other spec invalid.
func pauseLength(written intstr.IntOrString) time.Duration {
	if n, err := strconv.ParseInt(written.String(), 10, 32); err == nil {
		return kinds.Seconds(int32(n))
	}
	length, _ := time.ParseDuration(written.String())
	return length
}

// readBlueGreen gives the stages of the release as steps.
func readBlueGreen(c *model.Canary, r *model.Rollout, spec *BlueGreenStrategy, status *Status) {
	c.Style = model.BlueGreen
	reach := func(step model.CanaryStep, reached bool) {
		if reached {
			c.Step = len(c.Steps)
		}
		c.Steps = append(c.Steps, step)
	}
	switched := status.BlueGreen.ActiveSelector == status.CurrentPodHash
	reach(model.CanaryStep{Kind: model.ScaleStep, Name: previewStage}, true)
	if spec.PrePromotionAnalysis != nil {
		reach(model.CanaryStep{Kind: model.AnalysisStep}, status.BlueGreen.PreAnalysis.Name != "")
	}
	isPaused := slices.ContainsFunc(status.PauseConditions, func(p Pause) bool { return !isInconclusive(p) })
	if spec.AutoPromotionEnabled != nil && !*spec.AutoPromotionEnabled {
		reach(model.CanaryStep{Kind: model.PauseStep}, isPaused)
	} else if spec.AutoPromotionSeconds > 0 {
		reach(model.CanaryStep{Kind: model.PauseStep, Length: new(kinds.Seconds(spec.AutoPromotionSeconds))}, isPaused)
	}
	wasReleased := status.BlueGreen.PreAnalysis.Status == AnalysisSuccessful || status.ControllerPause
	reach(model.CanaryStep{Kind: model.ScaleStep, Name: switchStage},
		switched || status.PromoteFull || wasReleased && len(status.PauseConditions) == 0)
	if spec.PostPromotionAnalysis != nil {
		reach(model.CanaryStep{Kind: model.AnalysisStep}, switched)
	}
	if !c.Unpromoted {
		c.Step = len(c.Steps)
	} else if switched && r.New != nil {
		c.Weight = &model.Weight{Set: 100, Reached: 100, Routed: true}
	}
}

func isInconclusive(pause Pause) bool {
	return strings.HasPrefix(pause.Reason, "Inconclusive")
}

func waitOf(c *model.Canary, r *model.Rollout, ro *Rollout) model.Wait {
	status := &ro.Status
	pauses := status.PauseConditions
	inconclusive := slices.IndexFunc(pauses, isInconclusive)
	var step model.CanaryStep
	if c.AtStep() {
		step = c.Steps[c.Step]
	}
	weights := status.Canary.Weights
	switch {
	case !c.Unpromoted && ro.Spec.RestartAt.After(status.RestartedAt.Time):
		return model.Wait{For: model.AwaitsRestart, Since: ro.Spec.RestartAt.Time}
	case !c.Unpromoted:
		return waitForPodsUnless(r.Reported.Updated >= r.Wanted && r.Reported.Available >= r.Wanted)
	case ro.Spec.Paused:
		return model.Wait{For: model.AwaitsResume, Since: model.LastEdit(ro).Time}
	case c.Aborted:
		return waitForPodsUnless(isBackOnStable(c, r, status))
	case status.PromoteFull:
		return model.Wait{For: model.AwaitsPods}
	case inconclusive >= 0:
		return model.Wait{For: model.AwaitsDecision, Since: pauses[inconclusive].StartTime.Time}
	case len(pauses) > 0 && step.Length != nil:
		began := pauses[0].StartTime.Time
		return model.Wait{For: model.AwaitsTimer, Since: began, Until: began.Add(*step.Length)}
	case len(pauses) > 0:
		return model.Wait{For: model.AwaitsPromotion, Since: pauses[0].StartTime.Time}
	case step.Kind == model.AnalysisStep:
		return model.Wait{For: model.AwaitsAnalysis, Name: analysisName(c, ro)}
	case step.Kind == model.OtherStep:
		return model.Wait{For: model.AwaitsOther, Name: "its " + step.Name}
	case weights != nil && weights.Verified != nil && !*weights.Verified:
		return model.Wait{For: model.AwaitsTraffic}
	}
	return model.Wait{For: model.AwaitsPods}
}

func waitForPodsUnless(done bool) model.Wait {
	if done {
		return model.Wait{}
	}
	return model.Wait{For: model.AwaitsPods}
}

// isBackOnStable reports whether an abort has taken effect: the stable revision is whole, and gets all the traffic.
func isBackOnStable(c *model.Canary, r *model.Rollout, status *Status) bool {
	isWhole := c.Stable != nil && c.Stable.Scale.Reported.Available >= r.Wanted
	return isWhole && !status.AbortedAt.IsZero() && (c.Weight == nil || c.Weight.Reached == 0)
}

func analysisName(c *model.Canary, ro *Rollout) string {
	var analysis *Analysis
	switch blueGreen := ro.Spec.Strategy.BlueGreen; {
	case blueGreen == nil:
		analysis = ro.Spec.Strategy.Canary.Steps[c.Step].Analysis
	case c.Step == len(c.Steps)-1:
		analysis = blueGreen.PostPromotionAnalysis
	default:
		analysis = blueGreen.PrePromotionAnalysis
	}
	if len(analysis.Templates) != 1 {
		return ""
	}
	return analysis.Templates[0].Name
}
