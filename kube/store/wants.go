package store

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// Wants returns everything that should be read now.
func (s *Store) Wants() map[model.Subject]model.Need {
	wants := map[model.Subject]model.Need{}
	for _, table := range s.tables() {
		wants[table] = model.Need{Subject: table}
	}
	for uid := range s.restless {
		for _, need := range s.verdicts[uid].Needs {
			wants[need.Subject] = need
		}
	}
	for _, need := range s.focus.Needs {
		wants[need.Subject] = need
	}
	return wants
}

func table(kind model.Kind, namespace, name, labels string) model.Subject {
	return model.Subject{Source: model.Table, Ref: model.Ref{Kind: kind, Namespace: namespace, Name: name}, Labels: labels}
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

func (s *Store) workloadTables(namespace string) (tables []model.Subject) {
	target, _ := s.soleTarget(namespace)
	target.Kind = cmp.Or(target.Kind, s.scope.Kind)
	for _, kind := range target.Kinds() {
		if kind == model.ReplicationController { // the other of a pair has another name, and may have other labels
			tables = append(tables, table(kind, namespace, "", ""))
		} else {
			tables = append(tables, table(kind, namespace, target.Name, s.scope.Selector))
		}
	}
	return tables
}

// listingTables are those in which rollouts are found.
func (s *Store) listingTables() (tables []model.Subject) {
	for _, namespace := range s.namespaces() {
		tables = append(tables, s.workloadTables(namespace)...)
		if _, sole := s.soleTarget(namespace); !sole {
			tables = append(tables, table(model.ReplicaSet, namespace, "", ""))
		}
	}
	return tables
}

// tables come in stages, so that on a large cluster the list of rollouts does not queue behind their pods.
func (s *Store) tables() (tables []model.Subject) {
	answered := func(stage ...model.Subject) bool {
		return !slices.ContainsFunc(stage, func(t model.Subject) bool { return s.answers[t].Status == model.Pending })
	}
	for _, namespace := range s.namespaces() {
		workloads := s.workloadTables(namespace)
		tables = append(tables, workloads...)
		events := table(model.EventKind, namespace, "", "")
		if _, sole := s.soleTarget(namespace); sole {
			for _, v := range s.order {
				if v.Namespace == namespace {
					parts := s.partTables(v.Rollout)
					if tables = append(tables, parts...); answered(parts...) || answered(events) || !v.ReportedDone() {
						tables = append(tables, events)
					}
				}
			}
		} else if pods := table(model.PodKind, namespace, "", ""); answered(workloads...) {
			tables = append(tables, pods, table(model.ReplicaSet, namespace, "", ""), table(model.ControllerRevision, namespace, "", ""))
			if answered(pods) {
				tables = append(tables, events)
			}
		}
	}
	return tables
}

func (s *Store) watchedNamespace(r *model.Rollout) string {
	if len(s.scope.Targets) == 0 {
		return s.scope.Namespace
	}
	return r.Namespace
}

// partTables returns the table of a rollout's pods, and then that of its revisions if it has any.
func (s *Store) partTables(r *model.Rollout) []model.Subject {
	namespace, selector := s.watchedNamespace(r), ""
	if _, sole := s.soleTarget(namespace); sole {
		selector = r.Selector
	}
	tables := []model.Subject{table(model.PodKind, namespace, "", selector)}
	switch r.Kind {
	case model.Deployment:
		return append(tables, table(model.ReplicaSet, namespace, "", selector))
	case model.StatefulSet, model.DaemonSet:
		return append(tables, table(model.ControllerRevision, namespace, "", selector))
	default:
		return tables
	}
}

func (s *Store) sight(r *model.Rollout) model.Sight {
	parts := s.partTables(r)
	sight := model.Sight{
		Pods: s.answers[parts[0]].Status, Revisions: model.Present,
		Events: s.answers[table(model.EventKind, s.watchedNamespace(r), "", "")].Status,
	}
	if len(parts) > 1 {
		sight.Revisions = s.answers[parts[1]].Status
	}
	return sight
}

var eventSubjects = append([]model.Kind{model.PodKind, model.ReplicaSet}, model.WorkloadKinds...)

// Concerns is false for an event that cannot be about a rollout in scope. Events have no labels to select by.
func (s *Store) Concerns(object model.Object) bool {
	event, ok := object.(*corev1.Event)
	if !ok || event.InvolvedObject.Kind == string(model.Claim) {
		return true
	}
	if !slices.Contains(eventSubjects, model.Kind(event.InvolvedObject.Kind)) {
		return false
	}
	target, sole := s.soleTarget(event.Namespace)
	// Pods and ReplicaSets are named after their owners, cut to fit. The pods of a pair can be called anything.
	const sharedPrefix = 50
	return !sole || len(s.index.controllers[event.Namespace]) > 0 ||
		strings.HasPrefix(event.InvolvedObject.Name, target.Name[:min(len(target.Name), sharedPrefix)])
}
