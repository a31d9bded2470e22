package watches

import (
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// isNarrow reports whether the watches of a namespace's workloads leave some out.
func (p Planner) isNarrow(namespace string) bool {
	_, sole := p.SoleTarget(namespace)
	return sole || p.Scope.Selector != "" || p.Scope.Kind != ""
}

// watchOf returns the watch that brings an object, or all of a kind, which a workload in scope is tied to.
func (p Planner) watchOf(ref model.Ref) model.Query {
	if _, sole := p.SoleTarget(ref.Namespace); sole {
		return watch(ref.Kind, ref.Namespace, ref.Name, "")
	}
	return watch(ref.Kind, p.watchedNamespace(ref.Namespace), "", "")
}

// mayBeAskedFor is false of a workload that came only with the list in which a sole target's parent is looked for.
func (p Planner) mayBeAskedFor(workload model.Object) bool {
	target, sole := p.SoleTarget(workload.GetNamespace())
	isTarget := func(object model.Object) bool { return target.Names(kinds.RefOf(object)) }
	return !sole || isTarget(workload) || slices.ContainsFunc(kinds.Uses(workload), target.Names) ||
		slices.ContainsFunc(p.Index.Revisions(workload.GetUID()), isTarget)
}

// relativeWatches bring what the workloads in scope are built from, and what they may be parts of.
func (p Planner) relativeWatches() (watches []model.Query) {
	unique := map[model.Query]bool{}
	for ref := range p.Index.SuspectedParents() {
		unique[p.watchOf(ref)] = true
	}
	for ref, users := range p.Index.Used() {
		if slices.ContainsFunc(users, p.mayBeAskedFor) {
			unique[p.watchOf(ref)] = true
		}
	}
	return slices.Collect(maps.Keys(unique))
}

// AwaitsRelatives reports whether it is too early to tell what a workload is a part of, or built from.
func (p Planner) AwaitsRelatives(object model.Object) bool {
	relatives := kinds.Uses(object)
	for _, kind := range kinds.PossibleParents(object) {
		relatives = append(relatives, model.Ref{Kind: kind, Namespace: object.GetNamespace()})
	}
	return p.mayBeAskedFor(object) && slices.ContainsFunc(relatives, func(ref model.Ref) bool {
		return kinds.Of(ref.Kind).HasRollouts() && p.Answers.Answer(p.watchOf(ref)).Status == model.Pending
	})
}

// parentStatus says how much could be read of the workloads that may be using a rollout although it shows no sign of
// that, as Flagger's Canaries may once anything in the namespace has Flagger's mark.
func (p Planner) parentStatus(r *model.Rollout) model.Status {
	for _, kind := range usersOfUnmarked {
		if parents := r.Beside(kind, ""); p.Index.IsSuspected(parents) {
			return p.Answers.Answer(p.watchOf(parents)).Status
		}
	}
	return model.Absent
}

var usersOfUnmarked = slices.DeleteFunc(kinds.Workloads(), func(kind model.Kind) bool {
	return !kinds.Of(kind).UsesUnmarked
})

// checksStatus says how much could be read of the objects in which a rollout's controller keeps its measurements.
func (p Planner) checksStatus(r *model.Rollout) model.Status {
	for _, used := range kinds.Uses(r.Object) {
		if used.Name == "" {
			return p.Answers.Answer(p.watchOf(used)).Status
		}
	}
	return model.Present
}
