package diagnose

import (
	"fmt"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

var causeTemplateChurn = declare(Cause{
	ID: "template-churn", Stage: Controlling, Grace: worthAsking, External: true,
	Meaning: "Something rewrites each new ReplicaSet, so none matches the Deployment.",
	Fix:     "Pause it, then make the mutation apply to pods only.",
})

// A name clash is rare and harmless. Several in a row mean that no ReplicaSet ever matches.
const churnCollisions = 3

// isChurning asks for revisions that were made for the present template, since the count of clashes is never reset.
func (f *facts) isChurning() bool {
	if f.New != nil || f.Collisions < churnCollisions {
		return false
	}
	written := f.Author().Time
	return len(filter(f.Old, func(old *model.Revision) bool { return !old.Created().Before(written) })) >= 2
}

func templateChurn(f *facts) *finding {
	if !f.isChurning() {
		return nil
	}
	rewritten := podspec.Diff(f.Template, f.Old[0].Template, podspec.Masked)
	if len(rewritten) == 0 {
		return nil
	}
	since := f.observedSince(model.Observation{Cause: causeTemplateChurn.ID}, f.Began().Add(-controllerGrace))
	x := causeTemplateChurn.found(since, "its ReplicaSets get rewritten", fmt.Sprintf(
		"Something, likely a mutating webhook or policy, rewrites each new ReplicaSet (%s), so none ever matches and "+
			"the controller keeps making more: collisionCount is %d",
		strings.TrimSpace(podspec.Summarize(rewritten[:min(2, len(rewritten))])), f.Collisions))
	x.quiet = true
	x.suggest(model.Command{"get", "mutatingwebhookconfigurations"})
	return x
}
