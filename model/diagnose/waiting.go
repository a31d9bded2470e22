package diagnose

import (
	"cmp"
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causePaused = declare(Cause{
		ID: "paused", Stage: Resting, Effect: Holds,
		Meaning: "It is paused. With nothing left to roll out it is complete, and with failing pods it is stuck.",
		Fix:     "Resume it to go on.",
	})
	causePartition = declare(Cause{
		ID: "partition", Stage: Resting, Effect: Holds,
		Meaning: "A partition keeps some pods on the old revision.",
		Fix:     "Lower the partition to go on.",
	})
	causeOnDelete = declare(Cause{
		ID: "on-delete", Stage: Resting, Effect: Holds,
		Meaning: "Pods change only when they are deleted: the strategy is OnDelete, or a ReplicationController or bare " +
			"ReplicaSet has a new image. Other edits of those two go unnoticed.",
		Fix: "Delete the old pods to go on.",
	})
	causeNoNodes = declare(Cause{
		ID: "no-nodes", Stage: Resting, Effect: Remarks, Topics: []string{"nodeselector", "affinity", "toleration"},
		Meaning: "A DaemonSet matches no node. That is also how one is switched off, so it is no alarm, but an undo is offered.",
	})
	causeScaledToZero = declare(Cause{
		ID: "scaled-to-zero", Stage: Resting, Effect: Remarks,
		Meaning: "No pods are wanted.",
	})
)

func paused(f *facts) *finding {
	if !f.Paused {
		return nil
	}
	if mayBeComplete := !f.Observed && f.New != nil && f.oldPods() == 0; mayBeComplete {
		return nil
	}
	edit := model.LastEdit(f.Object)
	x := causePaused.found(edit.Time, "paused", "It is paused with "+f.Updated())
	if mayGoOn(f) {
		x.suggest(f.ResumeCommand())
	}
	if f.done() {
		x.effect, x.summary, x.fix = Remarks, "It is paused, so the next change will not roll out", ""
	} else if edit.Manager != "" {
		x.add("It was last edited %s ago, by %s.", f.ago(edit.Time), edit.Program())
	}
	return x
}

// mayGoOn is false if the hold is all that keeps a fault from the other pods, so that no command should lift it.
func mayGoOn(f *facts) bool { return !f.hasFound(func(c Properties) bool { return c.PodsAreReady }) }

// podsHeldBack counts the old pods that stay on purpose.
func (f *facts) podsHeldBack() int32 {
	return f.CountOld(func(p *model.Pod) bool { return p.Active() && f.HeldBack(p) })
}

// onlyHeldBackLeft reports whether nothing else is left to do.
func (f *facts) onlyHeldBackLeft() bool {
	staying := f.podsHeldBack()
	return staying > 0 && f.Observed && staying+f.New.Count(f.available) >= f.Wanted
}

func partitioned(f *facts) *finding {
	if f.Strategy.Type != model.RollingUpdate || !f.onlyHeldBackLeft() {
		return nil
	}
	partition := f.Strategy.Partition
	x := causePartition.found(f.Began(), fmt.Sprintf("partition %d, %s", partition, f.Updated()), fmt.Sprintf(
		"Partition %d keeps %s on the old revision, on purpose: %s", partition, text.Count(f.podsHeldBack(), "pod"), f.Updated()))
	if mayGoOn(f) {
		x.suggest(f.Kubectl("patch", f.String(), "-p",
			`{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`))
	}
	return x
}

func onDelete(f *facts) *finding {
	if f.Strategy.Type != model.OnDelete || !f.onlyHeldBackLeft() {
		return nil
	}
	return causeOnDelete.found(f.Began(), "OnDelete, "+f.Updated(),
		"The strategy is OnDelete, so a pod is updated only when someone deletes it: "+f.Updated())
}

// templateEdited is for the kinds that have no rollouts of their own.
func templateEdited(f *facts) *finding {
	if f.Outdated() == 0 {
		return nil
	}
	return causeOnDelete.found(f.Began(), "edited, "+f.Updated(), fmt.Sprintf(
		"Its template has a new image, but a %s updates a pod only when someone deletes it: %s", f.Kind, f.Updated()))
}

func nothingWanted(f *facts) *finding {
	switch {
	case f.Wanted > 0 || !f.done() || f.PromotesByCopy && len(f.Parts) == 0:
		return nil
	case f.OnePerNode:
		return causeNoNodes.found(f.Began(), "runs on no node",
			"It runs no pods: no node matches its tolerations and "+cmp.Or(podspec.NodeDemands(&f.Template.Spec), "selectors"))
	}
	x := causeScaledToZero.found(f.Began(), "scaled to zero", "It is scaled to zero")
	if neverScaled := f.New != nil && f.New.Scale != nil && f.New.Object.GetGeneration() == 1; neverScaled {
		x.summary += ", so no pod has tried this revision"
	}
	return x
}
