package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

var causeRollingUpdateAbandoned = declare(Cause{
	ID: "rolling-update-abandoned", Stage: Controlling, Grace: kinds.ClientPause,
	Meaning: "A `kubectl rolling-update` has stopped half way.",
	Fix:     "Run the same kubectl rolling-update again to resume.",
})

func rollingUpdateAbandoned(f *facts) *finding {
	if f.Pair == nil || f.done() || !f.PodsSeen() {
		return nil
	}
	if waitsForAPod := f.New.Count(model.Serving) < f.newPods(); waitsForAPod {
		return nil
	}
	x := causeRollingUpdateAbandoned.found(f.lastActivity(), "its kubectl rolling-update has stopped",
		f.pairProgress()+", and nothing has moved for "+f.ago(f.lastActivity()))
	x.quiet = true
	x.add("Only the client drives it, so that was likely interrupted; nothing in the cluster will carry on.")
	if f.Pair.RollingBack {
		x.fix = "Undo again to finish going back."
	}
	return x
}

func (f *facts) pairProgress() string {
	direction := "kubectl rolling-update"
	if f.Pair.RollingBack {
		direction = "rollback of a rolling-update"
	}
	return fmt.Sprintf("The %s from %s to %s is at %s", direction, f.Old[0].Name, f.New.Name, f.Updated())
}
