package model

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// A Part is an object that would be a rollout of its own, if it were not shown within another.
type Part struct {
	Ref
	Object Object
	// Revision is nil unless the part is one.
	Revision *Revision
}

// HasPart reports whether a target names one of the rollout's parts.
func (r *Rollout) HasPart(target Ref) bool {
	return slices.ContainsFunc(r.Parts, func(part Part) bool { return target.Names(part.Ref) })
}

// Names reports whether a target, whose kind may be empty, means an object.
func (r Ref) Names(object Ref) bool {
	return r.Name == object.Name && r.Namespace == object.Namespace && (r.Kind == "" || r.Kind == object.Kind)
}

// Deployed returns the workload to which a new template is deployed.
func (r *Rollout) Deployed() *Rollout { return cmp.Or(r.Holder, r) }

// TemplateHolder returns that workload's object.
func (r *Rollout) TemplateHolder() Object { return r.Deployed().Object }

// Shows reports whether the rollout was read after an action had been written.
func (r *Rollout) Shows(written Written) bool {
	isBehind := func(object Object, version string) bool {
		order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), version)
		return err == nil && order < 0
	}
	return r.Object.GetGeneration() >= written.Generation &&
		!isBehind(r.Object, written.Version) && !isBehind(r.TemplateHolder(), written.HolderVersion)
}
