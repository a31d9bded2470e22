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
	r := definition.build(workload, index)
	if r != nil && r.Traits == (model.Traits{}) { // a Canary has those of its target
		r.Traits = definition.Traits
	}
	return r
}

// builder lets a kind's build function take its own type.
func builder[T model.Object](build func(T, Index) *model.Rollout) func(model.Object, Index) *model.Rollout {
	return func(object model.Object, index Index) *model.Rollout { return build(object.(T), index) }
}

func selectorOf(selector *metav1.LabelSelector) string {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || selector == nil {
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
	// Revisions also returns the AnalysisRuns of an owner.
	Revisions(owner types.UID) []model.Object
	Template(revision types.UID) *RevisionTemplate
	Pods(owner types.UID) []*model.Pod
	Controllers(namespace string) []*corev1.ReplicationController
	// Workload returns nil for one that is not there.
	Workload(model.Ref) model.Object
}

func newRollout(kind model.Kind, object model.Object, template *corev1.PodTemplateSpec, observed int64) *model.Rollout {
	return &model.Rollout{
		Ref: refOf(kind, object), Object: object, Template: template, Observed: observed >= object.GetGeneration(),
		Undos: model.UndoNotesOf(object),
	}
}

func refOf(kind model.Kind, object model.Object) model.Ref {
	return model.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func replicas(n *int32) int32 {
	if n == nil {
		return 1
	}
	return *n
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }
