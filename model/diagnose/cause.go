package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// A Cause is one kind of reason why a rollout is as it is. Each is declared once, beside the rule that finds it, and
// docs/reference/causes.md is written from them.
type Cause struct {
	ID      model.CauseID
	Stage   Stage
	Meaning string
	// Effect is left out for a fault, which waits during its grace and blocks after it.
	Effect Effect
	// Grace is the usual one. Variant, NoLimit, AtLeast and Plus declare the others.
	Grace time.Duration
	// GraceFrom says what the grace runs from, unless that is the start of the fault.
	GraceFrom string
	// Fix is what to do, unless the rule knows better.
	Fix string
	// External says that the fault lies outside the pod template, so that an undo will not help.
	External bool
	// Topics are parts of the names of the template's fields that bear on it, in lower case.
	Topics     []string
	Properties Properties

	variants   []*Grace
	extensions []*Extension
}

// Properties are all that the engine and other rules can know of a finding's cause. None of them asks which cause it
// is.
type Properties struct {
	// Completion decides whether the fault makes a rollout stuck or degraded.
	Completion Completion
	// BlamesNode says that the pod's node is away, so that the pod itself is sound and cannot be replaced there.
	BlamesNode bool
	// NoControllerActs says that a controller has left its work undone.
	NoControllerActs bool
	// ControllersDecision says that the controller has chosen this outcome. Nothing is in that controller's way.
	ControllersDecision bool
	// PodsAreReady says that the failing pods count as available, so that no budget holds the rollout back.
	PodsAreReady bool
	// NeedsPodDeleted says that the rollout goes on only once someone deletes the finding's pod.
	NeedsPodDeleted bool
	// DependencyMayExplain says that a program would fail like this if a workload that it calls were down.
	DependencyMayExplain bool
	// ProgramMayCause says that another image, command or variable could bring the fault, though it is in no one container.
	ProgramMayCause bool
	// NamesAreFollowed says that its account tells already what is behind the address in its line of the log.
	NamesAreFollowed bool
	// EndsByItself says that the program has chosen to exit, and was not killed.
	EndsByItself bool
	// StillRuns says that the container is running, so that its present log tells why, and not that of its last run.
	StillRuns bool
}

// A Completion says whether a rollout that has a fault had rolled out before it. It is then degraded, and not stuck.
type Completion int

// The ways to tell.
const (
	// ByEvidence goes by the controller's status, and else by whether the failing pods have ever worked.
	ByEvidence Completion = iota
	// ByStatusOrAssumed is for a fault that leaves no pods to go by. Where the status does not tell, it had rolled out.
	ByStatusOrAssumed
	// OnceOldPodsAreGone is for a fault that keeps the status from ever settling.
	OnceOldPodsAreGone
	// NeverRolledOut is for a fault that starts one rollout after another.
	NeverRolledOut
)

// An Effect is what a finding does to a rollout. The strongest decides the state.
type Effect int

// The effects, the weakest first.
const (
	Remarks Effect = iota + 1
	Waits
	Holds
	Obscures
	Blocks
)

// A Stage is a part of a rollout's life, and a heading in the manual.
type Stage int

// The stages, in their order.
const (
	Controlling Stage = iota
	Creating
	Placing
	Starting
	Running
	GettingReady
	Leaving
	Serving
	Releasing
	Resting
	Seeing
)

var catalogue []*Cause

// Declare adds a cause to the catalogue. It is for the declaration of a variable, beside the rule.
func Declare(cause Cause) *Cause {
	catalogue = append(catalogue, &cause)
	return &cause
}

// Declared returns the causes of the packages that are linked in, by stage and then by id. rules.Causes has them all.
func Declared() []*Cause {
	return slices.SortedFunc(slices.Values(catalogue), func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.ID, b.ID))
	})
}

// Found starts a finding with all that is declared of the cause. since is when the fault began. brief is for a row of
// the list, and summary is the main sentence, without its full stop.
func (c *Cause) Found(since time.Time, brief, summary string) *Finding {
	return &Finding{
		cause: c, Effect: c.Effect, Since: since, grace: c.Grace,
		Blame: Blame{External: c.External, Topics: slices.Clip(c.Topics)},
		Text:  Text{Brief: brief, Summary: summary, Fix: c.Fix},
	}
}
