package store

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// wholes is the part of the index that ties a workload to the others that it is built from, as an Argo Rollout is to
// the Deployment that holds its template.
type wholes struct {
	named map[model.Ref]model.Object
	// users has, for each object or kind that is used, the workloads that use it.
	users map[model.Ref][]model.Object
	// suspected are the kinds, each in a namespace, of which something that was seen there may be a part.
	suspected map[model.Ref]bool
	// deferred are not judged until a watch has told what they are a part of, or built from.
	deferred map[types.UID]bool
}

func newWholes() wholes {
	return wholes{
		named: map[model.Ref]model.Object{}, users: map[model.Ref][]model.Object{},
		suspected: map[model.Ref]bool{}, deferred: map[types.UID]bool{},
	}
}

func (x *index) Workload(ref model.Ref) model.Object { return x.named[ref] }

func (x *index) suspectWholesOf(object model.Object) {
	for _, kind := range kinds.PossibleParents(object) {
		x.suspected[model.Ref{Kind: kind, Namespace: object.GetNamespace()}] = true
	}
}

func (x *index) putWorkload(workload model.Object) {
	x.named[kinds.RefOf(workload)] = workload
	for _, used := range kinds.Uses(workload) {
		x.users[used] = append(x.users[used], workload)
	}
	x.suspectWholesOf(workload)
	x.touchParts(workload)
}

func (x *index) removeWorkload(workload model.Object) {
	if ref := kinds.RefOf(workload); x.named[ref] == workload {
		delete(x.named, ref)
	}
	for _, used := range kinds.Uses(workload) {
		drop(x.users, used, workload)
	}
	x.touchParts(workload)
}

// touchParts marks what has a row of its own only while the workload is not there.
func (x *index) touchParts(workload model.Object) {
	if !kinds.Of(kinds.OfObject(workload)).Optional {
		return
	}
	for _, used := range kinds.Uses(workload) {
		if part := x.named[used]; part != nil {
			x.dirty[part.GetUID()] = true
		}
	}
	for _, revision := range x.revisions[workload.GetUID()] {
		x.dirty[revision.GetUID()] = true
	}
}

func (x *index) touchUsers(object model.Object) {
	if len(x.users) == 0 {
		return
	}
	for _, user := range x.users[kinds.RefOf(object)] {
		x.dirty[user.GetUID()] = true
	}
}

// isPart reports whether another rollout shows this one within itself.
func (x *index) isPart(r *model.Rollout) bool {
	return slices.ContainsFunc(x.users[r.Ref], func(user model.Object) bool {
		whole := kinds.Build(user, x)
		return whole != nil && whole.HasPart(r.Ref)
	})
}

// isNarrow reports whether the watches of a namespace's workloads leave some out.
func (s *Store) isNarrow(namespace string) bool {
	_, sole := s.soleTarget(namespace)
	return sole || s.scope.Selector != "" || s.scope.Kind != ""
}

// watchOf returns the watch that brings an object, or all of a kind, which a workload in scope is tied to.
func (s *Store) watchOf(ref model.Ref) model.Query {
	if _, sole := s.soleTarget(ref.Namespace); sole {
		return watch(ref.Kind, ref.Namespace, ref.Name, "")
	}
	return watch(ref.Kind, s.watchedNamespace(ref.Namespace), "", "")
}

// mayBeAskedFor is false of a workload that came only with the list in which a sole target's whole is looked for.
func (s *Store) mayBeAskedFor(workload model.Object) bool {
	target, sole := s.soleTarget(workload.GetNamespace())
	isTarget := func(object model.Object) bool { return target.Names(kinds.RefOf(object)) }
	return !sole || isTarget(workload) || slices.ContainsFunc(kinds.Uses(workload), target.Names) ||
		slices.ContainsFunc(s.index.revisions[workload.GetUID()], isTarget)
}

// tiedWatches bring what the workloads in scope are built from, and what they may be parts of.
func (s *Store) tiedWatches() (watches []model.Query) {
	unique := map[model.Query]bool{}
	for ref := range s.index.suspected {
		unique[s.watchOf(ref)] = true
	}
	for ref, users := range s.index.users {
		if slices.ContainsFunc(users, s.mayBeAskedFor) {
			unique[s.watchOf(ref)] = true
		}
	}
	return slices.Collect(maps.Keys(unique))
}

// awaitsTies reports whether it is too early to tell what a workload is a part of, or built from.
func (s *Store) awaitsTies(object model.Object) bool {
	ties := kinds.Uses(object)
	for _, kind := range kinds.PossibleParents(object) {
		ties = append(ties, model.Ref{Kind: kind, Namespace: object.GetNamespace()})
	}
	return s.mayBeAskedFor(object) && slices.ContainsFunc(ties, func(ref model.Ref) bool {
		return kinds.Of(ref.Kind).HasRollouts() && s.Answer(s.watchOf(ref)).Status == model.Pending
	})
}

// wholeStatus says how much could be read of the workloads that may be using a rollout although it shows no sign of
// that, as Flagger's Canaries may once anything in the namespace has Flagger's mark.
func (s *Store) wholeStatus(r *model.Rollout) model.Status {
	for _, kind := range usersOfUnmarked {
		if parents := r.Beside(kind, ""); s.index.suspected[parents] {
			return s.Answer(s.watchOf(parents)).Status
		}
	}
	return model.Absent
}

var usersOfUnmarked = slices.DeleteFunc(kinds.Workloads(), func(kind model.Kind) bool {
	return !kinds.Of(kind).UsesUnmarked
})

// wholeOf returns the verdict in which a workload is shown, or nil.
func (s *Store) wholeOf(workload types.UID) *model.Verdict {
	if object := s.index.objects[workload]; object != nil && s.verdicts[workload] == nil {
		for _, user := range s.index.users[kinds.RefOf(object)] {
			workload = user.GetUID()
		}
	}
	return s.verdicts[workload]
}

// checksStatus says how much could be read of the objects in which a rollout's controller keeps its measurements.
func (s *Store) checksStatus(r *model.Rollout) model.Status {
	for _, used := range kinds.Uses(r.Object) {
		if used.Name == "" {
			return s.Answer(s.watchOf(used)).Status
		}
	}
	return model.Present
}
