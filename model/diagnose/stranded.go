package diagnose

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

func nodesOf(pods []*model.Pod) (nodes []string) {
	for _, pod := range pods {
		nodes = append(nodes, pod.Node)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// heldByDeadNodes finds a DaemonSet whose budget is used up by nodes that are down. With any to spare, it goes on.
func heldByDeadNodes(f *facts) *finding {
	budget, limit, holding := "maxUnavailable", f.Strategy.MaxUnavailable, f.Stranded
	if f.Strategy.MaxSurge > 0 {
		budget, limit, holding = "maxSurge", f.Strategy.MaxSurge, filter(f.Stranded, f.isNew)
	}
	nodes := nodesOf(holding)
	if len(nodes) == 0 || len(nodes) < int(limit) || f.Strategy.Type != model.RollingUpdate || f.oldPods() == 0 {
		return nil
	}
	since := f.Began()
	for _, pod := range holding {
		since = model.Latest(since, pod.ReadyChanged)
	}
	x := causeNodeDown.found(since, "node "+nodes[0]+" is silent", fmt.Sprintf(
		"Node %s has stopped reporting, which uses up %s %d, so no other pod is replaced",
		text.List(nodes, 3), budget, limit))
	x.Allow(nodeStoppedReporting)
	x.culprit.Ref = nodeRef(nodes[0])
	x.fix = "Bring the node back, delete it, or raise " + budget + "."
	x.suggest(model.Command{"describe", "node", nodes[0]})
	x.explain = func(a *account) { f.describeNode(a, nodes[0]) }
	return x
}

// uncountedNodes notes a DaemonSet's pods on nodes that are down, unless those are the cause.
func uncountedNodes(d *diagnosis) []string {
	if len(d.Stranded) == 0 || d.main() != nil && d.main().Properties().BlamesNode {
		return nil
	}
	return []string{fmt.Sprintf("Its controller does not count node %s, which is down or closed to it: %s not ready there.",
		text.List(nodesOf(d.Stranded), 3), text.Count(len(d.Stranded), "pod"))}
}
