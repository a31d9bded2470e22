package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// HasFound reports whether a rule that comes earlier in the table has found a cause with some declared property.
func (pass *Pass) HasFound(property func(Properties) bool) bool {
	return slices.ContainsFunc(pass.earlier, func(x *Finding) bool { return property(x.Properties()) })
}

// HasObstacle reports whether there is a reason why the rollout does not move: an earlier rule has found one, or a pod
// is still on its way in or out. It is for the rules that say "nothing is in the way, and nothing happens".
func (pass *Pass) HasObstacle() bool {
	isOnItsWay := func(p *model.Pod) bool {
		return !pass.IsUncounted(p) && (p.Terminating() || !pass.Available(p) && !p.Finished())
	}
	return pass.HasFound(func(c Properties) bool { return !c.ControllersDecision }) ||
		slices.ContainsFunc(pass.AllPods, isOnItsWay)
}

// FaultOf returns what the pod rules have found in a pod, new or old, or nil. It is for the rules that come after them.
func (pass *Pass) FaultOf(pod *model.Pod) *Finding { return pass.faults[pod.UID] }
