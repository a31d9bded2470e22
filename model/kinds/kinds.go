// Package kinds is the table of the kinds that rolltop reads. Each kind of workload has a file, which says what it is
// called, what it is made of, how it behaves and how it becomes a rollout.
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
)

// A Definition is all that rolltop knows of a kind.
type Definition struct {
	Kind     model.Kind
	Version  schema.GroupVersion
	Resource string
	// Optional says that a cluster may not serve it, as with any custom resource.
	Optional bool
	// object and list are empty examples. A kind that is never listed has no list.
	object model.Object
	list   runtime.Object

	// The rest is for workloads.

	// Alias is kubectl's short name. Prefix goes before a name in the list, where the commonest kind has none.
	Alias, Prefix string
	// Revisions is the kind that holds its earlier templates, if it keeps any.
	Revisions model.Kind
	// StrategyField is the field of its spec that says how pods are replaced.
	StrategyField string
	// Paired says that one rollout can be made of two, which have different names and labels.
	Paired bool
	Traits model.Traits
	// build returns nil for an object that is only part of another's rollout.
	build func(model.Object, Index) *model.Rollout
	// uses, mayUse and readEvents are nil for most kinds. Uses, PossibleWholes and ReadEvents say what they do.
	uses       func(model.Object) []model.Ref
	mayUse     func(model.Object) bool
	readEvents func(*model.Rollout)
}

// all has the workloads in the order in which a bare name is looked for.
var all = slices.Concat(
	[]Definition{deployment, statefulSet, daemonSet, replicationController, argoRollout, flaggerCanary, replicaSet}, others,
)

// Scheme has only the kinds that rolltop reads. The generated clientsets would nearly double the binary.
var Scheme = runtime.NewScheme()

var (
	byKind      = map[model.Kind]*Definition{}
	byGroupKind = map[schema.GroupKind]*Definition{}
	byType      = map[reflect.Type]*Definition{}
)

func init() {
	for i := range all {
		d := &all[i]
		name := d.Version.WithKind(d.Kind.Name())
		byKind[d.Kind], byGroupKind[name.GroupKind()], byType[reflect.TypeOf(d.object)] = d, d, d
		Scheme.AddKnownTypeWithName(name, d.object)
		if d.list != nil {
			Scheme.AddKnownTypeWithName(d.Version.WithKind(name.Kind+"List"), d.list)
		}
	}
	Scheme.AddKnownTypes(metricsv1beta1.SchemeGroupVersion, &metricsv1beta1.PodMetricsList{})
	versions := map[schema.GroupVersion]bool{metricsv1beta1.SchemeGroupVersion: true}
	for _, d := range all {
		versions[d.Version] = true
	}
	for version := range versions {
		metav1.AddToGroupVersion(Scheme, version)
	}
}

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
func (d *Definition) HasRollouts() bool { return d.build != nil }

// Workloads returns the kinds among which rollouts are looked for. Those that serve as revisions are found as such.
func Workloads() (workloads []model.Kind) {
	for i := range all {
		if d := &all[i]; d.HasRollouts() && !d.Traits.ServesAsRevision {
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
