package flagger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

// Flagger's defaults.
const (
	defaultInterval, shortestInterval = time.Minute, 10 * time.Second
	defaultHookTimeout                = 10 * time.Second
	defaultDeadline                   = 600
	// defaultIterations is what it does in place of weights, where nothing can split the traffic.
	defaultIterations = 10
)

// A runStage is Flagger's phase, corrected by what has been deployed since it last looked.
type runStage int

const (
	initializing runStage = iota
	resting
	// unnoticed is a new template that Flagger will find when it next looks.
	unnoticed
	analysing
	promoting
	failed
)

func (s runStage) precedesPromotion() bool { return s == unnoticed || s == analysing || s == failed }

// An analysisRun is Flagger's latest attempt to roll a release out.
type analysisRun struct {
	*Canary
	workloadPair
	index               kinds.Index
	releases            []targetRelease
	deployedFingerprint string
	stage               runStage
	// phaseBegan is when Flagger entered its phase. began is when the run did, for as long as that lasts.
	phaseBegan, began time.Time
}

func newRun(canary *Canary, pair workloadPair, index kinds.Index) analysisRun {
	run := analysisRun{Canary: canary, workloadPair: pair, index: index, releases: releasesOf(pair.target, index)}
	for _, condition := range canary.Status.Conditions {
		run.phaseBegan, run.began = condition.LastUpdateTime.Time, condition.LastTransitionTime.Time
	}
	if pair.target != nil {
		run.deployedFingerprint = fingerprintOf(pair.target.Template)
	}
	run.stage = run.findStage()
	return run
}

