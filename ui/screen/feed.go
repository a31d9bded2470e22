package screen

import (
	"context"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

// A Feed supplies snapshots and carries out plans. Only Apply and the checks may wait for I/O.
type Feed interface {
	Snapshots() <-chan *store.Snapshot
	Focus(store.Focus)
	// Permits says why a plan cannot be carried out here, if it cannot.
	Permits(*plan.Plan) error
	Checks(*plan.Plan) []plan.Inquiry
	Apply(context.Context, *plan.Plan, []model.Check) model.ActionRecord
}

// A BatchFeed can also act on several workloads at once. Both methods may wait for I/O.
type BatchFeed interface {
	PlanRelease(context.Context, plan.Request, *model.Release) (*plan.Batch, error)
	// ApplyAll takes a list of checks for each plan, and returns a record for each.
	ApplyAll(context.Context, *plan.Batch, [][]model.Check) []model.ActionRecord
}

// A ScopeSetter is a feed that can watch other rollouts.
type ScopeSetter interface{ SetScope(store.Scope) }

// A Player is a feed whose clock the user controls.
type Player interface {
	TogglePause()
	Faster()
	Slower()
	NextTransition()
	PreviousTransition()
}

// A Switcher puts other clusters in the place of those that are watched. Both methods may wait for I/O.
type Switcher interface {
	// Contexts lists what there is to choose, or says why there can be no switch.
	Contexts() ([]string, error)
	// Switch ends the present feeds unless it fails. namespace is nil if the user has picked none, and empty for all.
	Switch(pattern string, namespace *string) ([]Options, error)
}
