package model

import (
	"time"

	"github.com/rolltop/rolltop/model/compare"
)

// Witnessed is what rolltop saw happen to a rollout, and the cluster will not remember. It is never changed once it
// is in a verdict.
type Witnessed struct {
	// Writes are the changes of template, and the pauses and resumes, oldest first.
	Writes []SeenWrite
	// Faults are the ways in which it failed, oldest first.
	Faults []Fault
	// Spell is the present stretch of not being complete, or nil. Incident is the last one in which it failed.
	Spell, Incident *Spell
	// CanaryErrors are those that a canary's pods logged when they were last sampled, or nil.
	CanaryErrors *SeenErrors
}

// SeenErrors outlast the pods that logged them, whether or not they were enough to call those broken.
type SeenErrors struct {
	compare.Failure
	// Number is that of the pods' revision.
	Number int64
}

// ErrorsBeforeAbort returns nil unless a rollout is an aborted canary whose pods had been logging errors.
func (w Witnessed) ErrorsBeforeAbort(r *Rollout) *compare.Failure {
	seen := w.CanaryErrors
	if seen == nil || r.Canary == nil || !r.Canary.Aborted || r.New == nil || r.New.Number != seen.Number {
		return nil
	}
	return &seen.Failure
}

// A SeenWrite is a change to a workload whose time and tool were known when rolltop saw it.
type SeenWrite struct {
	Edit
	// Action is Pause or Resume. It is empty for a new template, which the rest is about.
	Action Action
	Number int64
	// Revision is the name of the one that got that number.
	Revision string
}

// A Fault is a failing verdict, cut down to what a report needs once it is over.
type Fault struct {
	State State
	// Since is when it began, by the cluster's own times. Seen is when rolltop gave this account of it.
	Since, Seen time.Time
	Causes      []Cause
	// Number and Revision are those of the revision that was being rolled out. Both are zero if there was none yet.
	Number   int64
	Revision string
	// Detailed says that the causes were told in full, and that the rest is worked out.
	Detailed bool
	// Changes are the differences from the revision that had the number Baseline.
	Changes  []Difference
	Baseline int64
	// External says that the release was not to blame.
	External bool
}

// A Spell is a stretch of time in which a rollout was not complete.
type Spell struct {
	// Seen is when rolltop first saw it so. Ended is zero while it lasts.
	Seen, Ended time.Time
	// Lowest is the moment with the smallest share of the wanted pods available.
	Lowest Availability
}

// An Availability is a count of available pods at one moment.
type Availability struct {
	Time              time.Time
	Available, Wanted int32
}

// Below reports whether a smaller share of the wanted pods is available than at another moment.
func (a Availability) Below(other Availability) bool { return a.share() < other.share() }

func (a Availability) share() float64 {
	if a.Available >= a.Wanted {
		return 1
	}
	return float64(a.Available) / float64(a.Wanted)
}
