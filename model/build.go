package model

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Build joins a workload with what belongs to it. It returns nil for an object that is only part of another's rollout.
func Build(workload Object, index Index) *Rollout {
	switch workload := workload.(type) {
	case *appsv1.Deployment:
		return buildDeployment(workload, index)
	case *appsv1.StatefulSet:
		return buildStatefulSet(workload, index)
	case *appsv1.DaemonSet:
		return buildDaemonSet(workload, index)
	case *appsv1.ReplicaSet:
		return buildReplicaSet(workload, index)
	case *corev1.ReplicationController:
		return buildReplicationController(workload, index)
	}
	return nil
}

func selectorOf(selector *metav1.LabelSelector) string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Everything().String() // reads more pods than needed, and misses none
	}
	return parsed.String()
}

type rounding bool

const (
	roundUp   rounding = true
	roundDown rounding = false
)

func scaled(value *intstr.IntOrString, total int32, round rounding) int32 {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(total), bool(round)) // nil counts as none
	return int32(n)
}

// An Index finds the objects that belong to a workload.
type Index interface {
	Revisions(owner types.UID) []Object
	Template(revision types.UID) *RevisionTemplate
	Pods(owner types.UID) []*Pod
	Controllers(namespace string) []*corev1.ReplicationController
}

func newRollout(kind Kind, object Object, template *corev1.PodTemplateSpec, observed int64) *Rollout {
	return &Rollout{Ref: refOf(kind, object), Object: object, Template: template, Observed: observed >= object.GetGeneration()}
}

func refOf(kind Kind, object Object) Ref { return Ref{kind, object.GetNamespace(), object.GetName()} }

func replicas(n *int32) int32 {
	if n == nil {
		return 1
	}
	return *n
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
