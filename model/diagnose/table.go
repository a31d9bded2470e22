package diagnose

import "github.com/rolltop/rolltop/model"

// A Rule looks at a rollout as a whole. It returns nil if it finds nothing.
type Rule func(*Pass) *Finding

// A PodRule looks at one pod.
type PodRule struct {
	// Find returns nil if it finds nothing.
	Find func(*Pass, *model.Pod) *Finding
	For  PodSet
}

// A PodSet says which pods a rule is applied to. Several can be joined with |.
type PodSet uint8

// The sets.
const (
	// TroubledPods are not ready, or have restarted.
	TroubledPods PodSet = 1 << iota
	// UntroubledPods are the rest, which are nearly all.
	UntroubledPods
	// JobPods are the troubled pods of a Job. Such a pod is meant to end, and need never be ready.
	JobPods
	// FurtherContainers applies a rule again, to a pod's other containers, after a fault has been found in one.
	FurtherContainers
)

// A Table is all the rules. Its sections are applied in the order of its fields, and so are the rules in each.
// Findings of the same strength are told in that order too.
type Table struct {
	// Reads find nothing. They say what must be read before a verdict is final, or is worth reading early.
	Reads []func(*Pass)
	// Workload has the rules about the workload and its controller. All of them are applied.
	Workload []Rule
	// Pod follows a pod's life. The first rule that finds something speaks for the pod, so a root hides its symptoms.
	Pod []PodRule
	// Rechecks each return a Recheck for the pods of one rollout, which may keep count of what it has read.
	Rechecks []func(*Pass) Recheck
	// OldPods are applied if no pod that the rollout depends on blocks it. What they find speaks for the pods.
	OldPods []Rule
	// Fallback is applied if nothing so far blocks the rollout.
	Fallback []Rule
	// Last is applied whatever has been found.
	Last []Rule
	// RootCauses are given the strongest finding, if that blocks. The first that returns one has it put before that.
	// If it only waits, so does the symptom.
	RootCauses []func(pass *Pass, symptom *Finding) *Finding

	// The state is decided by then. These only add to what is told.

	// Inquiries go on from a finding's line of the log. They may add to its text and its blame, in a detailed verdict.
	Inquiries []func(*Pass, *Finding)
	// Doubts make a verdict suspect, if it is detailed or compared.
	Doubts []func(*Diagnosis) []model.Ground
	// Additions may add to the text of each finding.
	Additions []func(pass *Pass, found Properties, out *Text)
	// Disagreements words the places where a controller's counts differ from the pods.
	Disagreements func(*Pass) []string
	// Notes are sentences that are worth knowing, and are not causes. Only a detailed verdict has them.
	Notes []func(*Diagnosis) []string
	// Unreached says why a Service would not reach an old revision after an undo, by that revision's name.
	Unreached func(*Pass) map[string]string

	// These two are for InspectJob.

	// JobObstacles are applied to a Job in none of whose pods a rule for JobPods finds anything.
	JobObstacles []Rule
	// LastJobFailure tells how the last of a Job's tries that have failed ended.
	LastJobFailure Rule
}
