package store

import (
	"maps"
	"slices"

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
	directory    *model.Directory
	workloadList []model.Object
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
		n.services[uid] = model.NewService(object)
	case *networkingv1.Ingress:
		n.routes[uid] = model.RouteOfIngress(object)
	case *model.HTTPRoute:
		n.routes[uid] = model.RouteOfHTTPRoute(object)
	case *batchv1.Job:
		if job := model.NewJob(object); job != nil {
			n.jobs[uid] = job
		}
	}
	x.neighbours[uid], n.directory, n.changed = n, nil, true
}

func (x *index) removeNeighbour(uid types.UID) {
	if n := x.neighbours[uid]; n != nil {
		delete(n.services, uid)
		delete(n.routes, uid)
		delete(n.jobs, uid)
		delete(x.neighbours, uid)
		n.directory, n.changed = nil, true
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

func (n *neighbourhood) arrange() {
	if n.workloadList == nil {
		n.workloadList = slices.Collect(maps.Values(n.workloads))
	}
	if n.directory != nil {
		return
	}
	d := &model.Directory{
		Services: map[string]*model.Service{}, Selecting: map[model.Label][]*model.Service{},
		Named: map[string][]*model.Service{}, RoutesTo: map[string][]*model.Route{},
		JobsOf: map[model.JobKey][]*model.Job{}, UnfinishedJobsOf: map[model.JobKey][]*model.Job{},
	}
	for _, service := range n.services {
		d.Services[service.Name] = service
		fileUnder(d.Named, model.Stem(service.Name), service)
		for key, value := range service.Selector {
			fileUnder(d.Selecting, model.Label{Key: key, Value: value}, service)
		}
	}
	for _, route := range n.routes {
		fileUnder(d.RoutesTo, model.Stem(route.Name), route)
		for _, backend := range route.Backends {
			fileUnder(d.RoutesTo, model.Stem(backend.Service), route)
		}
	}
	for _, job := range n.jobs {
		for _, key := range job.Keys() {
			fileUnder(d.JobsOf, key, job)
			if !job.Succeeded() {
				fileUnder(d.UnfinishedJobsOf, key, job)
			}
		}
	}
	n.directory = d
}

func fileUnder[Key comparable, Item any](lists map[Key][]Item, key Key, item Item) {
	lists[key] = append(lists[key], item)
}

func neighbourWatches(namespace string) (watches []model.Query) {
	for _, kind := range neighbourKinds {
		watches = append(watches, watch(kind, namespace, "", ""))
	}
	return watches
}

func (s *Store) neighbours(r *model.Rollout) model.Neighbours {
	n, watched := s.index.neighbourhood(r.Namespace), s.watchedNamespace(r.Namespace)
	n.arrange()
	neighbours := model.Neighbours{Directory: *n.directory, Workloads: n.workloadList}
	status := func(kind model.Kind) model.Status { return s.Answer(watch(kind, watched, "", "")).Status }
	neighbours.Status.Services, neighbours.Status.Jobs = status(model.ServiceKind), status(model.JobKind)
	neighbours.Status.Routes = status(model.IngressKind)
	if status(model.HTTPRouteKind) == model.Pending {
		neighbours.Status.Routes = model.Pending
	}
	if s.isNarrow(r.Namespace) {
		for _, kind := range kinds.Workloads() {
			query := watch(kind, r.Namespace, "", "")
			isNewerThanRecording := isOptional(query) && s.Answer(query).Status == model.NotRecorded
			if !isNewerThanRecording {
				neighbours.WorkloadNeeds = append(neighbours.WorkloadNeeds, model.Need{Query: query})
			}
		}
	}
	return neighbours
}
