// Package kinds is the table of the kinds that rolltop reads. A Definition says what a kind is called, what it is made
// of, how it behaves and how it becomes a rollout. Each built-in workload has a file here, and model/tools registers
// the kinds of each tool.
package kinds

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"github.com/rolltop/rolltop/model"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// A Definition is all that rolltop knows of a kind.
type Definition struct {
	Kind     model.Kind
	Version  schema.GroupVersion
	Resource string
	// Optional says that a cluster may not serve it, as with any custom resource.
	Optional bool
	// Object and List are empty examples. A kind that is never listed has no List.
	Object model.Object
	List   runtime.Object
	// Owned says that its objects are looked up by their owner, through Index.Revisions.
	Owned bool

	// These are for workloads.

	// Alias is kubectl's short name. Prefix goes before a name in the list, where the commonest kind has none.
	Alias, Prefix string
	// Revisions is the kind that holds its earlier templates, if it keeps any.
	Revisions model.Kind
	// StrategyField is the field of its spec that says how pods are replaced.
	StrategyField string
	// Paired says that one rollout can be made of two, which have different names and labels.
	Paired bool
	Traits model.Traits
	// Build returns nil for an object that is only part of another's rollout.
	Build func(model.Object, Index) *model.Rollout

	// The rest is for the workloads of other projects. Each may be left out.

	// Uses returns what a workload is built from besides its revisions and pods, such as a Deployment that holds its
	// template. A Ref without a name stands for the objects of that kind which the workload owns.
	Uses func(model.Object) []model.Ref
	// MayUse reports whether an object bears the marks of being used by a workload of this kind.
	MayUse func(model.Object) bool
	// UsesUnmarked says that where one object has those marks, any workload in its namespace may be used too.
	UsesUnmarked bool
	// ReadEvents completes a rollout with what only its events tell.
	ReadEvents func(*model.Rollout)
	// BareTemplate returns the template of one of its ReplicaSets, without what its controller has added.
	BareTemplate func(*appsv1.ReplicaSet) *corev1.PodTemplateSpec
	// HashLabel is the label by which its controller tells the pods of one revision from those of another.
	HashLabel string
}

// all has the workloads in the order in which a bare name is looked for.
var all []*Definition

// Scheme has only the kinds that rolltop reads. The generated clientsets would nearly double the binary.
var Scheme = runtime.NewScheme()

var (
	byKind      = map[model.Kind]*Definition{}
	byGroupKind = map[schema.GroupKind]*Definition{}
	byType      = map[reflect.Type]*Definition{}
)

func init() {
	Register(deployment, statefulSet, daemonSet, replicaSet)
	Register(others...)
	Scheme.AddKnownTypes(metricsv1beta1.SchemeGroupVersion, &metricsv1beta1.PodMetricsList{})
	metav1.AddToGroupVersion(Scheme, metricsv1beta1.SchemeGroupVersion)
}

// Register adds kinds to the table. Only an init function may call it, since the table has no lock.
func Register(definitions ...Definition) {
	for _, d := range definitions {
		if !Scheme.IsVersionRegistered(d.Version) {
			metav1.AddToGroupVersion(Scheme, d.Version)
		}
		name := d.Version.WithKind(d.Kind.Name())
		Scheme.AddKnownTypeWithName(name, d.Object)
		if d.List != nil {
			Scheme.AddKnownTypeWithName(d.Version.WithKind(name.Kind+"List"), d.List)
		}
		all = append(all, &d)
		byKind[d.Kind] = &d
		byGroupKind[name.GroupKind()] = &d
		byType[reflect.TypeOf(d.Object)] = &d
	}
}

// All returns every definition.
func All() []*Definition { return slices.Clone(all) }

var unknown Definition

// Of returns a kind's definition, which is empty for a kind that rolltop does not read.
func Of(kind model.Kind) *Definition { return cmp.Or(byKind[kind], &unknown) }

// OfObject names an object's kind. Decoded objects do not carry it.
func OfObject(object runtime.Object) model.Kind {
	return cmp.Or(byType[reflect.TypeOf(object)], &unknown).Kind
}

// OfOwner returns the definition of an owner's kind. Another project's kind of the same name has none.
func OfOwner(owner metav1.OwnerReference) *Definition {
	return cmp.Or(byGroupKind[schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()], &unknown)
}

// NewObject returns an empty object of a kind.
func NewObject(kind model.Kind) (model.Object, error) {
	created, err := Scheme.New(Of(kind).Version.WithKind(kind.Name()))
	if object, ok := created.(model.Object); ok && err == nil {
		return object, nil
	}
	return nil, fmt.Errorf("unknown kind %q", kind)
}

// HasRollouts reports whether an object of the kind can be a rollout.
func (d *Definition) HasRollouts() bool { return d.Build != nil }

// Workloads returns the kinds among which rollouts are looked for. Those that serve as revisions are found as such.
func Workloads() (workloads []model.Kind) {
	for _, d := range all {
		if d.HasRollouts() && !d.Traits.ServesAsRevision {
			workloads = append(workloads, d.Kind)
		}
	}
	return workloads
}

// Matching returns the kinds that a target can be of. One with no kind can be any workload.
func Matching(kind model.Kind) []model.Kind {
	if kind == "" {
		return Workloads()
	}
	return []model.Kind{kind}
}
