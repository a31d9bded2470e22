package diagnose

import (
	"fmt"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// A name clash is rare and harmless. Several in a row mean that no ReplicaSet ever matches.
const churnCollisions = 3

func templateChurn(f *facts) *finding {
	if f.New != nil || f.Collisions < churnCollisions || len(f.Old) == 0 {
		return nil
	}
	rewritten := podspec.Diff(f.Template, f.Old[0].Template, podspec.Masked)
	if len(rewritten) == 0 {
		return nil
	}
	return &finding{
		id: "template-churn", brief: "its ReplicaSets get rewritten", external: true, grace: worthAsking, quiet: true,
		since: f.lasting("churn", f.Began().Add(-controllerGrace)),
		summary: fmt.Sprintf("Something, likely a mutating webhook or policy, rewrites each new ReplicaSet (%s), so none ever matches and the controller keeps making more: collisionCount is %d",
			strings.TrimSpace(podspec.Summarize(rewritten[:min(2, len(rewritten))])), f.Collisions),
		fix:      "Pause it, then make the mutation apply to pods only.",
		commands: []model.Command{{"get", "mutatingwebhookconfigurations"}},
	}
}
