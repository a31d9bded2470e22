package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
)

// A Cause is one kind of reason why a rollout is as it is. Each is declared once, beside the rule that finds it, and
// docs/causes.md is written from them.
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
	// External says that the fault is the cluster's, whatever was released.
	External bool
	// Topics are parts of the names of the template's fields that bear on it, in lower case.
	Topics []string

	variants   []*Grace
	extensions []*Extension
}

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

func declare(cause Cause) *Cause {
	catalogue = append(catalogue, &cause)
	return &cause
}

// Causes returns them all, by stage and then by id.
func Causes() []*Cause {
	return slices.SortedFunc(slices.Values(catalogue), func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.ID, b.ID))
	})
}

// found starts a finding with all that is declared of its cause.
func (c *Cause) found(since time.Time, brief, summary string) *finding {
	return &finding{
		cause: c, effect: c.Effect, since: since, grace: c.Grace,
		account: account{brief: brief, summary: summary, fix: c.Fix, external: c.External, topics: slices.Clip(c.Topics)},
	}
}
