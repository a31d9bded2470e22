package kinds

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
)

// Build joins a workload with what belongs to it. It returns nil for an object that is no rollout of its own.
func Build(workload model.Object, index Index) *model.Rollout {
	definition := Of(OfObject(workload))
	if !definition.HasRollouts() {
		return nil
	}
	r := definition.Build(workload, index)
	if r != nil && r.Traits == (model.Traits{}) { // a parent may have taken those of its child
		r.Traits = definition.Traits
	}
	return r
}

// Builder lets a kind's build function take its own type.
func Builder[T model.Object](build func(T, Index) *model.Rollout) func(model.Object, Index) *model.Rollout {
	return func(object model.Object, index Index) *model.Rollout { return build(object.(T), index) }
}

// SelectorOf gives a selector as the API takes it in a query.
func SelectorOf(selector *metav1.LabelSelector) string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || selector == nil {
		return labels.Everything().String() // reads more pods than needed, and misses none
	}
	return parsed.String()
}

// A Rounding is the way in which a percentage becomes whole pods.
type Rounding bool

// Kubernetes rounds maxSurge up, and maxUnavailable down.
const (
	RoundUp   Rounding = true
	RoundDown Rounding = false
)

// Scaled resolves a number or a percentage of total.
func Scaled(value *intstr.IntOrString, total int32, round Rounding) int32 {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(total), bool(round)) // nil counts as none
	return int32(n)
}

// An Index finds the objects that belong to a workload.
type Index interface {
	// Revisions also returns the objects of any kind that is Owned.
	Revisions(owner types.UID) []model.Object
	Template(revision types.UID) *RevisionTemplate
	Pods(owner types.UID) []*model.Pod
	Controllers(namespace string) []*corev1.ReplicationController
	// Workload returns nil for one that is not there.
	Workload(model.Ref) model.Object
}

// NewRollout starts a rollout. observed is the generation that its controller has seen.
func NewRollout(kind model.Kind, object model.Object, template *corev1.PodTemplateSpec, observed int64) *model.Rollout {
	return &model.Rollout{
		Ref: refOf(kind, object), Object: object, Template: template, Observed: observed >= object.GetGeneration(),
		Undos: model.UndoNotesOf(object),
	}
}

func refOf(kind model.Kind, object model.Object) model.Ref {
	return model.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Replicas reads spec.replicas, which is 1 if it is left out.
func Replicas(n *int32) int32 {
	if n == nil {
		return 1
	}
	return *n
}

// Seconds reads a field such as minReadySeconds.
func Seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
