package model

import (
	"slices"
	"time"
)

// A Canary is how far a release has come that a controller tries out before it replaces the stable revision.
// It is the same for every such controller.
type Canary struct {
	// Tool names the controller in a sentence.
	Tool  string
	Style CanaryStyle
	// Phase is the controller's own word for where it stands.
	Phase string
	// Stable is the revision that was last promoted. It is nil if there is none, or if it is unseen.
	Stable *Revision
	// Unpromoted says that the new revision is being tried out, or was aborted, and has not replaced the stable one.
	Unpromoted bool
	// Aborted says that the controller has given up on the new revision, and goes back to the stable one.
	Aborted   bool
	AbortedAt time.Time
	// AbortMessage is the controller's word on why.
	AbortMessage string
	Trigger      Trigger
	// Invalid is its word on why it will not act on the spec at all.
	Invalid Refusal
	// Standby are replaced revisions that get no traffic, and keep their pods until StandbyUntil at the latest.
	Standby      []*Revision
	StandbyUntil time.Time
	// Abandoned are the old revisions whose last canary is known to have failed.
	Abandoned []*Revision
	// Trusted are the old revisions to which the controller goes back without running its steps.
	Trusted []*Revision
	// RetrySwitchesUntil is when the pods of an aborted blue-green revision go. Until then, a retry would give them all
	// live traffic at once. It is zero otherwise.
	RetrySwitchesUntil time.Time

	Steps []CanaryStep
	// Step is the index of the present step, or of the one at which it was aborted. It is len(Steps) after the last,
	// and UnknownStep where nothing tells.
	Step int
	// Weight is nil where the new pods get no share, as before a blue-green switch.
	Weight *Weight
	Wait   Wait

	// FailedChecks are those of the present canary, the gravest first.
	FailedChecks []FailedCheck
	// Failures counts against FailureLimit, the count at which the controller gives up. Both are zero where each check
	// has a limit of its own.
	Failures, FailureLimit int32

	// The rest is for a controller that looks at intervals, and is not steered by hand.

	// Running says that it has begun a canary, and has neither finished it nor given it up.
	Running   bool
	Suspended bool
	// Iteration counts the rounds of checks that have passed, where those take the place of weights.
	Iteration, Iterations int32
	// Began is when the running canary did, and Moved is when anything of it last changed.
	Began, Moved time.Time
	// Pace is the longest that it takes from one look to the next.
	Pace time.Duration
	// TrackedConfig is the config of which a change starts a canary, as in "configmap/settings".
	TrackedConfig []string
}

// A Trigger is what made a controller give a canary up. The zero value says that nothing tells.
type Trigger string

// The triggers.
const (
	ByChecks   Trigger = "checks"
	ByDeadline Trigger = "deadline"
	ByWebhook  Trigger = "webhook"
)

// UnknownStep stands for a step that the controller has left no trace of.
const UnknownStep = -1

// A CanaryStyle is a way of trying a release out. JSON holds these names.
type CanaryStyle string

// The styles.
const (
	Gradual   CanaryStyle = "canary"
	BlueGreen CanaryStyle = "blue-green"
)

// A StepKind is what a step does. JSON holds these names.
type StepKind string

// The kinds of step.
const (
	WeightStep   StepKind = "weight"
	PauseStep    StepKind = "pause"
	AnalysisStep StepKind = "analysis"
	ScaleStep    StepKind = "scale"
	OtherStep    StepKind = "other"
)

// A CanaryStep is one step of a canary.
type CanaryStep struct {
	Kind StepKind
	// Percent is the share that a WeightStep sets.
	Percent int32
	// Length is that of a PauseStep. It is nil for a pause with no end.
	Length *time.Duration
	// Name is a word or two for a step of another kind, and may tell one analysis from another.
	Name string
}

// A Weight is the new revision's share, in percent.
type Weight struct {
	Set, Reached int32
	// Routed says that a router splits the traffic. Otherwise the share is that of the available pods.
	Routed bool
}

// An Awaited is what a canary waits for. JSON holds these names.
type Awaited string

// The things that are waited for. The zero value is nothing.
const (
	AwaitsPods      Awaited = "pods"
	AwaitsTimer     Awaited = "timer"
	AwaitsAnalysis  Awaited = "analysis"
	AwaitsPromotion Awaited = "promotion"
	// AwaitsDecision follows an analysis that has neither passed nor failed.
	AwaitsDecision Awaited = "decision"
	AwaitsRestart  Awaited = "restart"
	AwaitsResume   Awaited = "resume"
	AwaitsGate     Awaited = "gate"
	AwaitsTraffic  Awaited = "traffic"
	// AwaitsController is for a controller that has yet to look.
	AwaitsController Awaited = "controller"
	AwaitsOther      Awaited = "other"
)

// A Wait is what keeps a canary at its present step.
type Wait struct {
	For Awaited
	// Name is that of the analysis, the gate or the other thing, if it has one.
	Name  string
	Since time.Time
	// Until is when a timer ends.
	Until time.Time
}

// A CheckResult is how a check fell short. JSON holds these names.
type CheckResult string

// The results, the gravest first.
const (
	CheckFailed CheckResult = "failed"
	// CheckErred means that nothing could be measured.
	CheckErred        CheckResult = "error"
	CheckInconclusive CheckResult = "inconclusive"
	// CheckTolerated means that measurements failed, but no more often than is allowed.
	CheckTolerated CheckResult = "tolerated"
)

// A FailedCheck is a metric, a Job or a webhook that did not pass. Its texts are masked.
type FailedCheck struct {
	Name   string
	Result CheckResult
	// Value is what was measured, and Condition is what it should have met, as in "result >= 0.95".
	Value, Condition string
	// Forbids says that Condition is one that the value must not meet.
	Forbids bool
	// Message is the controller's own word on it.
	Message string
	// Failed counts the measurements that fell short, of Measured. Allowed is how many may.
	Failed, Measured, Allowed int32
	Time                      time.Time
	// Source is the object that holds the measurements, and Job is the one that took them, if any.
	Source, Job Ref
}

// IsUnpromoted reports whether a new revision is being tried out, or was aborted. It is false of a nil Canary.
func (c *Canary) IsUnpromoted() bool { return c != nil && c.Unpromoted }

// IsAborted is false of a nil Canary.
func (c *Canary) IsAborted() bool { return c != nil && c.Aborted }

// AwaitsPerson reports whether the canary goes no further by itself. It is false of a nil Canary.
func (c *Canary) AwaitsPerson() bool {
	return c != nil && slices.Contains([]Awaited{AwaitsPromotion, AwaitsDecision, AwaitsResume, AwaitsGate}, c.Wait.For)
}

// StandbyPods counts the old pods that stay only as a quick way back. A nil Canary has none.
func (c *Canary) StandbyPods() (n int32) {
	if c == nil {
		return 0
	}
	for _, revision := range c.Standby {
		n += revision.Count((*Pod).Active)
	}
	return n
}

// HasSteps is true of an unpromoted revision that has steps to pass. It is false of a nil Canary.
func (c *Canary) HasSteps() bool { return c.IsUnpromoted() && len(c.Steps) > 0 }

// AtStep reports whether Step is one of Steps.
func (c *Canary) AtStep() bool { return c.Step >= 0 && c.Step < len(c.Steps) }
