package kinds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// Flagger's defaults.
const (
	flaggerInterval, flaggerShortestInterval = time.Minute, 10 * time.Second
	flaggerHookTimeout                       = 10 * time.Second
	flaggerDeadline                          = 600
	// flaggerIterations is what it does in place of weights, where nothing can split the traffic.
	flaggerIterations = 10
)

// A flaggerStage is Flagger's phase, corrected by what has been deployed since it last looked.
type flaggerStage int

const (
	initializing flaggerStage = iota
	resting
	// unnoticed is a new template that Flagger will find when it next looks.
	unnoticed
	trying
	promoting
	failed
)

func (s flaggerStage) precedesPromotion() bool { return s == unnoticed || s == trying || s == failed }

// A flaggerRun is the latest try of a release.
type flaggerRun struct {
	*model.FlaggerCanary
	flaggerPair
	index        Index
	releases     []flaggerRelease
	deployedGist string
	stage        flaggerStage
	// phaseBegan is when Flagger entered its phase. began is when the run did, for as long as that lasts.
	phaseBegan, began time.Time
}

func newFlaggerRun(canary *model.FlaggerCanary, pair flaggerPair, index Index) flaggerRun {
	run := flaggerRun{FlaggerCanary: canary, flaggerPair: pair, index: index, releases: releasesOf(pair.target, index)}
	for _, condition := range canary.Status.Conditions {
		run.phaseBegan, run.began = condition.LastUpdateTime.Time, condition.LastTransitionTime.Time
	}
	if pair.target != nil {
		run.deployedGist = gistOf(pair.target.Template)
	}
	run.stage = run.findStage()
	return run
}

// findStage goes by times and templates, since the status has no generation, and its hashes are Flagger's own.
func (run flaggerRun) findStage() flaggerStage {
	deployed := run.deployedAt()
	differs := run.target != nil && run.primary != nil && run.deployedGist != gistOf(run.primary.Template)
	switch run.Status.Phase {
	case "", model.FlaggerInitializing:
		return initializing
	case model.FlaggerWaiting:
		return trying
	case model.FlaggerProgressing, model.FlaggerWaitingPromotion:
		if differs && deployed.After(run.Status.LastTransitionTime.Time) {
			return unnoticed
		}
		return trying
	case model.FlaggerPromoting, model.FlaggerFinalising:
		return promoting
	case model.FlaggerFailed:
		switch {
		case differs && deployed.After(run.phaseBegan):
			return unnoticed
		case !differs && run.failedOnOtherTemplate():
			return resting // the phase stays until the next run
		}
		return failed
	}
	if differs && deployed.After(run.primary.Began()) {
		return unnoticed
	}
	return resting
}

// deployedAt is when the target was given its template.
func (run flaggerRun) deployedAt() time.Time {
	if run.target == nil {
		return time.Time{}
	}
	folded := *run.target
	if folded.New != nil {
		folded.New, folded.Old = run.releases[0].Revision, nil
		for _, release := range run.releases[1:] {
			folded.Old = append(folded.Old, release.Revision)
		}
	}
	return folded.Began()
}

// failedOnOtherTemplate tells a release that has been reverted from one that changed only config. It goes by which
// revision was scaled down at the failure.
func (run flaggerRun) failedOnOtherTemplate() bool {
	const sameMoment = 5 * time.Second
	return run.target != nil && slices.ContainsFunc(run.target.Old, func(old *model.Revision) bool {
		return old.Template != nil && revisionGist(old, run.index) != run.deployedGist &&
			run.phaseBegan.Sub(model.LastEdit(old.Object).Time) < sameMoment
	})
}

func (run flaggerRun) trial(r *model.Rollout) *model.Canary {
	status := &run.Status
	c := &model.Canary{
		Tool: "Flagger", Phase: string(status.Phase), Suspended: run.Spec.Suspend,
		OnTrial: run.stage != initializing && run.stage != resting, Aborted: run.stage == failed,
		Running: run.stage == trying || run.stage == promoting || run.stage == unnoticed && isRunning(status.Phase),
		Stable:  r.New, TrackedConfig: slices.Sorted(maps.Keys(status.TrackedConfigs)),
		Moved: model.Latest(status.LastTransitionTime.Time, model.LastEdit(run.FlaggerCanary).Time), Pace: run.slowestTurn(),
	}
	run.readSteps(c)
	if c.OnTrial {
		c.Stable = flaggerStable(r, run.index)
	}
	if c.Stable != nil && !c.Running {
		c.Trusted = []*model.Revision{c.Stable}
	}
	switch run.stage {
	case initializing:
		c.Wait = model.Wait{For: model.AwaitsController, Name: "Flagger to set up the primary"}
		if run.target == nil && flaggerUses(run.FlaggerCanary) != nil {
			target := run.Spec.TargetRef
			c.Invalid = model.Refusal{Message: fmt.Sprintf("its target, %s %s, was not found", target.Kind, target.Name), Since: c.Moved}
		}
	case unnoticed:
		c.Step, c.Wait = 0, model.Wait{For: model.AwaitsController, Name: "Flagger to notice the change"}
	case trying:
		c.Began = run.began
		run.readProgress(c, r)
	case promoting:
		c.Began, c.Step, c.Wait = run.began, len(c.Steps)-1, model.Wait{For: model.AwaitsPods}
	case failed:
		c.Step, c.AbortedAt = model.UnknownStep, run.phaseBegan
	case resting:
	}
	if run.stage == trying || run.stage == failed {
		c.Failures, c.FailureLimit = status.FailedChecks, max(1, int32(run.Spec.Analysis.Threshold))
	}
	if c.Suspended && c.Wait.For != "" {
		c.Wait = model.Wait{For: model.AwaitsResume, Since: model.LastEdit(run.FlaggerCanary).Time}
	}
	return c
}

