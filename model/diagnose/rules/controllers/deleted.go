package controllers

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
)

var causeBeingDeleted = diagnose.Declare(diagnose.Cause{
	ID: "being-deleted", Stage: diagnose.Controlling, Grace: 30 * time.Second, External: true,
	Meaning: "A finalizer keeps a workload that has been deleted, and it gets no more pods.",
	Fix:     "Let the deletion finish, and create it again if it is wanted.",
})

var podsAreLeaving = causeBeingDeleted.NoLimit("while its pods are leaving on time")

// BeingDeleted finds a workload that has been deleted, and that a finalizer keeps.
func BeingDeleted(pass *diagnose.Pass) *diagnose.Finding {
	deleted := pass.Object.GetDeletionTimestamp()
	if deleted == nil || pass.Done() {
		return nil
	}
	x := causeBeingDeleted.Found(deleted.Time, "it is being deleted",
		"It has been in deletion for "+pass.Ago(deleted.Time)+", so its controller makes no more pods")
	if finalizers := pass.Object.GetFinalizers(); len(finalizers) > 0 {
		x.Add("It is held by finalizer %s.", text.List(finalizers, 3))
	}
	if slices.ContainsFunc(pass.AllPods, pass.LeavingOnTime) {
		x.Allow(podsAreLeaving)
	}
	x.Suggest(model.Command{"get", "namespace", pass.Namespace})
	return x
}
