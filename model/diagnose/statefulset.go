package diagnose

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// statefulSetBlocked finds the forced-rollback trap: the controller waits for a broken pod before it would replace it.
func statefulSetBlocked(f *facts, others []*finding) *finding {
	if !f.Strategy.Ordered || f.New == nil || !f.Observed || anyWith(others, blocks) {
		return nil
	}
	for _, revision := range f.Old {
		for _, pod := range revision.Pods {
			fault := f.byPod[pod.UID]
			if fault == nil || fault.effect != blocks || f.HeldBack(pod) {
				continue
			}
			// Deleting a pod of a revision that works would not be going back, but rolling it forward.
			abandoned := f.New.Reused || len(f.New.Pods) == 0 && revision.Count(model.Serving) == 0
			if fault.id == "node-down" || !abandoned {
				x := group(nil, fault, pod)[0]
				x.add("It is an old pod, but a StatefulSet goes no further until every pod is ready.")
				return x
			}
			return &finding{
				id: "statefulset-blocked", brief: pod.Name + " blocks it until deleted", effect: blocks, since: f.Began(), pods: []*model.Pod{pod},
				summary: fmt.Sprintf("Pod %s is broken and still on %s. A StatefulSet waits for it to be ready, so it is never replaced until someone deletes it", pod.Name, revision.Label()),
				more:    []string{fault.summary + "."}, evidence: fault.evidence, commands: []model.Command{f.Kubectl("delete", "pod", pod.Name)},
			}
		}
	}
	return nil
}

// nameSquatter finds a stranger that has the name of a StatefulSet's missing pod. No event tells of that.
func (f *facts) nameSquatter(x *finding) {
	for i := range min(f.Wanted, int32(len(f.pods))+1) {
		name := fmt.Sprint(f.Name, "-", f.Strategy.FirstOrdinal+i)
		if slices.ContainsFunc(f.pods, func(p *model.Pod) bool { return p.Name == name }) {
			continue
		}
		if found, _ := lookup[*corev1.Pod](f, f.ref(model.PodKind, name)); len(found) > 0 && model.ControllerOf(found[0]).UID != f.UID() {
			x.summary, x.more = fmt.Sprintf("It cannot create pod %s: a pod of that name already exists that does not belong to it", name), nil
			x.fix, x.commands = "Delete that pod, or give it back the StatefulSet's labels.", []model.Command{f.Kubectl("get", "pod", name, "--show-labels")}
		}
		return
	}
}
