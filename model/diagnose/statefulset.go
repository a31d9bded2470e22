package diagnose

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
)

var causeStatefulSetBlocked = declare(Cause{
	ID: "statefulset-blocked", Stage: Leaving, Effect: Blocks,
	Properties: Properties{NeedsPodDeleted: true},
	Meaning:    "A broken pod of an old revision blocks its own replacement. Undo offers to delete it.",
})

// blockingOldPod finds the forced-rollback trap: the controller waits for a broken pod before it would replace it.
func blockingOldPod(f *facts) *finding {
	if f.New == nil || !f.Observed || !f.Strategy.Ordered && !f.hasStoppedReplacing() {
		return nil
	}
	for _, revision := range f.Old {
		for _, pod := range revision.Pods {
			if fault := f.faultOf(pod); fault != nil && fault.effect == Blocks && !f.HeldBack(pod) {
				return f.blockedBy(pod, revision, fault)
			}
		}
	}
	return nil
}

// hasStoppedReplacing is for the Parallel policy, under which most versions replace a broken pod like any other.
func (f *facts) hasStoppedReplacing() bool {
	return f.StableNames && f.Strategy.Type == model.RollingUpdate && f.newPods() == f.New.Count(f.available) &&
		!slices.ContainsFunc(f.pods, (*model.Pod).Terminating) && f.age(f.lastActivity()) > idleGrace+f.MinReady
}

func (f *facts) blockedBy(pod *model.Pod, revision *model.Revision, fault *finding) *finding {
	// Deleting a pod of a revision that works would not be going back, but rolling it forward.
	isAbandoned := f.New.Reused || len(f.New.Pods) == 0 && revision.Count(model.Serving) == 0
	if fault.Properties().BlamesNode || !isAbandoned {
		x := fault.about(pod)
		x.add("It is an old pod, but a %s goes no further until every pod is ready.", f.Kind)
		return x
	}
	x := causeStatefulSetBlocked.found(f.Began(), pod.Name+" blocks it until deleted", fmt.Sprintf(
		"Pod %s is broken and still on %s. A %s waits for it to be ready, so it is never replaced until someone deletes it",
		pod.Name, revision.Label(), f.Kind))
	x.culprit.Ref, x.evidence = f.ref(model.PodKind, pod.Name), fault.evidence
	x.add("%s.", fault.summary)
	x.suggest(f.Kubectl("delete", "pod", pod.Name))
	return x.about(pod)
}
