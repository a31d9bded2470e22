package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
)

// OnlyNodeIsDown finds the dead node behind a pod that cannot be placed, since its selector allows no other.
func OnlyNodeIsDown(pass *diagnose.Pass, symptom *diagnose.Finding) *diagnose.Finding {
	if !symptom.MeetsDeadNode || len(symptom.Pods) == 0 {
		return nil
	}
	selected := selectedNodes(nodes.All(pass), symptom.Pods[0].Full)
	reports := func(node *corev1.Node) bool { return nodes.ReadyCondition(node).Status != corev1.ConditionUnknown }
	if len(selected) == 0 || slices.ContainsFunc(selected, reports) {
		return nil
	}
	return nodes.Awaited(pass, selected[0], symptom.Pods)
}
