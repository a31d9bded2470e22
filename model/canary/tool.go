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
	// Unseen may be nil. It is applied to every rollout, to find one that the tool uses, if its own kind cannot be read.
	Unseen diagnose.Rule
	// Notes may be nil. It is given every rollout.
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

// CauseUnseen is for Tool.Unseen.
var CauseUnseen = diagnose.Declare(diagnose.Cause{
	ID: "canary-unseen", Stage: diagnose.Seeing, Effect: diagnose.Obscures,
	Meaning: "A canary tool runs this workload, and you may not list the resource in which it says how the deploy went.",
	Fix:     "Ask for the right to list and watch that resource.",
})

// Unseen is a rule that asks every tool.
func (tools Tools) Unseen(pass *diagnose.Pass) (x *diagnose.Finding) {
	for _, tool := range tools {
		if x == nil && tool.Unseen != nil {
			x = tool.Unseen(pass)
		}
	}
	return x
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
