package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

// The stages that stand for a blue-green release's steps.
const (
	previewStage = "preview"
	switchStage  = "switch"
)

// readArgoTrial needs the rollout's revisions.
func readArgoTrial(r *model.Rollout, ro *model.ArgoRollout, index Index) *model.Canary {
	status := &ro.Status
	c := &model.Canary{Tool: "Argo Rollouts", Style: model.Gradual, Phase: status.Phase}
	for _, revision := range r.Revisions() {
		if argoHash(revision) == status.StableRS {
			c.Stable = revision
		}
	}
	c.OnTrial = status.StableRS != "" && status.StableRS != status.CurrentPodHash
	if !r.Observed && c.Stable != nil {
		c.OnTrial = c.Stable != r.New
	}
	// The status is that of the last template which the controller saw, and a full promotion overrules an abort.
	isCurrent := r.Observed || r.New != nil && argoHash(r.New) == status.CurrentPodHash
	c.Aborted = status.Abort && c.OnTrial && isCurrent && !status.PromoteFull
	if c.Aborted {
		c.AbortedAt = status.AbortedAt.Time
	}
	readWaysBack(c, r, ro)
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
	c.Wait = argoWait(c, r, ro)
	if c.Aborted {
		c.Step = model.UnknownStep // an abort sets the index back
	}
	readAnalyses(c, r, ro, index)
	return c
}

// readWaysBack finds the old revisions that keep their pods, and those to which the controller goes without a trial.
func readWaysBack(c *model.Canary, r *model.Rollout, ro *model.ArgoRollout) {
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

func isInRollbackWindow(old, stable *model.Revision, r *model.Rollout, ro *model.ArgoRollout) bool {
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

func readSteps(c *model.Canary, r *model.Rollout, spec *model.ArgoCanary, status *model.ArgoStatus) {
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
		step := argoStep(written)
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
	if c.OnTrial {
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

func argoStep(step model.ArgoStep) model.CanaryStep {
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
		return seconds(int32(n))
	}
	length, _ := time.ParseDuration(written.String())
	return length
}

// readBlueGreen gives the stages of the release as steps.
func readBlueGreen(c *model.Canary, r *model.Rollout, spec *model.ArgoBlueGreen, status *model.ArgoStatus) {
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
	isPaused := slices.ContainsFunc(status.PauseConditions, func(p model.ArgoPause) bool { return !isInconclusive(p) })
	if spec.AutoPromotionEnabled != nil && !*spec.AutoPromotionEnabled {
		reach(model.CanaryStep{Kind: model.PauseStep}, isPaused)
	} else if spec.AutoPromotionSeconds > 0 {
		reach(model.CanaryStep{Kind: model.PauseStep, Length: new(seconds(spec.AutoPromotionSeconds))}, isPaused)
	}
	wasLetGo := status.BlueGreen.PreAnalysis.Status == model.AnalysisSuccessful || status.ControllerPause
	reach(model.CanaryStep{Kind: model.ScaleStep, Name: switchStage},
		switched || status.PromoteFull || wasLetGo && len(status.PauseConditions) == 0)
	if spec.PostPromotionAnalysis != nil {
		reach(model.CanaryStep{Kind: model.AnalysisStep}, switched)
	}
	if !c.OnTrial {
		c.Step = len(c.Steps)
	} else if switched && r.New != nil {
		c.Weight = &model.Weight{Set: 100, Reached: 100, Routed: true}
	}
}

func isInconclusive(pause model.ArgoPause) bool {
	return strings.HasPrefix(pause.Reason, "Inconclusive")
}

func argoWait(c *model.Canary, r *model.Rollout, ro *model.ArgoRollout) model.Wait {
	status := &ro.Status
	pauses := status.PauseConditions
	inconclusive := slices.IndexFunc(pauses, isInconclusive)
	var step model.CanaryStep
	if c.AtStep() {
		step = c.Steps[c.Step]
	}
	weights := status.Canary.Weights
	switch {
	case !c.OnTrial && ro.Spec.RestartAt.After(status.RestartedAt.Time):
		return model.Wait{For: model.AwaitsRestart, Since: ro.Spec.RestartAt.Time}
	case !c.OnTrial:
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
func isBackOnStable(c *model.Canary, r *model.Rollout, status *model.ArgoStatus) bool {
	isWhole := c.Stable != nil && c.Stable.Scale.Reported.Available >= r.Wanted
	return isWhole && !status.AbortedAt.IsZero() && (c.Weight == nil || c.Weight.Reached == 0)
}

func analysisName(c *model.Canary, ro *model.ArgoRollout) string {
	var analysis *model.ArgoAnalysis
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

func readArgoEvents(r *model.Rollout) {
	findAbortedStep(r)
	// The condition that tells of a missed deadline is overwritten at once, so that only the event is left.
	for _, e := range r.Events[r.UID()] {
		if c := r.Canary; tellsOfAbort(e, c) && isArgoTimeout(e.Message) {
			c.AbortMessage, c.Trigger = e.Message, model.ByDeadline
		}
	}
}

func tellsOfAbort(e *model.Event, c *model.Canary) bool {
	return c.Aborted && e.Reason == "RolloutAborted" && e.Last.Sub(c.AbortedAt).Abs() <= 2*time.Second
}

func isArgoTimeout(message string) bool { return strings.Contains(message, "timed out progressing") }

// findAbortedStep counts the steps that had been completed, where no analysis tells at which one it was aborted.
func findAbortedStep(r *model.Rollout) {
	c := r.Canary
	if !c.Aborted || c.Step != model.UnknownStep || c.Style != model.Gradual {
		return
	}
	events := slices.DeleteFunc(slices.Clone(r.Events[r.UID()]), func(e *model.Event) bool {
		return e.Last.Before(r.Began())
	})
	completed := func(e *model.Event) (n int) {
		_, _ = fmt.Sscanf(e.Message, "Rollout step %d/", &n) // any other event counts as none
		return n
	}
	isTheAbort := func(e *model.Event) bool { return tellsOfAbort(e, c) }
	wasRetried := func(e *model.Event) bool { return e.Reason == "RolloutAborted" && e.Count > 1 }
	if !slices.ContainsFunc(events, isTheAbort) || slices.ContainsFunc(events, wasRetried) || mayLackEvents(r) {
		return
	}
	last := slices.MaxFunc(events, func(a, b *model.Event) int { return cmp.Compare(completed(a), completed(b)) })
	c.Step = min(completed(last), len(c.Steps))
}

// mayLackEvents is true once the controller may have dropped events about the steps. Those are not warnings.
func mayLackEvents(r *model.Rollout) bool {
	normal := slices.DeleteFunc(slices.Clone(r.Events[r.UID()]), func(e *model.Event) bool { return e.Warning })
	return upstream.MayBeThrottled(normal)
}
