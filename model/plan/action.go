package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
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
var Actions = []Action{undo, deletePod, restart, pause, resume}

// A Request is what the user asked for.
type Request struct {
	Action model.Action
	// Revision is zero for the one that rolltop advises.
	Revision int64
}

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
	return action.disabled(v)
}

// standIns are the actions that take over another's key whenever they are possible.
var standIns = map[model.Action][]model.Action{
	model.Undo:  {model.DeletePod},
	model.Pause: {model.Resume},
}

// Meant returns what an action's key does now.
func Meant(name model.Action, v *model.Verdict) model.Action {
	for _, standIn := range standIns[name] {
		if Disabled(standIn, v) == nil {
			return standIn
		}
	}
	return name
}

// For plans a request. Its error says why that is not possible.
func For(request Request, v *model.Verdict, now time.Time) (*Plan, error) {
	if request.Action == model.Undo && request.Revision == 0 { // an undo that has begun is carried on
		request.Action = Meant(model.Undo, v)
	}
	action, err := find(request.Action)
	if err != nil {
		return nil, err
	}
	// That there is no revision to advise does not stand in the way of one that the user names.
	err = Disabled(request.Action, v)
	if _, noAdvice := errors.AsType[noTarget](err); err != nil && (!noAdvice || request.Revision == 0) {
		return nil, err
	}
	p, err := action.plan(request, v, now)
	if err != nil {
		return nil, err
	}
	p.Action, p.From = action.Name, v.Rollout
	return p, nil
}
