package podlogs

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// OldPodsInTheWay is for a new pod whose log says that it cannot have something which the old pods likely hold, or
// that it cannot run beside them. They stay until it is ready, so neither side moves.
func OldPodsInTheWay(pass *diagnose.Pass, x *diagnose.Finding) {
	old, serving := pass.OldTemplate(), pass.CountOld(model.Serving)
	if old == nil || serving == 0 || x.Container == nil || !pass.IsNew(x.Pods[0]) {
		return
	}
	const recreate = "Use the Recreate strategy, so that the old pods go first. Nothing serves until a new one is ready."
	claim := podspec.SharedClaim(pass.Namespace, &pass.Template.Spec, &old.Spec)
	switch messages.ReadContention(x.Log) {
	case messages.Lock:
		if claim != "" {
			x.Add("An old pod mounts claim %s too, and likely holds the lock.", claim)
			x.Fix = recreate
		}
	case messages.OnlyOneMayRun:
		x.Add("An old pod still runs, and is likely the one that it cannot run beside.")
		x.Fix = recreate
	case messages.PoolFull:
		x.Add("The old pods likely hold what it lacks, and stay until it is ready.")
		x.Fix = "Raise that limit, or set maxSurge to 0 and maxUnavailable to 1, so that an old pod goes first. " +
			"Meanwhile it would have " + text.Count(serving-1, "pod") + " serving."
	}
}
