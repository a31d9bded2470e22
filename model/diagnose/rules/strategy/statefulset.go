package strategy

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
)

var causeStatefulSetBlocked = diagnose.Declare(diagnose.Cause{
	ID: "statefulset-blocked", Stage: diagnose.Leaving, Effect: diagnose.Blocks,
	Properties: diagnose.Properties{NeedsPodDeleted: true},
	Meaning:    "A broken pod of an old revision blocks its own replacement. Undo offers to delete it.",
})

// BlockingOldPod finds the forced-rollback trap: the controller waits for a broken pod before it would replace it.
func BlockingOldPod(pass *diagnose.Pass) *diagnose.Finding {
	if pass.New == nil || !pass.Observed || !pass.Strategy.Ordered && !hasStoppedReplacing(pass) {
		return nil
	}
	for _, revision := range pass.Old {
		for _, pod := range revision.Pods {
			if fault := pass.FaultOf(pod); fault != nil && fault.Effect == diagnose.Blocks && !pass.HeldBack(pod) {
				return blockedBy(pass, pod, revision, fault)
			}
		}
	}
	return nil
}

// hasStoppedReplacing is for the Parallel policy, under which most versions replace a broken pod like any other.
func hasStoppedReplacing(pass *diagnose.Pass) bool {
	return pass.StableNames && pass.Strategy.Type == model.RollingUpdate &&
		pass.NewPods() == pass.New.Count(pass.Available) &&
		!slices.ContainsFunc(pass.AllPods, (*model.Pod).Terminating) &&
		pass.Age(pass.LastActivity()) > diagnose.IdleGrace+pass.MinReady
}

func blockedBy(
	pass *diagnose.Pass, pod *model.Pod, revision *model.Revision, fault *diagnose.Finding,
) *diagnose.Finding {
	// Deleting a pod of a revision that works would not be going back, but rolling it forward.
	isAbandoned := pass.New.Reused || len(pass.New.Pods) == 0 && revision.Count(model.Serving) == 0
	if fault.Properties().BlamesNode || !isAbandoned {
		x := fault.About(pod)
		x.Add("It is an old pod, but a %s goes no further until every pod is ready.", pass.Kind)
		return x
	}
	x := causeStatefulSetBlocked.Found(pass.Began(), pod.Name+" blocks it until deleted", fmt.Sprintf(
		"Pod %s is broken and still on %s. A %s waits for it to be ready, so it is never replaced until someone deletes it",
		pod.Name, revision.Label(), pass.Kind))
	x.Culprit.Ref, x.Evidence = pass.Beside(model.PodKind, pod.Name), fault.Evidence
	x.Add("%s.", fault.Summary)
	x.Suggest(pass.Kubectl("delete", "pod", pod.Name))
	return x.About(pod)
}
