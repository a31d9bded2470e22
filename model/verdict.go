package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model/text"
	"k8s.io/apimachinery/pkg/types"
)

// A State is the one-word answer.
type State string

// The states.
const (
	Stuck       State = "stuck"
	Degraded    State = "degraded"
	Unknown     State = "unknown"
	Progressing State = "progressing"
	Held        State = "held"
	Complete    State = "complete"
)

// States is every state, the most urgent first.
var States = []State{Stuck, Degraded, Unknown, Progressing, Held, Complete}

// Failing reports whether someone must act.
func (s State) Failing() bool { return s == Stuck || s == Degraded }

// A CauseID names a kind of cause. Scripts rely on these, so none is ever renamed.
type CauseID string

// A Cause is one reason why a rollout is as it is.
type Cause struct {
	ID CauseID
	// Culprit is the object that is at fault, if it is not the workload itself.
	Culprit Ref
	// BlamesWorkload says that the culprit is another workload, which this one depends on.
	BlamesWorkload bool
	// Waits says that it is being waited out. Overdue says that it is past its grace, and still no proof of failure.
	Waits, Overdue bool
	// Since is when the fault began.
	Since time.Time
	// Recalled says that it was seen earlier, and that its evidence has left the cluster.
	Recalled bool
	// ControllerIsAway says that a controller has left its work undone, which is no fault of the release.
	ControllerIsAway bool
	// Brief fits a row of the list.
	Brief, Summary string
	// Log is the line of a container's log that most likely explains it.
	Log string
	// LogQuotes are the parts of Summary that come from a log.
	LogQuotes []string
	Pods      []string
	Evidence  []string
	// EventReasons are those of the events that it rests on.
	EventReasons []string
	// Fix says what would mend it.
	Fix      string
	Commands []Command
}

// Account is the cause on one line, with its line of the log.
func (c Cause) Account() string { return text.Join(" Log: ", c.Summary, c.Log) }

// A Verdict is all that rolltop has to say about a rollout. Every view shows the same one.
type Verdict struct {
	*Rollout
	State State
	Since time.Time
	// Health says how sure that is, and Grounds what was and was not checked. A row of a list has no grounds.
	Health  Health
	Grounds []Ground
	// Provisional says that something which could change the verdict is still being read.
	Provisional bool
	Brief       string
	// Available counts pods of any revision.
	Available int32
	Impact    string
	Causes    []Cause
	// DeployCauses are faults of its release's deploy that have left it as it was, such as a failed hook.
	DeployCauses []Cause
	// VictimOf is the node or the workload behind its failure, or one whose failure has the same cause. It may be zero.
	VictimOf Ref
	Hold     string
	// Delivery is what Argo CD or Flux says of its release. Only a detailed verdict has it.
	Delivery Delivery
	// Pace is the time left at the pace so far, or zero.
	Pace time.Duration
	// Disagreements are places where wanted, reported and seen counts differ.
	Disagreements []string
	Notes         []string
	// PodStates leaves out the available pods.
	PodStates map[types.UID]PodState

	// Detailed says that the rest of this group is worked out, as it is for a rollout that someone is looking at.
	Detailed bool
	// ChangeSummary is the last change of the pod template, or the one before a restart that only repeated its fault.
	ChangeSummary
	// LaterChanges are that restart, and a change of scale that came with it or after it, oldest first.
	LaterChanges []ChangeSummary
	// Around are changes outside the pod template that bear on its fault.
	Around []ChangeSummary
	Undo   Advice
	Next   string
	Needs  []Need
	// ChangedConfig is the config that was written after serving pods had read it, the latest first.
	ChangedConfig []ConfigChange
	// Blame is nil unless the rollout is failing.
	Blame *Blame
	// Unreached says, by the name of each old revision that a Service would not reach, why it would not.
	Unreached map[string]string

	// Comparison is nil unless the rollout is open, asked for by name, or has been deployed of late.
	Comparison *Comparison

	// Observations are those that hold now, for the next verdict to go on from.
	Observations map[Observation]FirstSeen
	// ClockShift is zero except in the demo, where it takes the rollout's own times to the snapshot's clock.
	ClockShift time.Duration
}

// AwaitsLogs reports whether it is complete only as far as its pods show, since their logs are being read for the first time.
func (v *Verdict) AwaitsLogs() bool {
	return v.State == Complete && v.Comparison != nil && v.Comparison.NewLogs == Pending && v.Comparison.New.Sampled == 0
}

// PodState returns what a pod of the rollout is doing.
func (v *Verdict) PodState(p *Pod) PodState {
	if state, ok := v.PodStates[p.UID]; ok {
		return state
	}
	return PodAvailable
}

// FailingPods counts those of a revision that are failing now.
func (v *Verdict) FailingPods(revision *Revision) int32 {
	return revision.Count(func(p *Pod) bool { return p.Active() && v.PodState(p) == PodFailing })
}

// SortedPods lists a revision's pods, trouble first.
func (v *Verdict) SortedPods(revision *Revision) []*Pod {
	// Failed pods that were replaced long ago go last.
	rank := func(p *Pod) PodState {
		if p.Finished() && !p.Terminating() {
			return PodStates + v.PodState(p)
		}
		return v.PodState(p)
	}
	return slices.SortedStableFunc(slices.Values(revision.Pods), func(a, b *Pod) int {
		return cmp.Compare(rank(a), rank(b))
	})
}

// CompareVerdicts puts trouble first, and then the latest releases.
func CompareVerdicts(a, b *Verdict) int {
	if byState := slices.Index(States, a.State) - slices.Index(States, b.State); byState != 0 {
		return byState
	}
	return cmp.Or(b.Began().Compare(a.Began()), a.Compare(b.Ref), cmp.Compare(a.UID(), b.UID()))
}

// maxFailedPods bounds the logs that are read for one rollout.
const maxFailedPods = 5

// FailedPods returns some pods in which a container has failed, deleted ones included, the failing first.
func (v *Verdict) FailedPods() (pods []*Pod) {
	for _, revision := range v.Revisions() {
		for _, pod := range v.SortedPods(revision) {
			if len(pods) < maxFailedPods && pod.Suspect().Failure() != nil && v.PodState(pod) == PodFailing {
				pods = append(pods, pod)
			}
		}
	}
	for _, pod := range v.Gone {
		if !slices.ContainsFunc(pods, func(p *Pod) bool { return p.UID == pod.UID }) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// UnreadyPods returns some failing pods whose container runs and is not ready, so that its present log tells why.
func (v *Verdict) UnreadyPods() (pods []*Pod) {
	for _, pod := range v.Pods() {
		if c := pod.Suspect(); len(pods) < maxFailedPods && c.State.Running != nil && !c.Ready && v.PodState(pod) == PodFailing {
			pods = append(pods, pod)
		}
	}
	return pods
}

// A ChangeSummary is what one write did to a workload.
type ChangeSummary struct {
	// Changes has the likeliest culprit first.
	Changes []Difference
	// ChangedBy has the author and their reason, as far as they are on record.
	ChangedBy string
	ChangedAt time.Time
}

// Dependency returns the other workload that this one fails or waits for, if there is one.
func (v *Verdict) Dependency() (Ref, bool) {
	if i := slices.IndexFunc(v.Causes, func(c Cause) bool { return c.BlamesWorkload }); i >= 0 {
		return v.Causes[i].Culprit, true
	}
	return Ref{}, false
}
