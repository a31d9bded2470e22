package kinds

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// Uses returns what a workload is built from besides its revisions and pods. See Definition.Uses.
func Uses(workload model.Object) []model.Ref {
	if uses := Of(OfObject(workload)).Uses; uses != nil {
		return uses(workload)
	}
	return nil
}

// PossibleParents returns the kinds of workload that may be using an object. Only a list of them tells whether one is.
func PossibleParents(object model.Object) (parents []model.Kind) {
	for _, d := range all {
		if d.MayUse != nil && d.MayUse(object) {
			parents = append(parents, d.Kind)
		}
	}
	return parents
}

// ReadEvents completes a rollout with what only its events tell.
func ReadEvents(r *model.Rollout) {
	if read := Of(r.Kind).ReadEvents; read != nil {
		read(r)
	}
}

// RefOf names an object.
func RefOf(object model.Object) model.Ref { return refOf(OfObject(object), object) }

// RevisionsOf returns the kind that holds a rollout's earlier templates, if it keeps any.
func RevisionsOf(r *model.Rollout) model.Kind {
	if r.PromotesByCopy && len(r.Parts) > 0 {
		return Of(r.Parts[0].Kind).Revisions
	}
	return Of(r.Kind).Revisions
}

// Outlines builds workloads from their own objects and from each other, and leaves out those that are parts.
// Where a release is promoted by a copy, both workloads are kept, since Services tell them apart.
func Outlines(workloads []model.Object) (outlines []*model.Rollout) {
	var parts []model.Ref
	for _, workload := range workloads {
		if r := Build(workload, siblings{workloads: workloads}); r != nil && !r.PromotesByCopy {
			outlines = append(outlines, r)
			for _, part := range r.Parts {
				parts = append(parts, part.Ref)
			}
		}
	}
	return slices.DeleteFunc(outlines, func(r *model.Rollout) bool { return slices.Contains(parts, r.Ref) })
}

// siblings is an Index of workloads, without their revisions and pods.
type siblings struct {
	Parts
	workloads Parts
}

func (s siblings) Workload(ref model.Ref) model.Object { return s.workloads.Workload(ref) }

// HashLabels returns those that the controllers of custom workloads add to pods.
func HashLabels() (keys []string) {
	for _, d := range all {
		if d.HashLabel != "" {
			keys = append(keys, d.HashLabel)
		}
	}
	return keys
}
