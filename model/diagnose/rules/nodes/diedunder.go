package nodes

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
)

// DiedUnderPod blames the node if that went down while the pod was starting. Its status then stays as it was, with no
// mark, so it takes another pod on that node or the Node itself to tell.
func DiedUnderPod(pass *diagnose.Pass) diagnose.Recheck {
	const silence = 30 * time.Second
	cutOff := map[string]*model.Pod{}
	for _, pod := range lists.Filter(pass.AllPods, (*model.Pod).CutOff) {
		cutOff[pod.Node] = pod
	}
	var nodesRead []string
	return func(pod *model.Pod, fault diagnose.Finding, isConfirmed bool) *diagnose.Finding {
		if isBeyondDoubt := fault.Grace() == 0; isBeyondDoubt {
			return nil
		}
		if pass.NewestEvent(pod.UID, func(e *model.Event) bool { return pass.Age(e.Last) < silence }) != nil {
			return nil
		}
		if mate := cutOff[pod.Node]; mate != nil {
			return stoppedReporting(pass, pod.Node, mate.ReadyChanged)
		}
		if !slices.Contains(nodesRead, pod.Node) {
			if len(nodesRead) == diagnose.MostRechecked || isConfirmed {
				return nil
			}
			nodesRead = append(nodesRead, pod.Node)
		}
		return goneOrSilent(pass, pod.Node, fault.Since)
	}
}

// goneOrSilent reads a Node. It returns nil if that still reports, or is unseen.
func goneOrSilent(pass *diagnose.Pass, name string, since time.Time) *diagnose.Finding {
	switch found, known := diagnose.Lookup[*corev1.Node](pass, Ref(name)); {
	case known && len(found) == 0:
		return stoppedReporting(pass, name, since)
	case known && ReadyCondition(found[0]).Status == corev1.ConditionUnknown:
		return stoppedReporting(pass, name, ReadyCondition(found[0]).LastTransitionTime.Time)
	}
	return nil
}
