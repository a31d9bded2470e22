package model

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Rollout is a workload of any kind, with its revisions and their pods. It is never changed once built.
type Rollout struct {
	Ref
	Traits
	Object   Object
	Template *corev1.PodTemplateSpec
	Selector string
	// Observed is false while the controller has not seen the latest spec, and Reported describes an earlier one.
	Observed bool
	Wanted   int32
	Reported Counts
	Strategy Strategy
	MinReady time.Duration
	Paused   bool
	// Deadline is when the controller will mark the rollout as failed, or did if Overdue. It is zero if none runs.
	Deadline time.Time
	Overdue  bool
	// ProgressBudget is how long its owner lets it go without progress. It is zero for a kind that has no such setting.
	ProgressBudget time.Duration
	// Completed is when the controller called the new revision rolled out. Only Deployments record that.
	Completed time.Time
	// ShortSince is when it last fell below its least availability, if it is below that now. Only Deployments record that.
	ShortSince time.Time
	// Unfinished says that the status shows that the new revision has never been rolled out in full, and Finished that
	// it once was. Where the status shows neither, both are false.
	Unfinished, Finished bool
	// ClaimPrefixes begin the names of the claims that it makes for its pods, which no revision holds.
	ClaimPrefixes []string
	// Refusal is the controller's word on why it cannot create a revision or its pods.
	Refusal    Refusal
	Collisions int32

	// New is the revision that matches Template. It is nil until the controller has made one.
	New *Revision
	// Old is newest first.
	Old []*Revision
	// Pair is set for two ReplicationControllers in a kubectl rolling-update.
	Pair *Pair
	// Canary is nil unless its controller tries a release out before it promotes it.
	Canary *Canary
	// Parts are the objects that are shown within this rollout, and by whose names it can be asked for.
	Parts []Part
	// Holder is nil unless another workload holds the template. Primary is nil unless a copy of that one serves.
	Holder, Primary *Rollout

	Visibility Visibility
	Events     map[types.UID][]*Event
	// Overlaps are other workloads whose pods match the selector. They are looked for only when it is of use.
	Overlaps   []Ref
	Neighbours Neighbours
	// Uncounted are a DaemonSet's pods on nodes that are down, and that its controller has stopped counting.
	Uncounted []*Pod
	// RemovalEvents has the events with which its pods were taken off their nodes, and those that placed pods now gone.
	RemovalEvents []*Event
	// Undos are everyone's, from the workload's own annotation, oldest first.
	Undos []UndoNote
	Memory
}

// Counts are a controller's own figures.
type Counts struct{ Pods, Updated, Ready, Available int32 }

// A Refusal is an API server's refusal, as a controller reports it.
type Refusal struct {
	Message string
	// Last is zero unless an event tells when it last happened.
	Since, Last time.Time
}

// A StrategyType is a way of replacing pods. Unknown ones are kept as they are.
type StrategyType string

// The strategies that rolltop can reason about.
const (
	RollingUpdate StrategyType = "RollingUpdate"
	Recreate      StrategyType = "Recreate"
	OnDelete      StrategyType = "OnDelete"
	// CanaryStrategy is that of every rollout that has a Canary.
	CanaryStrategy StrategyType = "Canary"
)

// A Strategy has its percentages resolved to pods. A workload that never replaces pods has no Type.
type Strategy struct {
	Type                     StrategyType
	MaxSurge, MaxUnavailable int32
	Partition, FirstOrdinal  int32
	// Ordered says that any pod which is not ready stops the others.
	Ordered bool
}

// Visibility says how much of what belongs to a rollout could be read.
type Visibility struct {
	Revisions, Pods, Events Status
	// Checks is about the measurements of a canary.
	Checks Status
	// Parent is about the kind of workload that may be using this one, such as a Flagger Canary.
	Parent Status
}

// Reading reports whether pods or revisions have yet to arrive.
func (s Visibility) Reading() bool { return s.Pods == Pending || s.Revisions == Pending }

// PodsSeen is false if pods, or the ReplicaSets that tie them to a Deployment, cannot be read.
func (r *Rollout) PodsSeen() bool {
	return r.Visibility.Pods.Seen() && (!r.RevisionsOwnPods || r.Visibility.Revisions.Seen())
}

// ReportedDone reports whether the controller's own figures say that the rollout has finished.
func (r *Rollout) ReportedDone() bool {
	if r.Canary.IsUnpromoted() || r.Canary != nil && r.Canary.Wait.For != "" {
		return false
	}
	return r.Observed && r.Reported.Updated >= r.Wanted && r.Reported.Available >= r.Wanted &&
		r.Reported.Pods-r.Canary.StandbyPods() <= r.Reported.Updated
}

