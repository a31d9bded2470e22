package report

import (
	"encoding/json"
	"io"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// Actions gathers what an action command planned and did, for -o json.
type Actions struct {
	Context   safe            `json:"context"`
	DryRun    bool            `json:"dryRun"`
	Actions   []jsonAction    `json:"actions"`
	LeftAlone []jsonLeftAlone `json:"leftAlone"`
	Warnings  []safe          `json:"warnings,omitempty"` // those that are not about one workload
	State     model.State     `json:"state,omitempty"`    // with `--wait`, how it ended
	Error     safe            `json:"error,omitempty"`    // why the command failed
}

type jsonAction struct {
	model.Ref
	Action  model.Action     `json:"action"`
	Summary safe             `json:"summary"`
	Effect  safe             `json:"effect"`
	Changes []jsonPlanChange `json:"changes,omitempty"`
	Checks  []jsonCheck      `json:"checks"`
	Outcome model.Outcome    `json:"outcome"` // as in [the action log](formats.md#the-action-log)
	Detail  safe             `json:"detail,omitempty"`
}

type jsonPlanChange struct {
	In    safe `json:"in,omitempty"`
	Field safe `json:"field,omitempty"`
	From  safe `json:"from,omitempty"`
	To    safe `json:"to,omitempty"`
}

type jsonCheck struct {
	Grade  model.Grade `json:"grade"`
	Text   safe        `json:"text"`
	Blocks bool        `json:"dooms,omitempty"` // it takes `--force`
}

type jsonLeftAlone struct {
	model.Ref
	Why safe `json:"why"`
}

// NewActions starts an account.
func NewActions(context string, dryRun bool) *Actions {
	return &Actions{Context: safe(context), DryRun: dryRun, Actions: []jsonAction{}, LeftAlone: []jsonLeftAlone{}}
}

// Add notes a batch. records is empty if it was not carried out.
func (a *Actions) Add(b *plan.Batch, answers [][]model.Check, records []model.ActionRecord) {
	for i, p := range b.Plans {
		action := jsonAction{
			Ref: p.From.Ref, Action: p.Action, Summary: safe(p.Summary), Effect: safe(p.Effect),
			Outcome: model.NotTried,
		}
		for _, c := range p.Changes {
			change := jsonPlanChange{safe(c.Container), safe(c.Field), safe(c.From), safe(c.To)}
			action.Changes = append(action.Changes, change)
		}
		for _, check := range p.Findings(answers[i]) {
			action.Checks = append(action.Checks, jsonCheck{check.Grade, safe(check.Text), check.Blocks})
		}
		if i < len(records) {
			action.Outcome, action.Detail = records[i].Outcome, safe(records[i].Detail)
		}
		a.Actions = append(a.Actions, action)
	}
	for _, left := range b.LeftAlone {
		a.LeftAlone = append(a.LeftAlone, jsonLeftAlone{left.Ref, safe(left.Why)})
	}
	for _, warning := range b.Warnings {
		a.Warnings = append(a.Warnings, safe(warning.Text))
	}
}

// Write ends the account. failure is empty if there was none.
func (a *Actions) Write(out io.Writer, failure string) error {
	a.Error = safe(failure)
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}
