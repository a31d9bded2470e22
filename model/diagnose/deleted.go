package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// beingDeleted is for a workload that a finalizer keeps: its controller makes no more pods for it.
func beingDeleted(f *facts) *finding {
	deleted := f.Object.GetDeletionTimestamp()
	if deleted == nil || f.done() {
		return nil
	}
	x := &finding{
		id: "being-deleted", brief: "it is being deleted", since: deleted.Time, grace: kubeletGrace, external: true,
		summary: "It has been in deletion for " + text.Age(f.age(deleted.Time)) + ", so its controller makes no more pods",
		fix:     "Let the deletion finish, and create it again if it is wanted.",
	}
	if finalizers := f.Object.GetFinalizers(); len(finalizers) > 0 {
		x.add("It is held by finalizer %s.", text.List(finalizers, 3))
	}
	if slices.ContainsFunc(f.pods, f.leavingOnTime) {
		x.effect, x.grace = waits, 0
	}
	x.commands = []model.Command{{"get", "namespace", f.Namespace}}
	return x
}
