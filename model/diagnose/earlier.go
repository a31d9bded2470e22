package diagnose

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// hasFound reports whether a rule that comes earlier in the table has found a cause with some declared property.
func (f *facts) hasFound(property func(Properties) bool) bool {
	return slices.ContainsFunc(f.found, func(x *finding) bool { return property(x.Properties()) })
}

// hasObstacle reports whether there is a reason why the rollout does not move: an earlier rule has found one, or a pod is
// still on its way in or out. It is for the rules that say "nothing is in the way, and nothing happens".
func (f *facts) hasObstacle() bool {
	isOnItsWay := func(p *model.Pod) bool {
		return !f.IsStranded(p) && (p.Terminating() || !f.available(p) && !p.Finished())
	}
	return f.hasFound(func(c Properties) bool { return !c.ControllersDecision }) || slices.ContainsFunc(f.pods, isOnItsWay)
}

// faultOf returns what the pod rules have found in a pod, new or old, or nil. It is for the rules that come after them.
func (f *facts) faultOf(pod *model.Pod) *finding { return f.faults[pod.UID] }
