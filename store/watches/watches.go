// Package watches decides which watches a scope needs, in which order, and what they have shown so far of a rollout.
package watches

import (
	"cmp"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store/index"
)

// A Scope is the rollouts that are being watched.
type Scope struct {
	// Namespace is empty for all of them.
	Namespace string      `json:"namespace,omitempty"`
	Selector  string      `json:"selector,omitempty"`
	Kind      model.Kind  `json:"kind,omitempty"`
	Targets   []model.Ref `json:"targets,omitempty"`
	// Releases are the names of those whose members are all that is watched.
	Releases []string `json:"releases,omitempty"`
}

// A Planner is a view of a store, from which the watches follow.
type Planner struct {
	Scope    Scope
	Index    *index.Index
	Verdicts []*model.Verdict
	First    *ReadFirst
	// Received has the answers that have come. Answers also knows which of the others never will, as in a replay.
	Received map[model.Query]model.Answer
	Answers  model.Answers
}

// AllAnswered reports whether every watch has listed its objects, or failed to.
func (p Planner) AllAnswered() bool { return p.answered(p.All()...) }

func watch(kind model.Kind, namespace, name, labels string) model.Query {
	return model.Query{Source: model.IndexWatch, Ref: model.Ref{Kind: kind, Namespace: namespace, Name: name}, Labels: labels}
}

// namespaces returns those that are watched. One that is empty stands for all.
func (p Planner) namespaces() (namespaces []string) {
	if len(p.Scope.Targets) == 0 {
		return []string{p.Scope.Namespace}
	}
	for _, target := range p.Scope.Targets {
		if !slices.Contains(namespaces, target.Namespace) {
			namespaces = append(namespaces, target.Namespace)
		}
	}
	return namespaces
}

// SoleTarget returns a namespace's only target. For that one, the server is asked to leave out everything else.
func (p Planner) SoleTarget(namespace string) (sole model.Ref, ok bool) {
	for _, target := range p.Scope.Targets {
		if target.Namespace == namespace {
			if ok {
				return model.Ref{}, false
			}
			sole, ok = target, true
		}
	}
	return sole, ok
}

func (p Planner) workloadWatches(namespace string) (watches []model.Query) {
	target, _ := p.SoleTarget(namespace)
	target.Kind = cmp.Or(target.Kind, p.Scope.Kind)
	for _, kind := range kinds.Matching(target.Kind) {
		if kinds.Of(kind).Paired { // the other of a pair has another name, and may have other labels
			watches = append(watches, watch(kind, namespace, "", ""))
		} else {
			watches = append(watches, watch(kind, namespace, target.Name, p.Scope.Selector))
		}
	}
	return watches
}

// Listing returns the watches in which rollouts are found.
func (p Planner) Listing() (watches []model.Query) {
	for _, namespace := range p.namespaces() {
		watches = append(watches, p.workloadWatches(namespace)...)
		if _, sole := p.SoleTarget(namespace); !sole {
			watches = append(watches, watch(model.ReplicaSet, namespace, "", ""))
		}
	}
	return watches
}

// All returns the watches that should be open now. They come in stages,
// so that on a large cluster the list of rollouts does not queue behind their pods.
func (p Planner) All() (watches []model.Query) {
	for _, namespace := range p.namespaces() {
		watches = append(watches, p.workloadWatches(namespace)...)
		if _, sole := p.SoleTarget(namespace); sole {
			watches = append(watches, p.watchesOfSole(namespace)...)
		} else {
			watches = append(watches, p.watchesOfSeveral(namespace)...)
		}
	}
	return append(watches, p.relativeWatches()...)
}

func (p Planner) watchesOfSole(namespace string) []model.Query {
	watches, events := neighbourWatches(namespace), watch(model.EventKind, namespace, "", "")
	for _, v := range p.Verdicts {
		if v.Namespace != namespace {
			continue
		}
		parts := p.partWatches(v.Rollout)
		watches = append(watches, parts...)
		if p.answered(parts...) || p.answered(events) || !v.ReportedDone() {
			watches = append(watches, events)
		}
	}
	return watches
}

func (p Planner) watchesOfSeveral(namespace string) []model.Query {
	watches := p.firstWatches()
	if !p.areWorkloadsListed(namespace) || !p.answered(watches...) {
		return watches
	}
	watches = slices.Concat(watches, watchesOfAllPods(namespace), neighbourWatches(namespace))
	hasTrouble := len(p.First.watches) > 0
	if hasTrouble || p.answered(watch(model.PodKind, namespace, "", "")) {
		watches = append(watches, watch(model.EventKind, namespace, "", ""))
	}
	return watches
}

// watchesOfAllPods bring the pods and revisions of every rollout.
func watchesOfAllPods(namespace string) []model.Query {
	return []model.Query{
		watch(model.PodKind, namespace, "", ""), watch(model.ReplicaSet, namespace, "", ""),
		watch(model.ControllerRevision, namespace, "", ""),
	}
}

func (p Planner) areWorkloadsListed(namespace string) bool {
	return p.answered(slices.DeleteFunc(p.workloadWatches(namespace), isOptional)...)
}

func (p Planner) answered(watches ...model.Query) bool {
	return !slices.ContainsFunc(watches, func(q model.Query) bool { return p.Received[q].Status == model.Pending })
}

func isOptional(watch model.Query) bool { return kinds.Of(watch.Kind).Optional }

func (p Planner) watchedNamespace(namespace string) string {
	if len(p.Scope.Targets) == 0 {
		return p.Scope.Namespace
	}
	return namespace
}

// partWatches returns the watch of a rollout's pods, and then that of its revisions if it has any.
func (p Planner) partWatches(r *model.Rollout) []model.Query {
	namespace, selector := p.watchedNamespace(r.Namespace), ""
	if _, sole := p.SoleTarget(namespace); sole {
		selector = r.Selector
	}
	return selectedParts(r, namespace, selector)
}

func selectedParts(r *model.Rollout, namespace, selector string) []model.Query {
	watches := []model.Query{watch(model.PodKind, namespace, "", selector)}
	if revisions := kinds.RevisionsOf(r); revisions != "" {
		watches = append(watches, watch(revisions, namespace, "", selector))
	}
	return watches
}

// Visibility says how much of a rollout has been read.
func (p Planner) Visibility(r *model.Rollout) model.Visibility {
	parts := p.partsSeenBy(r)
	visibility := model.Visibility{
		Pods: p.Received[parts[0]].Status, Revisions: model.Present, Checks: p.checksStatus(r), Parent: p.parentStatus(r),
		Events: p.Received[watch(model.EventKind, p.watchedNamespace(r.Namespace), "", "")].Status,
	}
	if len(parts) > 1 {
		visibility.Revisions = p.Received[parts[1]].Status
	}
	return visibility
}
