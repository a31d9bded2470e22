package diagnose

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

func rollingUpdateAbandoned(f *facts) *finding {
	if f.Pair == nil || f.done() || !f.PodsSeen() || f.New.Count(model.Serving) < f.New.Count((*model.Pod).Active) {
		return nil
	}
	x := &finding{
		id: "rolling-update-abandoned", brief: "its kubectl rolling-update has stopped", since: f.lastActivity(), grace: kinds.ClientPause, quiet: true,
		summary: f.pairProgress() + ", and nothing has moved for " + text.Age(f.age(f.lastActivity())),
		fix:     "Run the same kubectl rolling-update again to resume.",
	}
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
