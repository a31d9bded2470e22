package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/compare"
)

// Memory is what rolltop has seen of a rollout, and the cluster will not keep. The zero value remembers nothing.
// Published verdicts share its slices and maps, so they are replaced and never written to. Each list is oldest first.
type Memory struct {
	// Writes are the changes of template and of replicas, the pauses and the resumes.
	Writes []Write
	// Gone are deleted pods that had failed, kept as evidence.
	Gone []*Pod
	// Actions are what the user has done to it through rolltop.
	Actions []ActionRecord
	// FirstSeen has the observations of the last verdict. It is nil if the rollout has not been watched since.
	FirstSeen map[Observation]FirstSeen
	// Faults are the ways in which it failed.
	Faults []Fault
	// Episode is the latest time that it was not complete, and Incident the latest in which it failed. Either may be nil.
	Episode, Incident *Episode
	// CanaryErrors are those that a canary's pods logged when they were last sampled, or nil.
	CanaryErrors *CanaryErrors
}

// AppendBounded keeps the last limit items. It does not write to the old slice, which published verdicts may hold.
func AppendBounded[T any](items []T, item T, limit int) []T {
	return append(slices.Clone(items[max(0, len(items)+1-limit):]), item)
}

// A Field is the part of a workload's spec that a write changed.
type Field int

// The fields.
const (
	TemplateField Field = iota
	ReplicasField
	PausedField
)

// A Write is one change to a workload's spec. The cluster keeps only each tool's last one.
type Write struct {
	Edit
	Field Field
	// Watched says that rolltop saw it happen. Otherwise it was copied from the cluster before a later write erased it.
	Watched bool
	// Revision and Number are the name and number that a template got. They are zero until the controller has acted.
	Revision string
	Number   int64
	// From and To are the replicas before and after.
	From, To int32
	// Paused tells a pause from a resume.
	Paused bool
}

// An Observation is something that is normal for a moment and a fault if it lasts, such as a controller that has not
// acted yet. It is a map key: when a figure in it changes, the wait starts again.
type Observation struct {
	Cause   CauseID
	Object  Ref
	Figures [2]Counts
	// Generation is that of the object, for an observation whose wait starts again with each write.
	Generation int64
}

// FirstSeen is when an observation was first made.
type FirstSeen struct {
	Time time.Time
	// AtFirstLook says that it was there already when rolltop began to watch.
	AtFirstLook bool
}

// CanaryErrors outlast the pods that logged them, whether or not they were enough to call those broken.
type CanaryErrors struct {
	compare.Failure
	// Number is that of the pods' revision.
	Number int64
}

// ErrorsBeforeAbort returns nil unless the rollout is an aborted canary whose pods had been logging errors.
func (r *Rollout) ErrorsBeforeAbort() *compare.Failure {
	seen := r.CanaryErrors
	if seen == nil || r.Canary == nil || !r.Canary.Aborted || r.New == nil || r.New.Number != seen.Number {
		return nil
	}
	return &seen.Failure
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
	Template *corev1.PodTemplateSpec
	// Detailed says that the causes were told in full, and that the rest is worked out.
	Detailed bool
	// Baseline is the template that an undo would have gone to, or nil, and BaselineNumber its revision's number.
	Baseline       *corev1.PodTemplateSpec
	BaselineNumber int64
	Clues          Clues
	// External and OfTheDeploy are as in its Blame.
	External, OfTheDeploy bool
	// Comparison is nil unless requests or logs showed the fault. It outlasts the pods that they were read from.
	Comparison *compare.Comparison
}

// An Episode is a stretch of time in which a rollout was not complete.
type Episode struct {
	// Seen is when rolltop first saw it so. Ended is zero while it lasts.
	Seen, Ended time.Time
	// Lowest is the moment with the smallest share of the wanted pods available.
	Lowest Availability
}

// Lasts is false of a nil episode.
func (e *Episode) Lasts() bool { return e != nil && e.Ended.IsZero() }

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
