package watches

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

var eventSubjects = append([]model.Kind{model.PodKind, model.ReplicaSet}, kinds.Workloads()...)

// Concerns is false for a Job or an event that cannot be about a rollout in scope. Events have no labels to select by.
func (p Planner) Concerns(object model.Object) bool {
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
	target, sole := p.SoleTarget(event.Namespace)
	// Pods and ReplicaSets are named after their owners, cut to fit. The pods of a pair can be called anything.
	const sharedPrefix = 50
	isNamedAfter := func(name string) bool {
		return strings.HasPrefix(event.InvolvedObject.Name, name[:min(len(name), sharedPrefix)])
	}
	isOfParent := func(v *model.Verdict) bool {
		return len(v.Parts) > 0 && isNamedAfter(v.Name) ||
			slices.ContainsFunc(v.Parts, func(part model.Part) bool { return isNamedAfter(part.Name) })
	}
	return !sole || len(p.Index.Controllers(event.Namespace)) > 0 || isNamedAfter(target.Name) ||
		slices.ContainsFunc(p.Verdicts, isOfParent)
}
