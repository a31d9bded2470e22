package samples

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/traffic"
)

// reads are the needs of one comparison.
type reads struct {
	answers   model.Answers
	unhurried bool
	needs     []model.Need
}

func (all *reads) ask(need model.Need) model.Answer {
	if !slices.Contains(all.needs, need) {
		all.needs = append(all.needs, need)
	}
	return all.answers.Answer(need.Query)
}

// A sample is filed under the pod's own rollout, so that it is read once however many comparisons use it.
func queryOf(source model.Source, r *model.Rollout, revision *model.Revision, pod *model.Pod) model.Query {
	return model.Query{
		Source: source, Ref: r.Beside(model.PodKind, pod.Name), UID: pod.UID, Side: model.Side{Rollout: r.UID(), Revision: revision.Name},
	}
}

func (all *reads) logs(r *model.Rollout, revision *model.Revision, pods []*model.Pod) {
	for _, pod := range pods {
		query := queryOf(model.LogSample, r, revision, pod)
		for _, c := range pod.SampledContainers() {
			query.Container = c.Name
			all.ask(model.Need{Query: query, Started: c.State.Running.StartedAt.UTC(), Unhurried: all.unhurried})
		}
	}
}

// earlierLogs reads back to the time of some deploys, in the containers that ran then.
func (all *reads) earlierLogs(r *model.Rollout, revision *model.Revision, pods []*model.Pod, deploys []time.Time) {
	for _, pod := range pods {
		query := queryOf(model.EarlierLog, r, revision, pod)
		for _, c := range pod.SampledContainers() {
			for _, deploy := range deploys {
				if started := c.State.Running.StartedAt.UTC(); started.Before(deploy) {
					query.Container, query.Around = c.Name, deploy.Unix()
					all.ask(model.Need{Query: query, Started: started})
				}
			}
		}
	}
}

func (all *reads) usage(r *model.Rollout, revision *model.Revision, pods []*model.Pod) {
	for _, pod := range pods {
		all.ask(model.Need{Query: queryOf(model.PodUsage, r, revision, pod)})
	}
}

// metrics asks only for the endpoints that are declared.
func (all *reads) metrics(r *model.Rollout, revision *model.Revision, pods []*model.Pod) {
	declared := declaredEndpoint(r, revision.Template)
	for _, pod := range pods {
		need := model.Need{Query: queryOf(model.PodMetrics, r, revision, pod), Unhurried: all.unhurried}
		for _, c := range pod.SampledContainers() {
			need.Started = model.Latest(need.Started, c.State.Running.StartedAt.UTC())
		}
		for _, endpoint := range []*model.Endpoint{declared, pod.MeshMetrics} {
			if endpoint != nil {
				need.Endpoint = *endpoint
				all.ask(need)
			}
		}
	}
}

func declaredEndpoint(r *model.Rollout, template *corev1.PodTemplateSpec) *model.Endpoint {
	if template == nil {
		return nil
	}
	declarations := []map[string]string{template.Annotations}
	for _, service := range traffic.ServicesOf(r) {
		declarations = append(declarations, service.ScrapeAnnotations)
	}
	for _, annotations := range declarations {
		if endpoint, ok := model.DeclaredEndpoint(annotations, &template.Spec); ok {
			return &endpoint
		}
		if annotations["prometheus.io/scrape"] == "false" {
			break
		}
	}
	return nil
}

// status sums up what came of the needs of one source that meet a condition.
func (all *reads) status(source model.Source, counts func(model.Need) bool) model.Status {
	var statuses []model.Status
	for _, need := range all.needs {
		if need.Source == source && counts(need) {
			statuses = append(statuses, all.answers.Answer(need.Query).Status)
		}
	}
	mostTellingFirst := []model.Status{
		model.Pending, model.Present, model.LeftOut, model.Forbidden, model.NotRecorded, model.Failed,
	}
	for _, status := range mostTellingFirst {
		if slices.Contains(statuses, status) {
			return status
		}
	}
	return model.Absent
}

// arePending leaves out CPU and memory, which cannot change a state.
func (all *reads) arePending() bool {
	return slices.ContainsFunc(all.needs, func(need model.Need) bool {
		return need.Source != model.PodUsage && all.answers.Answer(need.Query).Status == model.Pending
	})
}
