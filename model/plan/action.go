package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
)

// An Action is all that rolltop knows of one way to change a workload.
type Action struct {
	Name model.Action
	// Command is its name in the shell, and Help is that command's summary. Both are empty if it has no command.
	Command, Help string
	// disabled says why the action is not possible now, or returns nil.
	disabled func(*model.Verdict) error
	plan     func(Request, *model.Verdict, time.Time) (*Plan, error)
}

// Actions is every action.
var Actions = []Action{
	undo, deletePod, restart, pause, resume, finish, liftHold, promote, promoteFully, abort, retry,
}

// A Request is what the user asked for.
type Request struct {
	Action model.Action
	// Revision is zero for the one that rolltop advises.
	Revision int64
	// Reason is kept on the workload with an undo.
	Reason string
	Hold   HoldChoice
	// OnlyFailing leaves alone those of several workloads that are not failing.
	OnlyFailing bool
}

func maskedReason(request Request) string { return mask.Text(request.Reason) }

func find(name model.Action) (Action, error) {
	i := slices.IndexFunc(Actions, func(a Action) bool { return a.Name == name })
	if i < 0 {
		return Action{}, fmt.Errorf("there is no action called %q", name)
	}
	return Actions[i], nil
}

// Disabled says why an action is not possible now, or returns nil.
func Disabled(name model.Action, v *model.Verdict) error {
	action, err := find(name)
	switch {
	case err != nil:
		return err
	case v.Object.GetDeletionTimestamp() != nil:
		return fmt.Errorf("%s is being deleted", v.Ref)
	case !v.Detailed:
		return errors.New("nothing can be planned until the cluster can be read again")
	}
	if forbids := drivers[v.Kind].Forbids; forbids != nil {
		if err := forbids(name, v); err != nil {
			return err
		}
	}
	return action.handlerFor(v.Kind).Disabled(v)
}

// Meant returns what an action's key does now. An undo that has begun is carried on, one before promotion is an
// abort, and pause is a toggle.
func Meant(name model.Action, v *model.Verdict) model.Action {
	possible := func(other model.Action) bool { return Disabled(other, v) == nil }
	switch {
	case name == model.Undo && v.Undo.Done != "" && possible(model.Finish):
		return model.Finish
	case name == model.Undo && possible(model.DeletePod):
		return model.DeletePod
	case name == model.Undo && abortIsQuickest(v):
		return model.Abort
	case name == model.Pause && possible(model.Resume):
		return model.Resume
	}
	return name
}

// For plans a request. Its error says why that is not possible.
func For(request Request, v *model.Verdict, now time.Time) (*Plan, error) {
	if request.Action == model.Undo && request.Revision == 0 {
		request.Action = Meant(model.Undo, v)
	}
	action, err := find(request.Action)
	if err != nil {
		return nil, err
	}
	err = Disabled(request.Action, v)
	// That rolltop has no revision to advise does not stand in the way of one that the user names.
	_, nowhere := errors.AsType[noTarget](err)
	overruled := request.Revision != 0 && (nowhere || errors.Is(err, ErrAlreadyDone))
	if err != nil && !overruled {
		return nil, err
	}
	p, err := action.handlerFor(v.Kind).Plan(request, v, now)
	if err != nil {
		return nil, err
	}
	p.Action, p.From = action.Name, v.Rollout
	p.reason = maskedReason(request)
	return p, nil
}
