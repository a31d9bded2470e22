// Package index finds the objects of a store by their owners, and marks the workloads whose objects have changed.
package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// eventsPerObject bounds memory where every failure makes a new event.
const eventsPerObject = 40

// An Index holds the objects of one scope. It is not safe for concurrent use.
type Index struct {
	objects     map[types.UID]model.Object // workloads and revisions
	revisions   map[types.UID][]model.Object
	templates   map[types.UID]*kinds.RevisionTemplate
	controllers map[string][]*corev1.ReplicationController
	pods        map[types.UID]*model.Pod
	podsOf      map[types.UID][]*model.Pod
	events      map[types.UID]*model.Event
	eventsOf    map[types.UID][]*model.Event
	claims      map[model.Ref]types.UID // known from their events
	marked      map[types.UID]bool
	removals    removals
	// neighbourhoods go by namespace. neighbours has the one that each Service, route and Job is in.
	neighbourhoods map[string]*neighbourhood
	neighbours     map[types.UID]*neighbourhood
	// newEvents counts those that have come since DropOldOrphanEvents last ran.
	newEvents int
	parents
}

// New returns an empty index.
func New() *Index {
	return &Index{
		objects:        map[types.UID]model.Object{},
		revisions:      map[types.UID][]model.Object{},
		templates:      map[types.UID]*kinds.RevisionTemplate{},
		controllers:    map[string][]*corev1.ReplicationController{},
		pods:           map[types.UID]*model.Pod{},
		podsOf:         map[types.UID][]*model.Pod{},
		events:         map[types.UID]*model.Event{},
		eventsOf:       map[types.UID][]*model.Event{},
		claims:         map[model.Ref]types.UID{},
		marked:         map[types.UID]bool{},
		removals:       removals{},
		neighbourhoods: map[string]*neighbourhood{},
		neighbours:     map[types.UID]*neighbourhood{},
		parents:        newParents(),
	}
}

// Object returns a workload or a revision, or nil.
func (x *Index) Object(uid types.UID) model.Object { return x.objects[uid] }

// Objects yields the UID of every workload and revision.
func (x *Index) Objects() iter.Seq[types.UID] { return maps.Keys(x.objects) }

// Pod returns nil for one that does not exist.
func (x *Index) Pod(uid types.UID) *model.Pod { return x.pods[uid] }

// Revisions returns those that a workload owns.
func (x *Index) Revisions(owner types.UID) []model.Object { return x.revisions[owner] }

// Template returns the pod template of a revision.
func (x *Index) Template(revision types.UID) *kinds.RevisionTemplate { return x.templates[revision] }

// Pods returns those that a workload or a revision owns.
func (x *Index) Pods(owner types.UID) []*model.Pod { return slices.Clone(x.podsOf[owner]) }

// Controllers returns the ReplicationControllers of a namespace.
func (x *Index) Controllers(namespace string) []*corev1.ReplicationController {
	return x.controllers[namespace]
}

// Put adds an object, or replaces it.
func (x *Index) Put(object model.Object) {
	uid := object.GetUID()
	x.Remove(uid, true)
	switch object := object.(type) {
	case *corev1.Pod:
		pod := model.NewPod(object)
		// Shorter names first, so that db-2 comes before db-10.
		at, _ := slices.BinarySearchFunc(x.podsOf[pod.Owner], pod, func(a, b *model.Pod) int {
			return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name))
		})
		x.pods[uid], x.podsOf[pod.Owner] = pod, slices.Insert(x.podsOf[pod.Owner], at, pod)
	case *corev1.Event:
		event := model.NewEvent(object)
		x.newEvents++
		x.removals.add(event)
		x.events[uid], x.eventsOf[event.About] = event, append(x.eventsOf[event.About], event)
		if event.Kind == model.Claim {
			x.claims[event.Ref] = event.About
		}
		if all := x.eventsOf[event.About]; len(all) > eventsPerObject {
			x.Remove(slices.MinFunc(all, func(a, b *model.Event) int { return a.Last.Compare(b.Last) }).UID, true)
		}
	case *corev1.ReplicationController:
		x.objects[uid], x.controllers[object.Namespace] = object, append(x.controllers[object.Namespace], object)
		x.noteWorkload(object.Namespace, uid, object)
	case *corev1.Service, *networkingv1.Ingress, *model.HTTPRoute, *model.GRPCRoute, *batchv1.Job:
		x.putNeighbour(object)
		x.suspectParentsOf(object)
	default:
		x.objects[uid] = object
		if kinds.Of(kinds.OfObject(object)).Owned {
			x.putOwned(object)
		} else {
			x.noteWorkload(object.GetNamespace(), uid, object)
			x.putWorkload(object)
		}
	}
	x.markOwners(uid)
}

