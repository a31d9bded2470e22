package index

import (
	"iter"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/rcpair"
)

// Mark notes that a workload has to be judged again.
func (x *Index) Mark(uid types.UID) { x.marked[uid] = true }

// TakeMarked returns the objects that have been marked since it was last called.
func (x *Index) TakeMarked() iter.Seq[types.UID] {
	marked := x.marked
	x.marked = map[types.UID]bool{}
	return maps.Keys(marked)
}

// markOwners marks every rollout that an object may be part of.
func (x *Index) markOwners(uid types.UID) {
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
	x.marked[uid] = true
	x.markUsers(object)
	if owner := x.objects[model.ControllerOf(object).UID]; owner != nil {
		x.marked[owner.GetUID()] = true
		x.markUsers(owner)
	}
	if rc, ok := object.(*corev1.ReplicationController); ok {
		for _, other := range x.controllers[rc.Namespace] {
			if rc.Annotations[rcpair.SourceAnnotation] != "" || other.Annotations[rcpair.SourceAnnotation] != "" {
				x.marked[other.UID] = true
			}
		}
	}
}
