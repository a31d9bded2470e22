package nodes

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
)

func nodesOf(pods []*model.Pod) (nodes []string) {
	for _, pod := range pods {
		nodes = append(nodes, pod.Node)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// UseUpBudget finds a DaemonSet whose budget is used up by nodes that are down. With any to spare, it goes on.
func UseUpBudget(pass *diagnose.Pass) *diagnose.Finding {
	budget, limit, holding := "maxUnavailable", pass.Strategy.MaxUnavailable, pass.Uncounted
	if pass.Strategy.MaxSurge > 0 {
		budget, limit, holding = "maxSurge", pass.Strategy.MaxSurge, lists.Filter(pass.Uncounted, pass.IsNew)
	}
	nodes := nodesOf(holding)
	if len(nodes) == 0 || len(nodes) < int(limit) || pass.Strategy.Type != model.RollingUpdate || pass.OldPods() == 0 {
		return nil
	}
	since := pass.Began()
	for _, pod := range holding {
		since = model.Latest(since, pod.ReadyChanged)
	}
	x := CauseDown.Found(since, "node "+nodes[0]+" is silent", fmt.Sprintf(
		"Node %s has stopped reporting, which uses up %s %d, so no other pod is replaced",
		text.List(nodes, 3), budget, limit))
	x.Allow(nodeStoppedReporting)
	x.Culprit.Ref = Ref(nodes[0])
	x.Fix = "Bring the node back, delete it, or raise " + budget + "."
	x.Suggest(model.Command{"describe", "node", nodes[0]})
	x.Explain = func(out *diagnose.Text) { Describe(pass, out, nodes[0]) }
	return x
}

// NoteUncounted notes a DaemonSet's pods on nodes that are down, unless those are the cause.
func NoteUncounted(d *diagnose.Diagnosis) []string {
	if len(d.Uncounted) == 0 || d.Main() != nil && d.Main().Properties().BlamesNode {
		return nil
	}
	return []string{fmt.Sprintf(
		"Its controller does not count node %s, which is down or closed to it: %s not ready there.",
		text.List(nodesOf(d.Uncounted), 3), text.Count(len(d.Uncounted), "pod"))}
}
