package model

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// buildReplicaSet makes a rollout of a ReplicaSet that no Deployment runs.
func buildReplicaSet(set *appsv1.ReplicaSet, index Index) *Rollout {
	owner := ControllerOf(set)
	if owner.Kind == string(Deployment) && strings.HasPrefix(owner.APIVersion, "apps/") {
		return nil
	}
	revision := replicaSetRevision(set, index)
	if owner.UID != "" && !revision.Live() {
		return nil // another controller's history
	}
	r := newRollout(ReplicaSet, set, &set.Spec.Template, set.Status.ObservedGeneration)
	r.Selector, r.MinReady, r.Refusal = selectorOf(set.Spec.Selector), seconds(set.Spec.MinReadySeconds), replicaSetRefusal(set)
	r.New, r.Wanted, r.Reported = revision, revision.Scale.Wanted, revision.Scale.Reported
	return r
}

func replicaSetRevision(set *appsv1.ReplicaSet, index Index) *Revision {
	number, _ := strconv.ParseInt(set.Annotations[revisionAnnotation], 10, 64)
	status := set.Status
	return &Revision{
		Ref: refOf(ReplicaSet, set), Object: set, Number: number, Template: &set.Spec.Template,
		Reused: set.Annotations[historyAnnotation] != "", Formerly: set.Annotations[historyAnnotation], Pods: index.Pods(set.UID),
		Scale: &Scale{
			Wanted: replicas(set.Spec.Replicas), Observed: status.ObservedGeneration >= set.Generation,
			Reported: Counts{status.Replicas, status.Replicas, status.ReadyReplicas, status.AvailableReplicas},
		},
	}
}

func replicaSetRefusal(object Object) Refusal {
	if set, ok := object.(*appsv1.ReplicaSet); ok {
		for _, c := range set.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue {
				return Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
			}
		}
	}
	return Refusal{}
}
