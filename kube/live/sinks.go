package live

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/trim"
)

// A sink takes the objects of one watch.
type sink interface {
	// beginList says that the objects are about to be handed over afresh.
	beginList()
	put(model.Object)
	remove(types.UID)
	// keepOnly ends a list. Any object that it does not name is gone.
	keepOnly(present map[types.UID]bool)
	answer(model.Status) model.Answer
}

// fillIndex feeds the store's own objects.
func (s *Session) fillIndex(ctx context.Context, j *job) {
	s.keepWatching(ctx, j, indexSink{s, j, func(secrets []model.Ref) { s.learnSecrets(ctx, secrets) }})
}

type indexSink struct {
	session      *Session
	job          *job
	learnSecrets func([]model.Ref)
}

func (indexSink) beginList() {}

func (x indexSink) put(object model.Object) {
	s, j := x.session, x.job
	if pod, isPod := object.(*corev1.Pod); isPod && hasLastWords(pod) {
		x.learnSecrets(podspec.Secrets(pod.Namespace, &pod.Spec))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.stopped || !s.store.Concerns(object) {
		return
	}
	j.held[object.GetUID()] = true
	trim.Share(object, s.store.OwnerOf(object))
	s.apply(store.Change{Put: object})
	// Of a first list, only workloads are worth showing before its end.
	isWorkload := kinds.Of(j.need.Kind).HasRollouts() && j.need.Kind != model.ReplicaSet
	if j.status != model.Pending || isWorkload {
		s.wake()
	}
}

func (x indexSink) remove(uid types.UID) {
	x.session.deliver(x.job, func() {
		if x.job.held[uid] {
			x.session.release(x.job, uid)
		}
	})
}

func (x indexSink) keepOnly(present map[types.UID]bool) {
	x.session.deliver(x.job, func() {
		for uid := range x.job.held {
			if !present[uid] {
				x.session.release(x.job, uid)
			}
		}
	})
}

func (indexSink) answer(status model.Status) model.Answer { return model.Answer{Status: status} }

// watchObjects answers with a whole set, again whenever it changes.
func (s *Session) watchObjects(ctx context.Context, j *job) {
	s.keepWatching(ctx, j, &setSink{session: s, job: j, objects: map[types.UID]model.Object{}})
}

type setSink struct {
	session *Session
	job     *job
	objects map[types.UID]model.Object
	// listing holds answers back, since part of a set would pass for all of it.
	listing bool
}

func (x *setSink) beginList() { x.listing = true }

func (x *setSink) put(object model.Object) {
	if reflect.DeepEqual(x.objects[object.GetUID()], object) {
		return
	}
	x.objects[object.GetUID()] = object
	if !x.listing {
		x.session.answer(x.job, x.answer(model.Present))
	}
}

func (x *setSink) remove(uid types.UID) {
	delete(x.objects, uid)
	x.session.answer(x.job, x.answer(model.Present))
}

func (x *setSink) keepOnly(present map[types.UID]bool) {
	maps.DeleteFunc(x.objects, func(uid types.UID, _ model.Object) bool { return !present[uid] })
	x.listing = false
}

func (x *setSink) answer(status model.Status) model.Answer {
	byName := func(a, b model.Object) int {
		return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetNamespace(), b.GetNamespace()))
	}
	return model.Answer{Status: status, Objects: slices.SortedFunc(maps.Values(x.objects), byName)}
}
