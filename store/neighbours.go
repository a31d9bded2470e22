package store

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// neighbourKinds are watched beside the rollouts, since they can break one whose pods are all ready.
var neighbourKinds = []model.Kind{model.ServiceKind, model.IngressKind, model.HTTPRouteKind, model.JobKind}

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

func (x *index) neighbourhood(namespace string) *neighbourhood {
	if x.neighbourhoods[namespace] == nil {
		x.neighbourhoods[namespace] = &neighbourhood{
			services: map[types.UID]*model.Service{}, routes: map[types.UID]*model.Route{},
			jobs: map[types.UID]*model.Job{}, workloads: map[types.UID]model.Object{},
		}
	}
	return x.neighbourhoods[namespace]
}

func (x *index) putNeighbour(object model.Object) {
	uid, n := object.GetUID(), x.neighbourhood(object.GetNamespace())
	switch object := object.(type) {
	case *corev1.Service:
		n.services[uid], n.serviceDirectory = model.NewService(object), nil
	case *networkingv1.Ingress:
		n.routes[uid], n.routesTo = model.RouteOfIngress(object), nil
	case *model.HTTPRoute:
		n.routes[uid], n.routesTo = model.RouteOfHTTPRoute(object), nil
	case *batchv1.Job:
		if job := model.NewJob(object); job != nil {
			n.jobs[uid], n.jobDirectory = job, nil
		}
	}
	x.neighbours[uid], n.changed = n, true
}

func (x *index) removeNeighbour(uid types.UID) {
	if n := x.neighbours[uid]; n != nil {
		delete(n.services, uid)
		delete(n.routes, uid)
		delete(n.jobs, uid)
		delete(x.neighbours, uid)
		n.serviceDirectory, n.jobDirectory, n.routesTo, n.changed = nil, nil, nil, true
	}
}

// noteWorkload takes nil for one that is gone.
func (x *index) noteWorkload(namespace string, uid types.UID, workload model.Object) {
	n := x.neighbourhood(namespace)
	n.workloadList = nil
	if workload == nil {
		delete(n.workloads, uid)
	} else {
		n.workloads[uid] = workload
	}
}

// touchChangedNeighbourhoods marks a namespace's rollouts once, however many of its Services have arrived.
func (s *Store) touchChangedNeighbourhoods() {
	for _, n := range s.index.neighbourhoods {
		if n.changed {
			s.touchUnlessReading(n.workloads)
			n.changed = false
		}
	}
}

func neighbourWatches(namespace string) (watches []model.Query) {
	for _, kind := range neighbourKinds {
		watches = append(watches, watch(kind, namespace, "", ""))
	}
	return watches
}

func (s *Store) neighbours(r *model.Rollout) model.Neighbours {
	n, watched := s.index.neighbourhood(r.Namespace), s.watchedNamespace(r.Namespace)
	status := func(kind model.Kind) model.Status { return s.Answer(watch(kind, watched, "", "")).Status }
	neighbours := model.Neighbours{Workloads: n.listOfWorkloads(), RoutesTo: n.filedRoutes()}
	neighbours.Status.Services, neighbours.Status.Jobs = status(model.ServiceKind), status(model.JobKind)
	// A list that is still arriving would be filed again for each verdict.
	neighbours.ServiceDirectory = noServicesYet
	if neighbours.Status.Services != model.Pending {
		neighbours.ServiceDirectory = *n.filedServices()
	}
	if neighbours.Status.Jobs != model.Pending {
		neighbours.JobDirectory = *n.filedJobs()
	}
	neighbours.Status.Routes = status(model.IngressKind)
	if status(model.HTTPRouteKind) == model.Pending {
		neighbours.Status.Routes = model.Pending
	}
	if s.isNarrow(r.Namespace) {
		for _, kind := range kinds.Workloads() {
			neighbours.WorkloadNeeds = append(neighbours.WorkloadNeeds, model.Need{Query: watch(kind, r.Namespace, "", "")})
		}
	}
	return neighbours
}
