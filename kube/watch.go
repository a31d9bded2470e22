package kube

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// pollInterval is for a user who may list but not watch.
const pollInterval = 3 * time.Second

// keepWatching runs an informer again and again, and says in between what is wrong. current gives the answer.
func (s *Session) keepWatching(ctx context.Context, j *job, source *informer, current func(model.Status) model.Answer) {
	status, sweep := model.Present, source.listed
	source.listed = func(present map[types.UID]bool) {
		sweep(present)
		s.answer(j, current(status))
	}
	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		watching, err := source.run(ctx)
		if failures++; time.Since(began) > 10*time.Second {
			failures = 1
		}
		pause := backOff(failures, err)
		// A server that has just restarted forbids everything until it has read its roles.
		settled := failures > 2 || !s.wasAnswered(j)
		switch forbidden := apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err); {
		case ctx.Err() != nil:
			return
		case forbidden && watching:
			status, pause, failures = model.Polled, pollInterval, 0
			s.answer(j, current(status))
		case forbidden && settled:
			sweep(nil)
			s.answer(j, failure(err))
		case err != nil && settled && (j.need.Source == model.ObjectWatch || j.need.Kind == model.EventKind) && isServerReply(err):
			s.answer(j, model.Answer{Status: model.Failed, Error: err.Error()}) // the verdict can do without these
		default:
			status = model.Present
			s.deliver(j, func() { j.behind, j.trouble = model.Earliest(j.behind, time.Now()), err })
			if !isServerReply(err) || apierrors.IsUnauthorized(err) {
				nudge(s.pingNow)
			}
			if err == nil {
				pause = min(pause, longestWait)
			}
		}
		sleep(ctx, pause)
	}
}

func (s *Session) wasAnswered(j *job) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return j.everAnswered
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// fillIndex feeds the store's own objects.
func (s *Session) fillIndex(ctx context.Context, j *job) {
	source := &informer{
		client: s.client, query: j.need.Query,
		put: func(object model.Object) {
			s.deliver(j, func() {
				if s.store.Concerns(object) {
					j.held[object.GetUID()] = true
					s.apply(store.Change{Put: object})
				}
			})
		},
		remove: func(uid types.UID) {
			s.deliver(j, func() {
				if j.held[uid] {
					s.release(j, uid)
				}
			})
		},
		listed: func(present map[types.UID]bool) {
			s.deliver(j, func() {
				for uid := range j.held {
					if !present[uid] {
						s.release(j, uid)
					}
				}
			})
		},
	}
	s.keepWatching(ctx, j, source, func(status model.Status) model.Answer { return model.Answer{Status: status} })
}

// watchObjects answers with a whole set, again whenever it changes.
func (s *Session) watchObjects(ctx context.Context, j *job) {
	objects, listed := map[types.UID]model.Object{}, false
	current := func(status model.Status) model.Answer {
		sorted := slices.SortedFunc(maps.Values(objects), func(a, b model.Object) int { return cmp.Compare(a.GetName(), b.GetName()) })
		return model.Answer{Status: status, Objects: sorted}
	}
	source := &informer{
		client: s.client, query: j.need.Query,
		put: func(object model.Object) {
			if !reflect.DeepEqual(objects[object.GetUID()], object) {
				if objects[object.GetUID()] = object; listed {
					s.answer(j, current(model.Present))
				}
			}
		},
		remove: func(uid types.UID) {
			delete(objects, uid)
			s.answer(j, current(model.Present))
		},
		listed: func(present map[types.UID]bool) {
			maps.DeleteFunc(objects, func(uid types.UID, _ model.Object) bool { return !present[uid] })
			listed = true
		},
	}
	s.keepWatching(ctx, j, source, current)
}
