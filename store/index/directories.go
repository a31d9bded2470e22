package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
)

// noServicesYet has a map, since a rollout with none is one whose neighbours are not watched.
var noServicesYet = model.ServiceDirectory{Services: map[string]*model.Service{}}

func (n *neighbourhood) listOfWorkloads() []model.Object {
	if n.workloadList == nil {
		n.workloadList = slices.Collect(maps.Values(n.workloads))
	}
	return n.workloadList
}

func (n *neighbourhood) filedServices() *model.ServiceDirectory {
	if n.serviceDirectory != nil {
		return n.serviceDirectory
	}
	count := len(n.services)
	d := &model.ServiceDirectory{
		Services: make(map[string]*model.Service, count), Named: make(map[string][]*model.Service, count),
		Selecting: make(map[model.Label][]*model.Service, count),
	}
	for _, service := range n.services {
		d.Services[service.Name] = service
		fileUnder(d.Named, model.Stem(service.Name), service)
		for key, value := range service.Selector {
			fileUnder(d.Selecting, model.Label{Key: key, Value: value}, service)
		}
	}
	n.serviceDirectory = d
	return d
}

func (n *neighbourhood) filedJobs() *model.JobDirectory {
	if n.jobDirectory != nil {
		return n.jobDirectory
	}
	d := &model.JobDirectory{JobsOf: map[model.JobKey][]*model.Job{}, UnfinishedJobsOf: map[model.JobKey][]*model.Job{}}
	for _, job := range n.jobs {
		if job.IsScheduled() {
			d.FailedRuns = append(d.FailedRuns, job)
			continue
		}
		for _, key := range job.Keys() {
			fileUnder(d.JobsOf, key, job)
			if !job.Succeeded() {
				fileUnder(d.UnfinishedJobsOf, key, job)
			}
		}
	}
	slices.SortFunc(d.FailedRuns, func(a, b *model.Job) int { return cmp.Or(b.Created().Compare(a.Created()), a.Compare(b.Ref)) })
	n.jobDirectory = d
	return d
}

func (n *neighbourhood) filedRoutes() map[string][]*model.Route {
	if n.routesTo != nil {
		return n.routesTo
	}
	n.routesTo = map[string][]*model.Route{}
	for _, route := range n.routes {
		fileUnder(n.routesTo, model.Stem(route.Name), route)
		for _, backend := range route.Backends {
			fileUnder(n.routesTo, model.Stem(backend.Service), route)
		}
	}
	return n.routesTo
}

func fileUnder[Key comparable, Item any](lists map[Key][]Item, key Key, item Item) {
	lists[key] = append(lists[key], item)
}
