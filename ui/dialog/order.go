// Package dialog takes an action from its key to its outcome: the plan, its checks, the confirmation and the write.
package dialog

import (
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/ui/screen"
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

// An Order is what the user has asked to be done, and to which rollouts or which release.
type Order struct {
	request  plan.Request
	rollouts []model.Ref
	Release  model.Owner
	// warning is about how the order came about, and stands first in its dialog.
	warning string
}

// ActionOf returns the action that a key asks for, if any.
func ActionOf(name keymap.Name) (action model.Action, ok bool) {
	i := slices.IndexFunc(actionKeys, func(each actionKey) bool { return each.name == name })
	if i < 0 {
		return action, false
	}
	return actionKeys[i].action, true
}

// Refusal says why an action's key would do nothing now, or returns nil.
func Refusal(action model.Action, v *model.Verdict) error {
	meant := plan.Meant(action, v)
	if meant == model.Undo && v.Undo.Release.Exists() {
		return nil
	}
	return plan.Disabled(meant, v)
}

// OrderFor is what a key asks of some rollouts. ok is false if the key does not act.
func OrderFor(key screen.KeyMsg, verdicts ...*model.Verdict) (o Order, ok bool) {
	action, ok := ActionOf(key.Name)
	if !ok {
		return o, false
	}
	o = Order{request: plan.Request{Action: action, Hold: plan.HoldIfNeeded}, rollouts: refsOf(verdicts), warning: key.Warning}
	running := func(v *model.Verdict) bool { return !v.Paused }
	switch {
	case o.request.Action == model.Undo:
		o.request.Revision = key.Revision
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

func (o Order) isForOneRollout() bool { return len(o.rollouts) == 1 && !o.Release.Exists() }

// isPlainUndo is true of an undo of one rollout that leaves the choice of the way back to rolltop.
func (o Order) isPlainUndo() bool {
	return o.isForOneRollout() && o.request == plan.Request{Action: model.Undo, Hold: plan.HoldIfNeeded}
}

// Hints offer the actions that the open rollout can take now.
func Hints(f screen.Frame) (offered []screen.Hint) {
	if !f.MayAct() {
		return nil
	}
	for _, each := range actionKeys {
		action := plan.Meant(each.action, f.Verdict)
		isOffered := slices.ContainsFunc(offered, func(h screen.Hint) bool { return h.Label == string(action) })
		// While a canary release is under way, the footer is kept for the two ways out of its step.
		isRare := f.Verdict.Canary.IsUnpromoted() && (action == model.PromoteFully || action == model.Restart)
		if Refusal(each.action, f.Verdict) == nil && !isOffered && !isRare {
			offered = append(offered, screen.Offer(each.name, string(action)))
		}
	}
	return offered
}
