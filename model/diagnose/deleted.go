package diagnose

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var causeBeingDeleted = declare(Cause{
	ID: "being-deleted", Stage: Controlling, Grace: 30 * time.Second, External: true,
	Meaning: "A finalizer keeps a workload that has been deleted, and it gets no more pods.",
	Fix:     "Let the deletion finish, and create it again if it is wanted.",
})

var podsAreLeaving = causeBeingDeleted.NoLimit("while its pods are leaving on time")

func beingDeleted(f *facts) *finding {
	deleted := f.Object.GetDeletionTimestamp()
	if deleted == nil || f.done() {
		return nil
	}
	x := causeBeingDeleted.found(deleted.Time, "it is being deleted",
		"It has been in deletion for "+f.ago(deleted.Time)+", so its controller makes no more pods")
	if finalizers := f.Object.GetFinalizers(); len(finalizers) > 0 {
		x.add("It is held by finalizer %s.", text.List(finalizers, 3))
	}
	if slices.ContainsFunc(f.pods, f.leavingOnTime) {
		x.Allow(podsAreLeaving)
	}
	x.suggest(model.Command{"get", "namespace", f.Namespace})
	return x
}
