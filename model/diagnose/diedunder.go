package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// nodeDiedUnderPod excuses a pod whose node went down while it was starting. Its status then stays as it was, with no
// mark, so it takes another pod on that node or the Node itself to tell.
func nodeDiedUnderPod(f *facts) Excuse {
	const silence = 30 * time.Second
	cutOff := map[string]*model.Pod{}
	for _, pod := range filter(f.pods, (*model.Pod).CutOff) {
		cutOff[pod.Node] = pod
	}
	var nodesRead []string
	return func(pod *model.Pod, fault finding, isConfirmed bool) *finding {
		if isBeyondDoubt := fault.Grace() == 0; isBeyondDoubt {
			return nil
		}
		if f.newest(pod.UID, func(e *model.Event) bool { return f.age(e.Last) < silence }) != nil {
			return nil
		}
		if mate := cutOff[pod.Node]; mate != nil {
			return f.stoppedReporting(pod.Node, mate.ReadyChanged)
		}
		if !slices.Contains(nodesRead, pod.Node) {
			if len(nodesRead) == MostExcused || isConfirmed {
				return nil
			}
			nodesRead = append(nodesRead, pod.Node)
		}
		return f.goneOrSilent(pod.Node, fault.since)
	}
}

// goneOrSilent reads a Node. It returns nil if that still reports, or is unseen.
func (f *facts) goneOrSilent(name string, since time.Time) *finding {
	switch found, known := lookup[*corev1.Node](f, nodeRef(name)); {
	case known && len(found) == 0:
		return f.stoppedReporting(name, since)
	case known && readyCondition(found[0]).Status == corev1.ConditionUnknown:
		return f.stoppedReporting(name, readyCondition(found[0]).LastTransitionTime.Time)
	}
	return nil
}
