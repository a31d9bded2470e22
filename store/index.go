package store

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/rcpair"
)

// eventsPerObject bounds memory where every failure makes a new event.
const eventsPerObject = 40

// An index finds objects by their owners, and notes whose have changed.
type index struct {
	objects     map[types.UID]model.Object // workloads and revisions
	revisions   map[types.UID][]model.Object
	templates   map[types.UID]*kinds.RevisionTemplate
	controllers map[string][]*corev1.ReplicationController
	pods        map[types.UID]*model.Pod
	podsOf      map[types.UID][]*model.Pod
	events      map[types.UID]*model.Event
	eventsOf    map[types.UID][]*model.Event
	claims      map[model.Ref]types.UID // known from their events
	dirty       map[types.UID]bool
	removals    removals
	// neighbourhoods go by namespace. neighbours has the one that each Service, route and Job is in.
	neighbourhoods map[string]*neighbourhood
	neighbours     map[types.UID]*neighbourhood
	// newEvents counts those that have come since orphans were last dropped.
	newEvents int
	// overlaps holds until a ReplicaSet changes, so that a pod's change costs no search.
	overlaps map[types.UID][]model.Ref
	first    readFirst
	wholes
}

func newIndex() *index {
	return &index{
		objects: map[types.UID]model.Object{}, revisions: map[types.UID][]model.Object{}, controllers: map[string][]*corev1.ReplicationController{},
		templates: map[types.UID]*kinds.RevisionTemplate{}, pods: map[types.UID]*model.Pod{}, podsOf: map[types.UID][]*model.Pod{},
		events: map[types.UID]*model.Event{}, eventsOf: map[types.UID][]*model.Event{}, claims: map[model.Ref]types.UID{},
		neighbourhoods: map[string]*neighbourhood{}, neighbours: map[types.UID]*neighbourhood{}, removals: removals{},
		dirty: map[types.UID]bool{}, overlaps: map[types.UID][]model.Ref{}, wholes: newWholes(),
		first: readFirst{watches: map[types.UID][]model.Query{}},
	}
}

func (x *index) Revisions(owner types.UID) []model.Object { return x.revisions[owner] }

func (x *index) Template(revision types.UID) *kinds.RevisionTemplate { return x.templates[revision] }

func (x *index) Pods(owner types.UID) []*model.Pod { return slices.Clone(x.podsOf[owner]) }

func (x *index) Controllers(namespace string) []*corev1.ReplicationController {
	return x.controllers[namespace]
}

func (x *index) put(object model.Object) {
	uid := object.GetUID()
	x.remove(uid, true)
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
			x.remove(slices.MinFunc(all, func(a, b *model.Event) int { return a.Last.Compare(b.Last) }).UID, true)
		}
	case *corev1.ReplicationController:
		x.objects[uid], x.controllers[object.Namespace] = object, append(x.controllers[object.Namespace], object)
		x.noteWorkload(object.Namespace, uid, object)
	case *corev1.Service, *networkingv1.Ingress, *model.HTTPRoute, *batchv1.Job:
		x.putNeighbour(object)
		x.suspectWholesOf(object)
	default:
		x.objects[uid] = object
		if kinds.Of(kinds.OfObject(object)).Owned {
			x.putOwned(object)
		} else {
			x.noteWorkload(object.GetNamespace(), uid, object)
			x.putWorkload(object)
		}
	}
	x.touch(uid)
}

// putOwned files a revision, or another object that is looked up by its owner.
func (x *index) putOwned(object model.Object) {
	clear(x.overlaps)
	x.suspectWholesOf(object)
	owner := model.ControllerOf(object).UID
	x.revisions[owner] = append(x.revisions[owner], object)
	x.templates[object.GetUID()] = kinds.TemplateOf(object)
}

func (x *index) remove(uid types.UID, keepEvents bool) {
	x.touch(uid)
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
		clear(x.overlaps)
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

// touch marks every rollout that an object may be part of.
func (x *index) touch(uid types.UID) {
	if event, ok := x.events[uid]; ok {
		uid = event.About
	}
	if pod, ok := x.pods[uid]; ok {
		uid = pod.Owner
	}
	object, ok := x.objects[uid]
	if !ok {
		return
	}
	x.dirty[uid] = true
	x.touchUsers(object)
	if owner := x.objects[model.ControllerOf(object).UID]; owner != nil {
		x.dirty[owner.GetUID()] = true
		x.touchUsers(owner)
	}
	if rc, ok := object.(*corev1.ReplicationController); ok {
		for _, other := range x.controllers[rc.Namespace] {
			if rc.Annotations[rcpair.SourceAnnotation] != "" || other.Annotations[rcpair.SourceAnnotation] != "" {
				x.dirty[other.UID] = true
			}
		}
	}
}

func (x *index) touchAll() {
	for uid := range x.objects {
		x.dirty[uid] = true
	}
}

// eventsAbout gathers the events of a rollout's objects, and of the claims that its pending pods wait for.
func (x *index) eventsAbout(r *model.Rollout) map[types.UID][]*model.Event {
	events := map[types.UID][]*model.Event{}
	add := func(uid types.UID) {
		if about := x.eventsOf[uid]; len(about) > 0 && uid != "" {
			events[uid] = slices.Clone(about)
		}
	}
	add(r.UID())
	if slices.ContainsFunc(events[r.UID()], model.TellsOfFailedPod) { // those pods are gone, but not the word on why
		for _, event := range x.events {
			if event.Kind == model.PodKind && event.Warning && event.Namespace == r.Namespace && x.pods[event.About] == nil && strings.HasPrefix(event.Name, r.Name+"-") {
				add(event.About)
			}
		}
	}
	for _, pod := range r.Gone {
		add(pod.UID)
	}
	for _, part := range r.Parts {
		add(part.Object.GetUID())
	}
	for _, revision := range r.Revisions() {
		add(revision.UID())
		for _, pod := range revision.Pods {
			add(pod.UID)
			if pod.Phase == corev1.PodPending && pod.Full != nil {
				for _, claim := range podspec.ClaimsOfPod(pod.Full) {
					add(x.claims[claim])
				}
			}
		}
	}
	return events
}

// overlapping finds the owners of other live ReplicaSets that a rollout's selector matches.
func (x *index) overlapping(r *model.Rollout) (others []model.Ref) {
	if known, ok := x.overlaps[r.UID()]; ok {
		return known
	}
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
	x.overlaps[r.UID()] = slices.Compact(others)
	return x.overlaps[r.UID()]
}
