package diagnose

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// mostExcused bounds the pods of a rollout for which anything is read. Any further ones are taken to be like them.
const mostExcused = 3

// excuses take a last look at a pod whose grace has run out: what it lacked may have come, its node may have died
// under it, or its log may show that it is still at work. Each look costs a request, so they end for a cause once one
// pod has it without an excuse.
type excuses struct {
	*facts
	// cutOff has a pod for each node that the rollout's own pods show to be down.
	cutOff    map[string]*model.Pod
	nodesRead []string
	logsRead  int
	// confirmed are the causes that some pod has without an excuse.
	confirmed []*Cause
}

func (e *excuses) applyTo(x *finding, pod *model.Pod) *finding {
	if x != nil && x.cause == causeConfigMissing {
		e.allowForLateConfig(x)
		return x
	}
	if x == nil || x.effect != Blocks || x.grace == 0 || x.cause == causeNodeDown || pod.Node == "" {
		return x
	}
	if down := e.diedUnder(pod, x); down != nil {
		return e.weighed(down)
	}
	if slices.Contains(e.confirmed, x.cause) {
		return x
	}
	if x.whileAtWork == nil || !e.isAtWork(x, pod) {
		e.confirmed = append(e.confirmed, x.cause)
	}
	return x
}

// diedUnder finds the node of a pod that was still starting. Its status then stays as it was, with no mark.
func (e *excuses) diedUnder(pod *model.Pod, x *finding) *finding {
	const silence = 30 * time.Second
	if e.newest(pod.UID, func(event *model.Event) bool { return e.age(event.Last) < silence }) != nil {
		return nil
	}
	if e.cutOff == nil {
		e.cutOff = map[string]*model.Pod{}
		for _, p := range filter(e.pods, (*model.Pod).CutOff) {
			e.cutOff[p.Node] = p
		}
	}
	if mate := e.cutOff[pod.Node]; mate != nil {
		return e.stoppedReporting(pod.Node, mate.ReadyChanged)
	}
	if !slices.Contains(e.nodesRead, pod.Node) {
		if len(e.nodesRead) == mostExcused || slices.Contains(e.confirmed, x.cause) {
			return nil
		}
		e.nodesRead = append(e.nodesRead, pod.Node)
	}
	nodes, known := lookup[*corev1.Node](e.facts, nodeRef(pod.Node))
	switch {
	case known && len(nodes) == 0:
		return e.stoppedReporting(pod.Node, x.since)
	case known && readyCondition(nodes[0]).Status == corev1.ConditionUnknown:
		return e.stoppedReporting(pod.Node, readyCondition(nodes[0]).LastTransitionTime.Time)
	}
	return nil
}

// isAtWork turns a fault into a wait if the program's log shows that it is getting on.
func (e *excuses) isAtWork(x *finding, pod *model.Pod) bool {
	if e.age(x.container.State.Running.StartedAt.Time) > longestCountedWork {
		return false
	}
	if e.logsRead < mostExcused {
		e.logsRead++
		answer, isAwaited := e.recentLog(pod, x.container)
		if !e.showsWork(answer, x.container) {
			isBeingRead := isAwaited && !e.wasFailing()
			if isBeingRead {
				x.effect = Waits
			}
			return isBeingRead
		}
	}
	x.Allow(x.whileAtWork)
	x.quiet, x.fix = false, ""
	x.brief = x.container.String() + " is still at work"
	x.add("Its log shows progress, so it is likely only slow.")
	return true
}
