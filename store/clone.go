package store

import (
	"reflect"

	"github.com/huandu/go-clone"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

var copier = newCopier()

// newCopier shares what is never changed once it is made, which is nearly all of a store's size.
func newCopier() *clone.Allocator {
	copier := clone.FromHeap()
	for _, object := range kinds.Scheme.AllKnownTypes() {
		copier.MarkAsOpaquePointer(reflect.PointerTo(object))
	}
	copier.MarkAsOpaquePointer(reflect.TypeFor[*corev1.PodTemplateSpec]())
	copier.MarkAsOpaquePointer(reflect.TypeFor[*model.Pod]())
	copier.MarkAsOpaquePointer(reflect.TypeFor[*model.Event]())
	copier.MarkAsOpaquePointer(reflect.TypeFor[*model.Verdict]())
	copier.MarkAsOpaquePointer(reflect.TypeFor[*model.Release]())
	copier.MarkAsOpaquePointer(reflect.TypeFor[*model.ServiceDirectory]())
	copier.MarkAsOpaquePointer(reflect.TypeFor[*model.JobDirectory]())
	return copier
}

// Clone returns a store that goes on from here by itself. A replay keeps some, so that it can seek.
func (s *Store) Clone() *Store {
	return copier.CloneSlowly(reflect.ValueOf(s)).Interface().(*Store)
}
