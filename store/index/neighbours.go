package index

import (
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// A neighbourhood is one namespace's part of the index.
type neighbourhood struct {
	services  map[types.UID]*model.Service
	routes    map[types.UID]*model.Route
	jobs      map[types.UID]*model.Job
	workloads map[types.UID]model.Object
	// These are made from the maps when they are next needed, and are never changed, since verdicts hold them.
	serviceDirectory *model.ServiceDirectory
	jobDirectory     *model.JobDirectory
	routesTo         map[string][]*model.Route
	workloadList     []model.Object
	// changed says that its rollouts have yet to be marked for judging.
	changed bool
}

func (x *Index) neighbourhood(namespace string) *neighbourhood {
	if x.neighbourhoods[namespace] == nil {
		x.neighbourhoods[namespace] = &neighbourhood{
			services: map[types.UID]*model.Service{}, routes: map[types.UID]*model.Route{},
			jobs: map[types.UID]*model.Job{}, workloads: map[types.UID]model.Object{},
		}
	}
	return x.neighbourhoods[namespace]
}

func (x *Index) putNeighbour(object model.Object) {
	uid, n := object.GetUID(), x.neighbourhood(object.GetNamespace())
	switch object := object.(type) {
	case *corev1.Service:
		n.services[uid], n.serviceDirectory = model.NewService(object), nil
	case *networkingv1.Ingress:
		n.routes[uid], n.routesTo = model.RouteOfIngress(object), nil
	case *model.HTTPRoute:
		n.routes[uid], n.routesTo = model.RouteOfHTTPRoute(model.HTTPRouteKind, object), nil
	case *model.GRPCRoute:
		n.routes[uid], n.routesTo = model.RouteOfHTTPRoute(model.GRPCRouteKind, (*model.HTTPRoute)(object)), nil
	case *batchv1.Job:
		if job := model.NewJob(object); job != nil {
			n.jobs[uid], n.jobDirectory = job, nil
		}
	}
	x.neighbours[uid], n.changed = n, true
}

func (x *Index) removeNeighbour(uid types.UID) {
	if n := x.neighbours[uid]; n != nil {
		delete(n.services, uid)
		delete(n.routes, uid)
		delete(n.jobs, uid)
		delete(x.neighbours, uid)
		n.serviceDirectory, n.jobDirectory, n.routesTo, n.changed = nil, nil, nil, true
	}
}

// noteWorkload takes nil for one that is gone.
func (x *Index) noteWorkload(namespace string, uid types.UID, workload model.Object) {
	n := x.neighbourhood(namespace)
	n.workloadList = nil
	if workload == nil {
		delete(n.workloads, uid)
	} else {
		n.workloads[uid] = workload
	}
}

// TakeChangedNeighbourhoods returns the workloads of each namespace in which a Service, a route or a Job has changed
// since it was last called. So each is marked once, however many of those have arrived.
func (x *Index) TakeChangedNeighbourhoods() (workloads []types.UID) {
	for _, n := range x.neighbourhoods {
		if n.changed {
			workloads = slices.AppendSeq(workloads, maps.Keys(n.workloads))
			n.changed = false
		}
	}
	return workloads
}

// JobsIn returns the Jobs of a namespace, without the runs of CronJobs.
func (x *Index) JobsIn(namespace string) []*model.Job {
	return slices.DeleteFunc(slices.Collect(maps.Values(x.neighbourhood(namespace).jobs)), (*model.Job).IsScheduled)
}

// Neighbours returns the objects of a namespace, given how far its Services and Jobs have been read.
func (x *Index) Neighbours(namespace string, services, jobs model.Status) model.Neighbours {
	n := x.neighbourhood(namespace)
	neighbours := model.Neighbours{Workloads: n.listOfWorkloads(), RoutesTo: n.filedRoutes()}
	neighbours.Status.Services, neighbours.Status.Jobs = services, jobs
	// A list that is still arriving would be filed again for each verdict.
	neighbours.ServiceDirectory = noServicesYet
	if neighbours.Status.Services != model.Pending {
		neighbours.ServiceDirectory = *n.filedServices()
	}
	if neighbours.Status.Jobs != model.Pending {
		neighbours.JobDirectory = *n.filedJobs()
	}
	return neighbours
}
