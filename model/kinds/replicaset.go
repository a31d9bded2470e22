package kinds

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

var replicaSet = Definition{
	Kind: model.ReplicaSet, Version: appsv1.SchemeGroupVersion, Resource: "replicasets",
	Object: &appsv1.ReplicaSet{}, List: &appsv1.ReplicaSetList{},
	Alias: "rs", Prefix: "rs", Owned: true,
	Traits: model.Traits{EditedInPlace: true, ServesAsRevision: true},
	Build:  Builder(buildReplicaSet),
}

// buildReplicaSet makes a rollout of a ReplicaSet that is no revision of a kind that rolltop knows.
func buildReplicaSet(set *appsv1.ReplicaSet, index Index) *model.Rollout {
	owner := model.ControllerOf(set)
	kind := OfOwner(owner)
	ownerRef := model.Ref{Kind: kind.Kind, Namespace: set.Namespace, Name: owner.Name}
	ownerIsUnseen := kind.Optional && index.Workload(ownerRef) == nil
	if kind.Revisions == model.ReplicaSet && !ownerIsUnseen {
		return nil
	}
	revision := ReplicaSetRevision(set, index)
	if owner.UID != "" && !revision.Live() {
		return nil // another controller's history
	}
	r := NewRollout(model.ReplicaSet, set, &set.Spec.Template, set.Status.ObservedGeneration)
	r.Selector, r.MinReady, r.Refusal = SelectorOf(set.Spec.Selector), Seconds(set.Spec.MinReadySeconds), ReplicaSetRefusal(set)
	r.New, r.Wanted, r.Reported = revision, revision.Scale.Wanted, revision.Scale.Reported
	return r
}

// ReplicaSetRevision reads a ReplicaSet as a revision, numbered as a Deployment does it.
func ReplicaSetRevision(set *appsv1.ReplicaSet, index Index) *model.Revision {
	number, _ := strconv.ParseInt(set.Annotations[revisionAnnotation], 10, 64)
	status := set.Status
	return &model.Revision{
		Ref: refOf(model.ReplicaSet, set), Object: set, Number: number, Template: &set.Spec.Template,
		Reused: set.Annotations[historyAnnotation] != "", Formerly: set.Annotations[historyAnnotation], Pods: index.Pods(set.UID),
		Scale: &model.Scale{
			Wanted: Replicas(set.Spec.Replicas), Observed: status.ObservedGeneration >= set.Generation,
			Reported: model.Counts{
				Pods: status.Replicas, Updated: status.Replicas,
				Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
			},
		},
	}
}

// ReplicaSetRefusal is a ReplicaSet's word on why it cannot create pods. It is zero for any other object.
func ReplicaSetRefusal(object model.Object) model.Refusal {
	if set, ok := object.(*appsv1.ReplicaSet); ok {
		for _, c := range set.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue {
				return model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
			}
		}
	}
	return model.Refusal{}
}