// putOwned files a revision, or another object that is looked up by its owner.
func (x *Index) putOwned(object model.Object) {
	x.suspectParentsOf(object)
	owner := model.ControllerOf(object).UID
	x.revisions[owner] = append(x.revisions[owner], object)
	x.templates[object.GetUID()] = kinds.TemplateOf(object)
}

// Remove drops an object. Unless keepEvents is set, its events go too, but for those that say why a pod went.
func (x *Index) Remove(uid types.UID, keepEvents bool) {
	x.markOwners(uid)
	x.removeNeighbour(uid)
	if pod, ok := x.pods[uid]; ok {
		delete(x.pods, uid)
		drop(x.podsOf, pod.Owner, pod)
	}
	if event, ok := x.events[uid]; ok {
		delete(x.events, uid)
		drop(x.eventsOf, event.About, event)
		x.removals.remove(event)
		if len(x.eventsOf[event.About]) == 0 && x.claims[event.Ref] == event.About {
			delete(x.claims, event.Ref)
		}
	}
	if object, ok := x.objects[uid]; ok {
		delete(x.objects, uid)
		if isRevision := x.templates[uid] != nil; !isRevision {
			x.noteWorkload(object.GetNamespace(), uid, nil)
			x.removeWorkload(object)
		}
		delete(x.templates, uid)
		drop(x.revisions, model.ControllerOf(object).UID, object)
		if rc, ok := object.(*corev1.ReplicationController); ok {
			drop(x.controllers, rc.Namespace, rc)
		}
	}
	if !keepEvents {
		for _, event := range slices.Clone(x.eventsOf[uid]) {
			if !outlivesItsPod(event) {
				delete(x.events, event.UID)
				drop(x.eventsOf, uid, event)
			}
		}
	}
}

func drop[K, V comparable](lists map[K][]V, key K, item V) {
	i := slices.Index(lists[key], item)
	switch {
	case i < 0:
	case len(lists[key]) == 1:
		delete(lists, key)
	default:
		lists[key] = slices.Delete(lists[key], i, i+1)
	}
}

// Overlapping finds the owners of other live ReplicaSets that a rollout's selector matches.
func (x *Index) Overlapping(r *model.Rollout) (others []model.Ref) {
	selector, err := labels.Parse(r.Selector)
	if err != nil || !r.RevisionsOwnPods {
		return nil
	}
	for _, object := range x.objects {
		set, ok := object.(*appsv1.ReplicaSet)
		if !ok || set.Namespace != r.Namespace || set.Status.Replicas == 0 || !selector.Matches(labels.Set(set.Spec.Template.Labels)) {
			continue
		}
		owner := model.ControllerOf(set)
		isPart := r.HasPart(model.Ref{Kind: model.Kind(owner.Kind), Namespace: r.Namespace, Name: owner.Name})
		if owner.UID != r.UID() && owner.UID != "" && !isPart {
			others = append(others, model.Ref{Kind: model.Kind(owner.Kind), Name: owner.Name})
		}
	}
	slices.SortFunc(others, model.Ref.Compare)
	return slices.Compact(others)
}
