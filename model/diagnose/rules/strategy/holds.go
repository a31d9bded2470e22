// Package strategy finds what the way of replacing pods waits for: a pause, a partition, or an old pod that stays.
package strategy

import (
	"cmp"
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	// CausePaused is found of a canary that is suspended too.
	CausePaused = diagnose.Declare(diagnose.Cause{
		ID: "paused", Stage: diagnose.Resting, Effect: diagnose.Holds,
		Meaning: "It is paused. With nothing left to roll out it is complete, and with failing pods it is stuck.",
		Fix:     "Resume it to go on.",
	})
	causePartition = diagnose.Declare(diagnose.Cause{
		ID: "partition", Stage: diagnose.Resting, Effect: diagnose.Holds,
		Meaning: "A partition keeps some pods on the old revision.",
		Fix:     "Lower the partition to go on.",
	})
	causeOnDelete = diagnose.Declare(diagnose.Cause{
		ID: "on-delete", Stage: diagnose.Resting, Effect: diagnose.Holds,
		Meaning: "Pods change only when they are deleted: the strategy is OnDelete, or a ReplicationController or bare " +
			"ReplicaSet has a new image. Other edits of those two go unnoticed.",
		Fix: "Delete the old pods to go on.",
	})
	causeNoNodes = diagnose.Declare(diagnose.Cause{
		ID: "no-nodes", Stage: diagnose.Resting, Effect: diagnose.Remarks,
		Topics:  []string{"nodeselector", "affinity", "toleration"},
		Meaning: "A DaemonSet matches no node. That is also how one is switched off, so it is no alarm, but an undo is offered.",
	})
	causeScaledToZero = diagnose.Declare(diagnose.Cause{
		ID: "scaled-to-zero", Stage: diagnose.Resting, Effect: diagnose.Remarks,
		Meaning: "No pods are wanted.",
	})
)

// Paused finds a rollout that spec.paused holds.
func Paused(pass *diagnose.Pass) *diagnose.Finding {
	if !pass.Paused {
		return nil
	}
	if mayBeComplete := !pass.Observed && pass.New != nil && pass.OldPods() == 0; mayBeComplete {
		return nil
	}
	edit := model.LastEdit(pass.Object)
	x := CausePaused.Found(edit.Time, "paused", "It is paused with "+pass.Updated())
	if mayGoOn(pass) {
		x.Suggest(pass.ResumeCommand())
	}
	if pass.Done() {
		x.Effect, x.Summary, x.Fix = diagnose.Remarks, "It is paused, so the next change will not roll out", ""
	} else if edit.Manager != "" {
		x.Add("It was last edited %s ago, by %s.", pass.Ago(edit.Time), edit.Program())
	}
	return x
}

// mayGoOn is false if the hold is all that keeps a fault from the other pods, so that no command should lift it.
func mayGoOn(pass *diagnose.Pass) bool {
	return !pass.HasFound(func(c diagnose.Properties) bool { return c.PodsAreReady })
}

// Partitioned finds a StatefulSet that has gone as far as its partition lets it.
func Partitioned(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Strategy.Type != model.RollingUpdate || !pass.OnlyHeldBackLeft() {
		return nil
	}
	partition := pass.Strategy.Partition
	x := causePartition.Found(pass.Began(), fmt.Sprintf("partition %d, %s", partition, pass.Updated()), fmt.Sprintf(
		"Partition %d keeps %s on the old revision, on purpose: %s", partition, text.Count(pass.PodsHeldBack(), "pod"),
		pass.Updated()))
	if !leaveToOperator(pass, x) && mayGoOn(pass) {
		x.Suggest(pass.Kubectl("patch", pass.String(), "-p",
			`{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`))
	}
	return x
}

// OnDelete finds old pods that the OnDelete strategy keeps.
func OnDelete(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Strategy.Type != model.OnDelete || !pass.OnlyHeldBackLeft() {
		return nil
	}
	x := causeOnDelete.Found(pass.Began(), "OnDelete, "+pass.Updated(),
		"The strategy is OnDelete, so a pod is updated only when someone deletes it: "+pass.Updated())
	leaveToOperator(pass, x)
	return x
}

// leaveToOperator reports whether an operator runs the update. It holds pods back for checks of its own, which no
// command should pass by.
func leaveToOperator(pass *diagnose.Pass, x *diagnose.Finding) bool {
	owner := pass.Owner()
	if owner.Tool != model.Operator {
		return false
	}
	x.Add("The operator of %s %s owns it, and likely replaces the pods itself.", owner.Kind, owner.Name)
	x.Fix = "Leave it to that operator. If it does not go on, see the status of " + owner.Kind + " " + owner.Name + "."
	return true
}

// TemplateEdited finds a new image in a kind that has no rollouts of its own, such as a bare ReplicaSet.
func TemplateEdited(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Outdated() == 0 {
		return nil
	}
	return causeOnDelete.Found(pass.Began(), "edited, "+pass.Updated(), fmt.Sprintf(
		"Its template has a new image, but a %s updates a pod only when someone deletes it: %s", pass.Kind,
		pass.Updated()))
}

// FailedBeforeZero keeps a revision failing that never worked, and was then scaled to zero, as an idle worker is.
func FailedBeforeZero(pass *diagnose.Pass) *diagnose.Finding {
	fault, failed := pass.LastFault()
	if pass.Wanted > 0 || pass.Canary != nil || pass.OnePerNode || !failed || !pass.WasFailing() || fault.State != model.Stuck || fault.External {
		return nil
	}
	x := diagnose.Recall(fault)
	x.Add("It has been scaled to zero since, and no pod of this revision has worked.")
	return x
}

// NothingWanted finds a workload that is scaled to zero, or a DaemonSet that matches no node.
func NothingWanted(pass *diagnose.Pass) *diagnose.Finding {
	switch {
	case pass.Wanted > 0 || !pass.Done() || pass.PromotesByCopy && len(pass.Parts) == 0:
		return nil
	case pass.OnePerNode:
		return causeNoNodes.Found(pass.Began(), "runs on no node",
			"It runs no pods: no node matches its tolerations and "+cmp.Or(podspec.NodeDemands(&pass.Template.Spec),
				"selectors"))
	}
	x := causeScaledToZero.Found(pass.Began(), "scaled to zero", "It is scaled to zero")
	if neverScaled := pass.New != nil && pass.New.Scale != nil && pass.New.Object.GetGeneration() == 1; neverScaled {
		x.Summary += ", so no pod has tried this revision"
	}
	return x
}
