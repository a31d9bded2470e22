// Package canary says what a canary tool gives rolltop, and has the rules that hold for every such tool. Each tool is a
// package beneath it.
package canary

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/plan"
)

// A Tool is a controller that tries a release out before it promotes it. model/tools lists them.
type Tool struct {
	// Workload is the kind that is shown as a rollout. Its Build must set Rollout.Canary.
	Workload kinds.Definition
	// OtherKinds are read beside it, such as the one in which it keeps its measurements.
	OtherKinds []kinds.Definition
	// Rules are applied only to its own rollouts.
	Rules Rules
	// Notes may be nil. It is given every rollout, since one that the tool uses may be all that can be seen.
	Notes func(*diagnose.Diagnosis) []string
	// Driver has its own actions, such as promote and abort, and what it changes in the others.
	Driver plan.Driver
}

// Rules are a tool's answers to the questions that the shared rules cannot settle. Any may be left out.
type Rules map[Question]diagnose.Rule

// A Question is a place in the table of rules at which a rollout's tool is asked.
type Question int

// The questions, in the order in which they are asked.
const (
	// WhyAborted is for an abort of which no failed check is on record. See AbortedWithoutChecks.
	WhyAborted Question = iota
	// Unobserved is for a change that the controller has not looked at.
	Unobserved
	// Idle is for a canary that is due to go on, has nothing in its way, and does not.
	Idle
	// WhyWaiting is asked only if nothing blocks the rollout.
	WhyWaiting
)

// Tools are several, of which at most one runs any rollout.
type Tools []Tool

// Ask returns a rule that puts a question to the tool of each rollout.
func (tools Tools) Ask(question Question) diagnose.Rule {
	byKind := map[model.Kind]diagnose.Rule{}
	for _, tool := range tools {
		byKind[tool.Workload.Kind] = tool.Rules[question]
	}
	return func(pass *diagnose.Pass) *diagnose.Finding {
		if rule := byKind[pass.Kind]; rule != nil {
			return rule(pass)
		}
		return nil
	}
}

// Notes returns those of every tool.
func (tools Tools) Notes(d *diagnose.Diagnosis) (notes []string) {
	for _, tool := range tools {
		if tool.Notes != nil {
			notes = append(notes, tool.Notes(d)...)
		}
	}
	return notes
}