func isRunning(phase model.FlaggerPhase) bool {
	return phase == model.FlaggerProgressing || phase == model.FlaggerWaitingPromotion
}

func flaggerIntervalOf(analysis *model.FlaggerAnalysis) time.Duration {
	interval, err := time.ParseDuration(analysis.Interval)
	if err != nil {
		return flaggerInterval
	}
	return max(interval, flaggerShortestInterval)
}

// slowestTurn is the longest that Flagger takes from one look to the next, if every webhook uses all its time.
func (run flaggerRun) slowestTurn() time.Duration {
	turn := flaggerIntervalOf(&run.Spec.Analysis)
	for _, hook := range run.Spec.Analysis.Webhooks {
		timeout, _ := time.ParseDuration(hook.Timeout) // most have none
		turn += cmp.Or(timeout, flaggerHookTimeout) * time.Duration(hook.Retries+1)
	}
	return turn
}

// gateOf names the webhooks of a type. It is empty if there is none.
func gateOf(analysis *model.FlaggerAnalysis, kind model.FlaggerHookType) string {
	var names []string
	for _, hook := range analysis.Webhooks {
		if hook.Type == kind {
			names = append(names, hook.Name)
		}
	}
	return text.List(names, 2)
}

// readSteps gives the stages of a run as steps, and leaves it after the last.
func (run flaggerRun) readSteps(c *model.Canary) {
	analysis := &run.Spec.Analysis
	gate := func(kind model.FlaggerHookType) {
		if gateOf(analysis, kind) != "" {
			c.Steps = append(c.Steps, model.CanaryStep{Kind: model.PauseStep, Name: "gate"})
		}
	}
	c.Style, c.Iterations = model.Gradual, int32(analysis.Iterations)
	if c.Iterations == 0 && (run.Spec.Provider == "kubernetes" || run.Status.Iterations > 0) {
		c.Iterations = flaggerIterations
	}
	if c.Iterations > 0 {
		c.Style = model.BlueGreen
	}
	gate(model.RolloutGate)
	c.Steps = append(c.Steps, model.CanaryStep{Kind: model.ScaleStep, Name: "start"})
	switch {
	case run.Spec.SkipAnalysis:
	case c.Iterations > 0:
		c.Steps = append(c.Steps, model.CanaryStep{Kind: model.AnalysisStep})
		gate(model.PromotionGate)
	default:
		for _, weight := range flaggerWeights(analysis) {
			c.Steps = append(c.Steps, model.CanaryStep{Kind: model.WeightStep, Percent: weight})
		}
		gate(model.PromotionGate)
	}
	c.Steps = append(c.Steps, model.CanaryStep{Kind: model.ScaleStep, Name: "promotion"})
	c.Step = len(c.Steps)
}

func flaggerWeights(analysis *model.FlaggerAnalysis) (weights []int32) {
	const whole = 100
	step, most := int32(analysis.StepWeight), min(whole, cmp.Or(int32(analysis.MaxWeight), whole))
	if step <= 0 {
		for _, weight := range analysis.StepWeights {
			weights = append(weights, min(whole, int32(weight)))
		}
		return weights
	}
	for weight := int32(0); weight < most; weights = append(weights, weight) {
		weight = min(whole, weight+min(whole, step))
	}
	return weights
}

// reach puts a run at the step that has a weight or an iteration, or with neither at its start.
func reach(c *model.Canary, weight, iteration int32) {
	c.Step = slices.IndexFunc(c.Steps, func(step model.CanaryStep) bool { return step.Kind == model.ScaleStep })
	c.Iteration = min(iteration, c.Iterations)
	for i, step := range c.Steps {
		if step.Kind == model.WeightStep && step.Percent <= weight || step.Kind == model.AnalysisStep && iteration > 0 {
			c.Step = i
		}
	}
}

func (run flaggerRun) readProgress(c *model.Canary, r *model.Rollout) {
	status, analysis := &run.Status, &run.Spec.Analysis
	weight := status.CanaryWeight
	reach(c, weight, status.Iterations)
	target := cmp.Or(run.target, r)
	switch {
	case status.Phase == model.FlaggerWaiting:
		c.Step, c.Wait = 0, model.Wait{For: model.AwaitsGate, Name: gateOf(analysis, model.RolloutGate), Since: run.phaseBegan}
	case status.Phase == model.FlaggerWaitingPromotion:
		c.Step, c.Iteration = len(c.Steps)-2, c.Iterations
		c.Wait = model.Wait{For: model.AwaitsGate, Name: gateOf(analysis, model.PromotionGate), Since: run.phaseBegan}
		for _, step := range c.Steps { // the status says zero here, but the routes stay
			weight = max(weight, step.Percent)
		}
	case run.target != nil && !target.ReportedDone():
		c.Wait = model.Wait{For: model.AwaitsPods}
		if r.Deadline = target.Deadline; target.Reported.Available == 0 {
			limit := seconds(cmp.Or(run.Spec.ProgressDeadlineSeconds, flaggerDeadline))
			r.Deadline = model.Earliest(r.Deadline, model.Latest(run.began, run.deployedAt()).Add(limit))
		}
	default:
		c.Wait = model.Wait{For: model.AwaitsAnalysis}
	}
	if c.Style == model.Gradual {
		c.Weight = &model.Weight{Set: weight, Reached: weight, Routed: true}
	}
}