// findStage goes by times and templates, since the status has no generation, and its hashes are Flagger's own.
func (run analysisRun) findStage() runStage {
	deployed := run.deployedAt()
	differs := run.target != nil && run.primary != nil && run.deployedFingerprint != fingerprintOf(run.primary.Template)
	switch run.Status.Phase {
	case "", phaseInitializing:
		return initializing
	case phaseWaiting:
		return analysing
	case phaseProgressing, phaseWaitingPromotion:
		if differs && deployed.After(run.Status.LastTransitionTime.Time) {
			return unnoticed
		}
		return analysing
	case phasePromoting, phaseFinalising:
		return promoting
	case phaseFailed:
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
func (run analysisRun) deployedAt() time.Time {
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
func (run analysisRun) failedOnOtherTemplate() bool {
	const sameMoment = 5 * time.Second
	return run.target != nil && slices.ContainsFunc(run.target.Old, func(old *model.Revision) bool {
		return old.Template != nil && revisionFingerprint(old, run.index) != run.deployedFingerprint &&
			run.phaseBegan.Sub(model.LastEdit(old.Object).Time) < sameMoment
	})
}

// failedInPromotion goes by the weight, which Flagger takes back after any other failure.
func failedInPromotion(c *Canary) bool {
	return c.Status.Phase == phaseFailed && c.Status.CanaryWeight > 0
}

func (run analysisRun) progress(r *model.Rollout) *model.Canary {
	status := &run.Status
	c := &model.Canary{
		Tool: toolName, Phase: string(status.Phase), Suspended: run.Spec.Suspend,
		Unpromoted: run.stage != initializing && run.stage != resting, Aborted: run.stage == failed,
		Running: run.stage == analysing || run.stage == promoting || run.stage == unnoticed && isRunning(status.Phase),
		Stable:  r.New, TrackedConfig: slices.Sorted(maps.Keys(status.TrackedConfigs)),
		Moved: model.Latest(status.LastTransitionTime.Time, model.LastEdit(run.Canary).Time), Pace: run.longestInterval(),
	}
	run.readSteps(c)
	if c.Unpromoted {
		c.Stable = stableRevision(r, run.index)
	}
	if c.Stable != nil && !c.Running {
		c.Trusted = []*model.Revision{c.Stable}
	}
	switch run.stage {
	case initializing:
		c.Wait = model.Wait{For: model.AwaitsController, Name: "Flagger to set up the primary"}
		if run.target == nil && uses(run.Canary) != nil {
			target := run.Spec.TargetRef
			c.Invalid = model.Refusal{Message: fmt.Sprintf("its target, %s %s, was not found", target.Kind, target.Name), Since: c.Moved}
		}
	case unnoticed:
		c.Step, c.Wait = 0, model.Wait{For: model.AwaitsController, Name: "Flagger to notice the change"}
	case analysing:
		c.Began = run.began
		run.readProgress(c, r)
	case promoting:
		c.Began, c.Step, c.Wait = run.began, len(c.Steps)-1, model.Wait{For: model.AwaitsPods}
	case failed:
		c.Step, c.AbortedAt = model.UnknownStep, run.phaseBegan
		if failedInPromotion(run.Canary) {
			c.Step = len(c.Steps) - 1
		}
	case resting:
	}
	if run.stage == analysing || run.stage == failed {
		c.Failures, c.FailureLimit = status.FailedChecks, max(1, int32(run.Spec.Analysis.Threshold))
	}
	if c.Suspended && c.Wait.For != "" {
		c.Wait = model.Wait{For: model.AwaitsResume, Since: model.LastEdit(run.Canary).Time}
	}
	return c
}

func isRunning(phase Phase) bool {
	return phase == phaseProgressing || phase == phaseWaitingPromotion
}

func intervalOf(analysis *Analysis) time.Duration {
	interval, err := time.ParseDuration(analysis.Interval)
	if err != nil {
		return defaultInterval
	}
	return max(interval, shortestInterval)
}

// longestInterval is the longest that Flagger takes from one look to the next, if every webhook uses all its time.
func (run analysisRun) longestInterval() time.Duration {
	longest := intervalOf(&run.Spec.Analysis)
	for _, hook := range run.Spec.Analysis.Webhooks {
		timeout, _ := time.ParseDuration(hook.Timeout) // most have none
		longest += cmp.Or(timeout, defaultHookTimeout) * time.Duration(hook.Retries+1)
	}
	return longest
}

// gateOf names the webhooks of a type. It is empty if there is none.
func gateOf(analysis *Analysis, kind HookType) string {
	var names []string
	for _, hook := range analysis.Webhooks {
		if hook.Type == kind {
			names = append(names, hook.Name)
		}
	}
	return text.List(names, 2)
}

// readSteps gives the stages of a run as steps, and leaves it after the last.
func (run analysisRun) readSteps(c *model.Canary) {
	analysis := &run.Spec.Analysis
	gate := func(kind HookType) {
		if gateOf(analysis, kind) != "" {
			c.Steps = append(c.Steps, model.CanaryStep{Kind: model.PauseStep, Name: "gate"})
		}
	}
	c.Style, c.Iterations = model.Gradual, int32(analysis.Iterations)
	if c.Iterations == 0 && (run.Spec.Provider == "kubernetes" || run.Status.Iterations > 0) {
		c.Iterations = defaultIterations
	}
	if c.Iterations > 0 {
		c.Style = model.BlueGreen
	}
	gate(rolloutGate)
	c.Steps = append(c.Steps, model.CanaryStep{Kind: model.ScaleStep, Name: "start"})
	switch {
	case run.Spec.SkipAnalysis:
	case c.Iterations > 0:
		c.Steps = append(c.Steps, model.CanaryStep{Kind: model.AnalysisStep})
		gate(promotionGate)
	default:
		for _, weight := range weightsOf(analysis) {
			c.Steps = append(c.Steps, model.CanaryStep{Kind: model.WeightStep, Percent: weight})
		}
		gate(promotionGate)
	}
	c.Steps = append(c.Steps, model.CanaryStep{Kind: model.ScaleStep, Name: "promotion"})
	c.Step = len(c.Steps)
}

func weightsOf(analysis *Analysis) (weights []int32) {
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

func (run analysisRun) readProgress(c *model.Canary, r *model.Rollout) {
	status, analysis := &run.Status, &run.Spec.Analysis
	weight := status.CanaryWeight
	reach(c, weight, status.Iterations)
	target := cmp.Or(run.target, r)
	switch {
	case status.Phase == phaseWaiting:
		c.Step, c.Wait = 0, model.Wait{For: model.AwaitsGate, Name: gateOf(analysis, rolloutGate), Since: run.phaseBegan}
	case status.Phase == phaseWaitingPromotion:
		c.Step, c.Iteration = len(c.Steps)-2, c.Iterations
		c.Wait = model.Wait{For: model.AwaitsGate, Name: gateOf(analysis, promotionGate), Since: run.phaseBegan}
		for _, step := range c.Steps { // the status says zero here, but the routes stay
			weight = max(weight, step.Percent)
		}
	case run.target != nil && !target.ReportedDone():
		c.Wait = model.Wait{For: model.AwaitsPods}
		if r.Deadline = target.Deadline; target.Reported.Available == 0 {
			limit := kinds.Seconds(cmp.Or(run.Spec.ProgressDeadlineSeconds, defaultDeadline))
			r.Deadline = model.Earliest(r.Deadline, model.Latest(run.began, run.deployedAt()).Add(limit))
		}
	default:
		c.Wait = model.Wait{For: model.AwaitsAnalysis}
	}
	if c.Style == model.Gradual {
		c.Weight = &model.Weight{Set: weight, Reached: weight, Routed: true}
	}
}
