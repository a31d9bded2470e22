package report

import (
	"time"

	"github.com/rolltop/rolltop/model"
)

type jsonCanary struct {
	Tool         safe              `json:"tool"`
	Style        model.CanaryStyle `json:"style"`
	Phase        safe              `json:"phase,omitempty"`  // as the controller reports it
	Stable       safe              `json:"stable,omitempty"` // the stable revision's name
	Unpromoted   bool              `json:"onTrial"`          // a newer revision has yet to be promoted
	Aborted      bool              `json:"aborted"`
	Step         int               `json:"step,omitempty"` // the present one, counted from 1
	Steps        []jsonStep        `json:"steps"`
	Iteration    int32             `json:"iteration,omitempty"` // Flagger's, as are the failures
	Iterations   int32             `json:"iterations,omitempty"`
	Weight       *jsonWeight       `json:"weight,omitempty"`
	WaitsFor     model.Awaited     `json:"waitsFor,omitempty"`
	WaitsUntil   time.Time         `json:"waitsUntil,omitzero"` // when a timer ends
	Failures     int32             `json:"failures,omitempty"`
	FailureLimit int32             `json:"failureLimit,omitempty"`
	FailedChecks []jsonFailedCheck `json:"failedChecks"`
}

type jsonStep struct {
	Kind    model.StepKind `json:"kind"`
	Summary safe           `json:"summary"`
}

type jsonWeight struct {
	Set     int32 `json:"set"` // in percent
	Reached int32 `json:"reached"`
	Routed  bool  `json:"routed"` // it is a share of the traffic, and not of the pods
}

type jsonFailedCheck struct {
	Name      safe              `json:"name"`
	Result    model.CheckResult `json:"result"`
	Summary   safe              `json:"summary"`
	Value     safe              `json:"value,omitempty"`
	Condition safe              `json:"condition,omitempty"`
	Job       safe              `json:"job,omitempty"`
}

func canaryJSON(c *model.Canary) *jsonCanary {
	if c == nil {
		return nil
	}
	canary := &jsonCanary{
		Tool: safe(c.Tool), Style: c.Style, Phase: safe(c.Phase), Unpromoted: c.Unpromoted, Aborted: c.Aborted,
		Steps: []jsonStep{}, WaitsFor: c.Wait.For, WaitsUntil: stamp(c.Wait.Until),
		Iteration: c.Iteration, Iterations: c.Iterations,
		Failures: c.Failures, FailureLimit: c.FailureLimit, FailedChecks: []jsonFailedCheck{},
	}
	if c.Stable != nil {
		canary.Stable = safe(c.Stable.Name)
	}
	if c.Unpromoted && c.AtStep() {
		canary.Step = c.Step + 1
	}
	if w := c.Weight; w != nil {
		canary.Weight = &jsonWeight{Set: w.Set, Reached: w.Reached, Routed: w.Routed}
	}
	for _, step := range c.Steps {
		canary.Steps = append(canary.Steps, jsonStep{Kind: step.Kind, Summary: safe(step.String())})
	}
	for _, check := range c.FailedChecks {
		canary.FailedChecks = append(canary.FailedChecks, jsonFailedCheck{
			Name: safe(check.Name), Result: check.Result, Summary: safe(check.String()),
			Value: safe(check.Value), Condition: safe(check.Condition), Job: safe(check.Job.Name),
		})
	}
	return canary
}