// Updated says how many pods are of the new revision: as seen, or failing that as reported.
func (r *Rollout) Updated() string {
	updated := r.Reported.Updated
	if r.PodsSeen() {
		updated = r.New.Count(r.CountsAsReplica) - r.Outdated()
	}
	if r.OnePerNode { // a pod may stay on a node that is closed to new ones, and is then not counted
		updated = min(updated, r.Wanted)
	}
	words := fmt.Sprintf("%d of %d updated", updated, r.Wanted)
	if unready := r.New.Count(func(p *Pod) bool { return r.CountsAsReplica(p) && !p.Ready }); unready > 0 && updated > 0 {
		return fmt.Sprintf("%s, %d ready", words, max(0, updated-unready))
	}
	return words
}

// Outdated counts the pods of a ReplicationController or ReplicaSet whose template has been given another image since.
func (r *Rollout) Outdated() int32 {
	if !r.EditedInPlace || r.Pair != nil || r.Template == nil || r.Object.GetGeneration() < 2 {
		return 0
	}
	// A webhook may move a pod's image to a mirror, or pin it to a digest.
	tagged := func(image string) (name string, ok bool) {
		name, _, _ = strings.Cut(path.Base(image), "@")
		return name, strings.Contains(name, ":")
	}
	return r.New.Count(func(p *Pod) bool {
		return p.Active() && slices.ContainsFunc(p.Containers, func(c Container) bool {
			runs, known := tagged(c.Image)
			return known && slices.ContainsFunc(r.Template.Spec.Containers, func(written corev1.Container) bool {
				wanted, known := tagged(written.Image)
				return written.Name == c.Name && known && wanted != runs
			})
		})
	})
}

// UID identifies the workload.
func (r *Rollout) UID() types.UID { return r.Object.GetUID() }

// Revisions returns the new revision, if there is one, and then the old.
func (r *Rollout) Revisions() []*Revision {
	if r.New == nil {
		return r.Old
	}
	return append([]*Revision{r.New}, r.Old...)
}

// Pods returns every pod, those of the new revision first.
func (r *Rollout) Pods() (pods []*Pod) {
	for _, revision := range r.Revisions() {
		pods = append(pods, revision.Pods...)
	}
	return pods
}

// CountOld counts the pods of old revisions that meet a condition.
func (r *Rollout) CountOld(meets func(*Pod) bool) (n int32) {
	for _, revision := range r.Old {
		n += revision.Count(meets)
	}
	return n
}

// Is reports whether a target names this rollout. Either name of a pair does, and so does that of a part.
func (r *Rollout) Is(target Ref) bool {
	return target.Names(r.Ref) || r.Pair != nil && target.Names(r.Old[0].Ref) || r.HasPart(target)
}

// Began is when the present template was asked for.
func (r *Rollout) Began() time.Time {
	if c := r.Canary; c != nil && c.Began.Sub(r.templateBegan()) > 2*c.Pace { // only its config has changed
		return c.Began
	}
	return r.templateBegan()
}

func (r *Rollout) templateBegan() time.Time {
	if r.New != nil && !r.New.Reused && r.New.Object != nil {
		return r.New.Created()
	}
	began := Latest(r.TemplateWritten().Time, r.Object.GetCreationTimestamp().Time)
	for _, old := range r.Old {
		began = Latest(began, old.Created())
	}
	return began
}

// AllEvents returns the events of the workload, its revisions and its pods.
func (r *Rollout) AllEvents() (all []*Event) {
	for _, events := range r.Events {
		all = append(all, events...)
	}
	return all
}

// A Pair is a kubectl rolling-update from Old[0] to New.
type Pair struct {
	// RollingBack says that New is the controller which the update first set out to replace.
	RollingBack bool
	// Original is the size that Old[0] had when the update began.
	Original int32
}

// HeldBack reports whether the strategy keeps a pod on its old revision on purpose.
func (r *Rollout) HeldBack(p *Pod) bool {
	belowPartition := r.Strategy.Partition > 0 && p.Ordinal() < r.Strategy.FirstOrdinal+r.Strategy.Partition
	carriesTheTraffic := r.Canary.AwaitsPerson() || r.Canary.IsAborted() || r.PromotesByCopy && r.Canary.Unpromoted
	return r.Strategy.Type == OnDelete || belowPartition || carriesTheTraffic
}

// ResumeCommand is how kubectl lets a paused rollout go on.
func (r *Rollout) ResumeCommand() Command {
	if r.OwnController { // a plugin's promote would also skip a step
		return r.Kubectl("patch", r.String(), "--type=merge", "-p", `{"spec":{"paused":false}}`)
	}
	return r.Kubectl("rollout", "resume", r.Deployed().String())
}
