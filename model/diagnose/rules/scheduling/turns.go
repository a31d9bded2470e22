package scheduling

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/kinds"
)

// TurnGrace is how long a rollout waits for another to give room back before that is worth a doubt.
const TurnGrace = 5 * time.Minute

var (
	takesTurns = causeUnschedulable.Variant(TurnGrace, "while another rollout of the namespace has the spare room")
	// TurnMayCome is for the same wait under a quota too.
	TurnMayCome = causeUnschedulable.Unproven("while that rollout goes on")
)

// mostRivals bounds the workloads whose pods are read for one rollout.
const mostRivals = 8

// WaitsItsTurn gives a pod that lacks room the time for another rollout to give some back, if there is such a one.
func WaitsItsTurn(pass *diagnose.Pass, x *diagnose.Finding, grace *diagnose.Grace) bool {
	if pass.Age(x.Since) < diagnose.WorthAsking {
		return false
	}
	switch rival, isAwaited := rivalForRoom(pass); {
	case rival != "":
		x.Allow(grace)
		x.Allow(TurnMayCome)
		x.Brief = "waits for " + rival + " to give room back"
		x.Add("%s has the spare room, and gives it back as it rolls out.", rival)
		return true
	case isAwaited:
		x.Effect = diagnose.Waits
		return true
	}
	return false
}

// rivalForRoom names another rollout of the namespace that has an extra pod running, and so will give room back.
// isAwaited says that this is still being read.
func rivalForRoom(pass *diagnose.Pass) (name string, isAwaited bool) {
	for _, need := range pass.Neighbours.WorkloadNeeds {
		isAwaited = pass.Ask(need).Status == model.Pending || isAwaited
	}
	others := slices.DeleteFunc(kinds.Outlines(pass.Neighbours.Workloads), func(other *model.Rollout) bool {
		justMoved := pass.Age(model.LastEdit(other.Object).Time) < diagnose.IdleGrace+time.Minute
		return other.UID() == pass.UID() || other.Paused || other.Reported.Pods <= other.Wanted && !justMoved
	})
	slices.SortFunc(others, func(a, b *model.Rollout) int { return a.Compare(b.Ref) })
	for _, other := range others[:min(len(others), mostRivals)] {
		answer := pass.AskBySelector(model.PodKind, other.Selector)
		if isAwaited = isAwaited || answer.Status == model.Pending; givesRoomBack(pass, other, answer.Objects) {
			return other.String(), false
		}
	}
	return "", isAwaited && !pass.WasFailing()
}

// givesRoomBack is true of a workload with more pods on nodes than it wants, unless one of them fails.
func givesRoomBack(pass *diagnose.Pass, other *model.Rollout, pods []model.Object) bool {
	placed := int32(0)
	for _, object := range pods {
		full, isPod := object.(*corev1.Pod)
		if !isPod {
			continue
		}
		pod := model.NewPod(full)
		switch suspect := pod.Suspect(); {
		case pod.Node == "" || pod.Finished():
		case !pod.Ready && !pod.Terminating() && (suspect.Failure() != nil || suspect.State.Waiting != nil && !suspect.BeingSetUp()):
			return false
		case !pod.Terminating() || pass.LeavingOnTime(pod):
			placed++
		}
	}
	return placed > other.Wanted
}
