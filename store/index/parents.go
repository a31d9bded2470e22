package index

import (
	"iter"
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// parents is the part of the index that ties a workload to the others that it is built from, as an Argo Rollout is to
// the Deployment that holds its template.
type parents struct {
	named map[model.Ref]model.Object
	// users has, for each object or kind that is used, the workloads that use it.
	users map[model.Ref][]model.Object
	// suspected are the kinds, each in a namespace, in which something that was seen there may have a parent.
	suspected map[model.Ref]bool
}

func newParents() parents {
	return parents{
		named: map[model.Ref]model.Object{}, users: map[model.Ref][]model.Object{},
		suspected: map[model.Ref]bool{},
	}
}

// CountWorkloads counts those of every kind but ReplicaSets and ReplicationControllers.
func (x *Index) CountWorkloads() int { return len(x.named) }

// UsersOf returns the workloads that are built from an object.
func (x *Index) UsersOf(ref model.Ref) []model.Object { return x.users[ref] }

// Used yields each object or kind that a workload is built from, with those workloads.
func (x *Index) Used() iter.Seq2[model.Ref, []model.Object] { return maps.All(x.users) }

// SuspectedParents yields the kinds, each in a namespace, in which something there may have a parent.
func (x *Index) SuspectedParents() iter.Seq[model.Ref] { return maps.Keys(x.suspected) }

// IsSuspected reports whether a kind in a namespace is one of those.
func (x *Index) IsSuspected(kind model.Ref) bool { return x.suspected[kind] }

// Workload returns nil for one that does not exist.
func (x *Index) Workload(ref model.Ref) model.Object { return x.named[ref] }

func (x *Index) suspectParentsOf(object model.Object) {
	for _, kind := range kinds.PossibleParents(object) {
		x.suspected[model.Ref{Kind: kind, Namespace: object.GetNamespace()}] = true
	}
}

func (x *Index) putWorkload(workload model.Object) {
	x.named[kinds.RefOf(workload)] = workload
	for _, used := range kinds.Uses(workload) {
		x.users[used] = append(x.users[used], workload)
	}
	x.suspectParentsOf(workload)
	x.markParts(workload)
}

func (x *Index) removeWorkload(workload model.Object) {
	if ref := kinds.RefOf(workload); x.named[ref] == workload {
		delete(x.named, ref)
	}
	for _, used := range kinds.Uses(workload) {
		drop(x.users, used, workload)
	}
	x.markParts(workload)
}

// markParts marks what has a row of its own only while the workload is not there.
func (x *Index) markParts(workload model.Object) {
	if !kinds.Of(kinds.OfObject(workload)).Optional {
		return
	}
	for _, used := range kinds.Uses(workload) {
		if part := x.named[used]; part != nil {
			x.marked[part.GetUID()] = true
		}
	}
	for _, revision := range x.revisions[workload.GetUID()] {
		x.marked[revision.GetUID()] = true
	}
}

func (x *Index) markUsers(object model.Object) {
	if len(x.users) == 0 {
		return
	}
	for _, user := range x.users[kinds.RefOf(object)] {
		x.marked[user.GetUID()] = true
	}
}

// IsPart reports whether another rollout shows this one within itself.
func (x *Index) IsPart(r *model.Rollout) bool {
	return slices.ContainsFunc(x.users[r.Ref], func(user model.Object) bool {
		parent := kinds.Build(user, x)
		return parent != nil && parent.HasPart(r.Ref)
	})
}
