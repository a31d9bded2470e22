package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// A Pass is all that a rule may look at: a rollout, the time, its events, and what else it asks to have read. A rule
// changes nothing in it.
type Pass struct {
	*model.Rollout
	// Now is the time of the verdict. A rule reads no clock.
	Now time.Time
	// AllPods are those of every revision, the new one's first.
	AllPods []*model.Pod
	// These are as in the Input.
	Detailed, Named bool
	Comparison      *model.Comparison
	Previous        *model.Verdict

	answers model.Answers
	// diffs keeps the answers of ChangesSince: comparing templates is the slowest step of a verdict.
	diffs map[*corev1.PodTemplateSpec][]model.Difference
	// cached has the results of the functions that PerPass has made.
	cached map[*int]any
	*lookups

	table       *Table
	withRelease bool
	failsAlike  model.Ref
	// earlier is what the rules so far have found, and faults has the first finding of each pod.
	earlier []*Finding
	faults  map[types.UID]*Finding
}

func newPass(table *Table, in Input) *Pass {
	pass := &Pass{
		table: table, withRelease: in.WithRelease, failsAlike: in.FailsAlike, Rollout: in.Rollout, Now: in.Now, AllPods: in.Rollout.Pods(), answers: in.Answers,
		Detailed: in.Detailed, Named: in.Named, Comparison: in.Comparison, Previous: in.Previous,
		diffs:   map[*corev1.PodTemplateSpec][]model.Difference{},
		lookups: &lookups{firstSeen: map[model.Observation]model.FirstSeen{}},
	}
	if in.Comparison != nil {
		pass.needs, pass.incomplete = slices.Clone(in.Comparison.Needs), in.Comparison.Reading && in.Detailed
	}
	return pass
}

// PerPass makes a function that works something out only once for each rollout, however many of its pods ask.
func PerPass[T any](compute func(*Pass) T) func(*Pass) T {
	key := new(int)
	return func(pass *Pass) T {
		result, isKnown := pass.cached[key].(T)
		if !isKnown {
			if pass.cached == nil {
				pass.cached = map[*int]any{}
			}
			result = compute(pass)
			pass.cached[key] = result
		}
		return result
	}
}

// WasFailing is true if the last verdict was an alarm. That is not taken back just because something is being read.
func (pass *Pass) WasFailing() bool { return pass.Previous != nil && pass.Previous.State.Failing() }

// Age is how long ago something happened. It is zero for a time that is ahead.
func (pass *Pass) Age(t time.Time) time.Duration { return max(0, pass.Now.Sub(t)) }

// Ago gives an age in words.
func (pass *Pass) Ago(t time.Time) string { return text.Age(pass.Age(t)) }

// Available reports whether a pod has been ready for minReadySeconds.
func (pass *Pass) Available(p *model.Pod) bool { return p.Available(pass.MinReady, pass.Now) }

// Done reports whether the controller and the pods agree that the rollout has finished.
func (pass *Pass) Done() bool {
	if !pass.ReportedDone() {
		return false
	}
	return !pass.PodsSeen() || pass.New.Count(pass.Available) >= pass.Wanted && pass.OldPods() == 0
}

// LeavingOnTime reports whether a pod is shutting down and will be gone soon.
func (pass *Pass) LeavingOnTime(pod *model.Pod) bool {
	if !pod.Terminating() {
		return false
	}
	due := pod.Full.DeletionTimestamp.Time
	return pass.Age(due) < OverdueGrace && due.Sub(pass.Now) < SoonEnough
}

// OnlyHeldBackLeft reports whether all that is left to update are pods that stay on purpose.
func (pass *Pass) OnlyHeldBackLeft() bool {
	staying := pass.PodsHeldBack()
	return staying > 0 && pass.Observed && staying+pass.New.Count(pass.Available) >= pass.Wanted
}
