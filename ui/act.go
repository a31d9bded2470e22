package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/wording"
)

type actionKey struct {
	name   keymap.Name
	action model.Action
}

// actionKeys are in the order of the footer.
var actionKeys = []actionKey{
	{keymap.Undo, model.Undo}, {keymap.Promote, model.Promote}, {keymap.Retry, model.Retry},
	{keymap.Abort, model.Abort}, {keymap.PromoteFully, model.PromoteFully}, {keymap.LiftHold, model.LiftHold},
	{keymap.Restart, model.Restart}, {keymap.Pause, model.Pause},
}

// An order is what the user has asked to be done, and to which rollouts or which release.
type order struct {
	request  plan.Request
	rollouts []model.Ref
	release  model.Owner
	// warning is about how the order came about, and stands first in its dialog.
	warning string
}

// orderFor is what a key asks of some rollouts. ok is false if the key does not act.
func orderFor(key keyMsg, verdicts ...*model.Verdict) (o order, ok bool) {
	i := slices.IndexFunc(actionKeys, func(each actionKey) bool { return each.name == key.name })
	if i < 0 {
		return o, false
	}
	o = order{request: plan.Request{Action: actionKeys[i].action}, rollouts: refsOf(verdicts), warning: key.warning}
	running := func(v *model.Verdict) bool { return !v.Paused }
	switch {
	case o.request.Action == model.Undo:
		o.request.Revision = key.revision
	case o.request.Action == model.Pause && len(verdicts) > 0 && !slices.ContainsFunc(verdicts, running):
		o.request.Action = model.Resume
	}
	return o, true
}

func refsOf(verdicts []*model.Verdict) (refs []model.Ref) {
	for _, v := range verdicts {
		refs = append(refs, v.Ref)
	}
	return refs
}

func (o order) isForOneRollout() bool { return len(o.rollouts) == 1 && !o.release.Exists() }

// isPlainUndo is true of an undo of one rollout that leaves the choice of the way back to rolltop.
func (o order) isPlainUndo() bool {
	return o.isForOneRollout() && o.request == plan.Request{Action: model.Undo}
}

// actionHints offer the actions that the open rollout can take now.
func actionHints(f frame) (offered []hint) {
	if f.options.ReadOnly {
		return nil
	}
	for _, each := range actionKeys {
		action := plan.Meant(each.action, f.verdict)
		isOffered := slices.ContainsFunc(offered, func(h hint) bool { return h.label == string(action) })
		// While a canary is on trial, the footer is kept for the two ways out of its step.
		isRare := f.verdict.Canary.IsOnTrial() && (action == model.PromoteFully || action == model.Restart)
		isPossible := plan.Disabled(action, f.verdict) == nil || action == model.Undo && f.verdict.Undo.Release.Exists()
		if isPossible && !isOffered && !isRare {
			offered = append(offered, hint{each.name, string(action)})
		}
	}
	return offered
}

// An appliedMsg says what came of each plan of a confirmed order.
type appliedMsg struct {
	context string
	order   order
	batch   *plan.Batch
	records []model.ActionRecord
}

func (m *Model) applied(msg appliedMsg) tea.Cmd {
	failed := slices.ContainsFunc(msg.records, func(r model.ActionRecord) bool { return !r.Outcome.Succeeded() })
	m.writing--
	m.quitting = m.quitting && !failed
	switch {
	case m.quitting && m.writing == 0:
		return tea.Quit
	case msg.order.isForOneRollout():
		return m.appliedToOne(msg)
	case len(msg.records) == 1 && msg.records[0].Outcome == model.Outdated && !m.screens.top().Role().box:
		return m.open(&planner{order: msg.order, again: true})
	case failed:
		return m.open(newOutcomeBox(msg.records, msg.context))
	case len(msg.records) == 1:
		m.notice = newNotice(model.Passed, wording.Outcome(msg.records[0]).Text)
	default:
		done := fmt.Sprintf("%s: done for %s", msg.batch.Action, text.Count(len(msg.records), "workload"))
		m.notice = newNotice(model.Passed, done)
	}
	return nil
}

func (m *Model) appliedToOne(msg appliedMsg) tea.Cmd {
	record, open := msg.records[0], m.screens.verdict()
	watching := open != nil && open.Is(record.Target) && msg.context == m.snapshot.Context
	summaryFollowsIt := watching && record.Outcome == model.Applied && record.Detail == ""
	m.notice = notice{}
	switch {
	case record.Outcome == model.Outdated && watching && !m.screens.top().Role().box:
		return m.open(&planner{order: msg.order, again: true, outdated: msg.batch.Plans[0].From})
	case !record.Outcome.Succeeded():
		m.notice = newNotice(model.Fails, record.String())
	case !summaryFollowsIt:
		m.notice = newNotice(model.Passed, wording.Outcome(record).Text)
	}
	return nil
}
