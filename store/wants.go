package store

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// Wants returns everything that should be read now.
func (s *Store) Wants() map[model.Query]model.Need {
	wants := map[model.Query]model.Need{}
	for _, watch := range s.watches() {
		wants[watch] = model.Need{Query: watch}
	}
	for uid := range s.timeDependent {
		for _, need := range s.verdicts[uid].Needs {
			wants[need.Query] = need
		}
	}
	s.wantReleases(wants)
	for _, need := range s.focus.Needs {
		wants[need.Query] = need
	}
	return wants
}

func watch(kind model.Kind, namespace, name, labels string) model.Query {
	return model.Query{Source: model.IndexWatch, Ref: model.Ref{Kind: kind, Namespace: namespace, Name: name}, Labels: labels}
}

// namespaces returns those that are watched. One that is empty stands for all.
func (s *Store) namespaces() (namespaces []string) {
	if len(s.scope.Targets) == 0 {
		return []string{s.scope.Namespace}
	}
	for _, target := range s.scope.Targets {
		if !slices.Contains(namespaces, target.Namespace) {
			namespaces = append(namespaces, target.Namespace)
		}
	}
	return namespaces
}

// soleTarget returns a namespace's only target. For that one, the server is asked to leave out everything else.
func (s *Store) soleTarget(namespace string) (sole model.Ref, ok bool) {
	for _, target := range s.scope.Targets {
		if target.Namespace == namespace {
			if ok {
				return model.Ref{}, false
			}
			sole, ok = target, true
		}
	}
	return sole, ok
}

func (s *Store) workloadWatches(namespace string) (watches []model.Query) {
	target, _ := s.soleTarget(namespace)
	target.Kind = cmp.Or(target.Kind, s.scope.Kind)
	for _, kind := range kinds.Matching(target.Kind) {
		if kinds.Of(kind).Paired { // the other of a pair has another name, and may have other labels
			watches = append(watches, watch(kind, namespace, "", ""))
		} else {
			watches = append(watches, watch(kind, namespace, target.Name, s.scope.Selector))
		}
	}
	return watches
}

// listingWatches are those in which rollouts are found.
func (s *Store) listingWatches() (watches []model.Query) {
	for _, namespace := range s.namespaces() {
		watches = append(watches, s.workloadWatches(namespace)...)
		if _, sole := s.soleTarget(namespace); !sole {
			watches = append(watches, watch(model.ReplicaSet, namespace, "", ""))
		}
	}
	return watches
}

// watches come in stages, so that on a large cluster the list of rollouts does not queue behind their pods.
func (s *Store) watches() (watches []model.Query) {
	for _, namespace := range s.namespaces() {
		watches = append(watches, s.workloadWatches(namespace)...)
		if _, sole := s.soleTarget(namespace); sole {
			watches = append(watches, s.watchesOfSole(namespace)...)
		} else {
			watches = append(watches, s.watchesOfSeveral(namespace)...)
		}
	}
	return append(watches, s.tiedWatches()...)
}

func (s *Store) watchesOfSole(namespace string) []model.Query {
	watches, events := neighbourWatches(namespace), watch(model.EventKind, namespace, "", "")
	for _, v := range s.order {
		if v.Namespace != namespace {
			continue
		}
		parts := s.partWatches(v.Rollout)
		watches = append(watches, parts...)
		if s.answered(parts...) || s.answered(events) || !v.ReportedDone() {
			watches = append(watches, events)
		}
	}
	return watches
}

func (s *Store) watchesOfSeveral(namespace string) []model.Query {
	watches := s.firstWatches()
	if !s.areWorkloadsListed(namespace) || !s.answered(watches...) {
		return watches
	}
	watches = slices.Concat(watches, wholeWatches(namespace), neighbourWatches(namespace))
	hasTrouble := len(s.index.first.watches) > 0
	if hasTrouble || s.answered(watch(model.PodKind, namespace, "", "")) {
		watches = append(watches, watch(model.EventKind, namespace, "", ""))
	}
	return watches
}

// wholeWatches bring the pods and revisions of every rollout.
func wholeWatches(namespace string) []model.Query {
	return []model.Query{
		watch(model.PodKind, namespace, "", ""), watch(model.ReplicaSet, namespace, "", ""),
		watch(model.ControllerRevision, namespace, "", ""),
	}
}

func (s *Store) areWorkloadsListed(namespace string) bool {
	return s.answered(slices.DeleteFunc(s.workloadWatches(namespace), isOptional)...)
}

func (s *Store) answered(watches ...model.Query) bool {
	return !slices.ContainsFunc(watches, func(q model.Query) bool { return s.answers[q].Status == model.Pending })
}

func isOptional(watch model.Query) bool { return kinds.Of(watch.Kind).Optional }

func (s *Store) watchedNamespace(namespace string) string {
	if len(s.scope.Targets) == 0 {
		return s.scope.Namespace
	}
	return namespace
}

// partWatches returns the watch of a rollout's pods, and then that of its revisions if it has any.
func (s *Store) partWatches(r *model.Rollout) []model.Query {
	namespace, selector := s.watchedNamespace(r.Namespace), ""
	if _, sole := s.soleTarget(namespace); sole {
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

func (s *Store) visibility(r *model.Rollout) model.Visibility {
	parts := s.partsSeenBy(r)
	visibility := model.Visibility{
		Pods: s.answers[parts[0]].Status, Revisions: model.Present, Checks: s.checksStatus(r), Parent: s.wholeStatus(r),
		Events: s.answers[watch(model.EventKind, s.watchedNamespace(r.Namespace), "", "")].Status,
	}
	if len(parts) > 1 {
		visibility.Revisions = s.answers[parts[1]].Status
	}
	return visibility
}

var eventSubjects = append([]model.Kind{model.PodKind, model.ReplicaSet}, kinds.Workloads()...)

// Concerns is false for a Job or an event that cannot be about a rollout in scope. Events have no labels to select by.
func (s *Store) Concerns(object model.Object) bool {
	if job, ok := object.(*batchv1.Job); ok {
		return model.NewJob(job) != nil
	}
	event, ok := object.(*corev1.Event)
	if !ok || event.InvolvedObject.Kind == string(model.Claim) {
		return true
	}
	isSubject := func(kind model.Kind) bool { return kind.Name() == event.InvolvedObject.Kind }
	if !slices.ContainsFunc(eventSubjects, isSubject) {
		return false
	}
	target, sole := s.soleTarget(event.Namespace)
	// Pods and ReplicaSets are named after their owners, cut to fit. The pods of a pair can be called anything.
	const sharedPrefix = 50
	isNamedAfter := func(name string) bool {
		return strings.HasPrefix(event.InvolvedObject.Name, name[:min(len(name), sharedPrefix)])
	}
	isOfWhole := func(v *model.Verdict) bool {
		return len(v.Parts) > 0 && isNamedAfter(v.Name) ||
			slices.ContainsFunc(v.Parts, func(part model.Part) bool { return isNamedAfter(part.Name) })
	}
	return !sole || len(s.index.controllers[event.Namespace]) > 0 || isNamedAfter(target.Name) ||
		slices.ContainsFunc(s.order, isOfWhole)
}
