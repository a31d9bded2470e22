package release

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// findChanges notes the members to which the latest deploy gave another pod template, or other replicas.
func findChanges(r *model.Release) timeline.Deploy {
	deploy := timeline.LatestDeploy(r)
	r.Changed = deploy.Shipped(r.Members)
	for _, v := range r.Members {
		if scaling := timeline.LastScaling(v.Rollout); scaling != nil && deploy.Made(scaling.Edit()) {
			r.Scaled = append(r.Scaled, model.ScaledMember{Ref: v.Ref, Replicas: scaling.Differences()[0]})
		}
	}
	slices.SortFunc(r.Scaled, func(a, b model.ScaledMember) int { return a.Compare(b.Ref) })
	return deploy
}

// findEdits notes the config that a deploy edited, and the Services and routes. Config costs a request for each object,
// so this is only for a release that was asked for.
func findEdits(r *model.Release, deploy timeline.Deploy, answers model.Answers) {
	ask := func(need model.Need) model.Answer {
		answer := answers.Answer(need.Query)
		r.Needs = append(r.Needs, need)
		r.Provisional = r.Provisional || answer.Status == model.Pending
		return answer
	}
	for _, v := range r.Members {
		if v.Template == nil {
			continue
		}
		for _, write := range timeline.LastConfigWrites(podspec.ConfigUses(v.Namespace, &v.Template.Spec), ask) {
			if !write.Created && deploy.Made(write.Edit) {
				r.Edited = append(r.Edited, write.Ref)
			}
		}
		for _, service := range servicesOf(v) {
			if service.WasEdited() && deploy.Made(service.Edit) {
				r.Edited = append(r.Edited, service.Ref)
			}
			for _, route := range v.Neighbours.RoutesTo[model.Stem(service.Name)] {
				leadsToIt := slices.ContainsFunc(route.Backends, func(b model.Backend) bool { return b.Service == service.Name })
				if leadsToIt && route.Edit.Time.After(route.Created) && deploy.Made(route.Edit) {
					r.Edited = append(r.Edited, route.Ref)
				}
			}
		}
	}
	slices.SortFunc(r.Edited, model.Ref.Compare)
	r.Edited = slices.Compact(r.Edited)
}

// servicesOf returns those that select a workload's pods, and the one of its own name, which may have ceased to.
func servicesOf(v *model.Verdict) (services []*model.Service) {
	for _, service := range v.Neighbours.Services {
		selectsIt := len(service.Selector) > 0 && service.Selector.AsSelectorPreValidated().Matches(labels.Set(v.Template.Labels))
		if selectsIt || service.Name == v.Name {
			services = append(services, service)
		}
	}
	return services
}
