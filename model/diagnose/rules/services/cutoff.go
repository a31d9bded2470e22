package services

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/traffic"
)

// A CutOff is another workload that a Service is surely meant for, and reaches no pod of.
type CutOff struct {
	*model.Rollout
	// How follows "it", as in "it selects app=db, and the pods have app=pg".
	How string
	Fix string
}

// CutOffBy returns nil if the Service reaches its workload, or if it is unsure which that is.
func CutOffBy(pass *diagnose.Pass, service *model.Service) *CutOff {
	behind, _ := WorkloadsBehind(pass, service)
	if len(behind) == 0 {
		behind = workloadsNear(pass, service)
	}
	if len(behind) != 1 {
		return nil
	}
	other := pass.LookAtNeighbour(behind[0])
	if other == nil {
		return nil
	}
	for _, lost := range lostServices(other) {
		if lost.Ref == service.Ref && lost.certainty == traffic.Sure && lost.reached.Count(model.Serving) == 0 {
			return &CutOff{other.Rollout, lost.how, lost.cause.Fix}
		}
	}
	return nil
}

// workloadsNear are those of a Service's name, or else those that it nearly selects.
func workloadsNear(pass *diagnose.Pass, service *model.Service) []*model.Rollout {
	others := slices.DeleteFunc(kinds.Outlines(pass.Neighbours.Workloads), func(r *model.Rollout) bool {
		return r.UID() == pass.UID() || r.Template == nil
	})
	if namesakes := lists.Filter(others, func(r *model.Rollout) bool { return model.Stem(r.Name) == model.Stem(service.Name) }); len(namesakes) > 0 {
		return namesakes
	}
	return lists.Filter(others, func(r *model.Rollout) bool { return traffic.NearlySelects(service, r.Template) })
}
