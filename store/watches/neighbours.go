package watches

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// NeighbourKinds are watched beside the rollouts, since they can break one whose pods are all ready.
var NeighbourKinds = []model.Kind{model.ServiceKind, model.IngressKind, model.HTTPRouteKind, model.GRPCRouteKind, model.JobKind}

func neighbourWatches(namespace string) (watches []model.Query) {
	for _, kind := range NeighbourKinds {
		watches = append(watches, watch(kind, namespace, "", ""))
	}
	return watches
}

// Neighbours returns what is known of the other objects in a rollout's namespace, and how far they have been read.
func (p Planner) Neighbours(r *model.Rollout) model.Neighbours {
	watched := p.watchedNamespace(r.Namespace)
	status := func(kind model.Kind) model.Status { return p.Answers.Answer(watch(kind, watched, "", "")).Status }
	neighbours := p.Index.Neighbours(r.Namespace, status(model.ServiceKind), status(model.JobKind))
	neighbours.Status.Routes = status(model.IngressKind)
	if status(model.HTTPRouteKind) == model.Pending || status(model.GRPCRouteKind) == model.Pending {
		neighbours.Status.Routes = model.Pending
	}
	if p.isNarrow(r.Namespace) {
		for _, kind := range kinds.Workloads() {
			neighbours.WorkloadNeeds = append(neighbours.WorkloadNeeds, model.Need{Query: watch(kind, r.Namespace, "", "")})
		}
	}
	return neighbours
}
