package controllers

import (
	"fmt"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
)

var causeTemplateChurn = diagnose.Declare(diagnose.Cause{
	ID: "template-churn", Stage: diagnose.Controlling, Grace: diagnose.WorthAsking, External: true,
	Meaning: "Something rewrites each new ReplicaSet, so none matches the Deployment.",
	Fix:     "Pause it, then make the mutation apply to pods only.",
})

// A name clash is rare and harmless. Several in a row mean that no ReplicaSet ever matches.
const churnCollisions = 3

// isChurning asks for revisions that were made for the present template, since the count of clashes is never reset.
func isChurning(pass *diagnose.Pass) bool {
	if pass.New != nil || pass.Collisions < churnCollisions {
		return false
	}
	written := pass.TemplateWritten().Time
	return len(lists.Filter(pass.Old, func(old *model.Revision) bool { return !old.Created().Before(written) })) >= 2
}

// TemplateChurn finds a Deployment whose new ReplicaSets are rewritten as they are made, so that none ever matches it.
func TemplateChurn(pass *diagnose.Pass) *diagnose.Finding {
	if !isChurning(pass) {
		return nil
	}
	rewritten := podspec.Diff(pass.Template, pass.Old[0].Template, podspec.Masked)
	if len(rewritten) == 0 {
		return nil
	}
	since := pass.ObservedSince(model.Observation{Cause: causeTemplateChurn.ID},
		pass.Began().Add(-diagnose.ControllerGrace))
	x := causeTemplateChurn.Found(since, "its ReplicaSets get rewritten", fmt.Sprintf(
		"Something, likely a mutating webhook or policy, rewrites each new ReplicaSet (%s), so none ever matches and "+
			"the controller keeps making more: collisionCount is %d",
		strings.TrimSpace(podspec.Summarize(rewritten[:min(2, len(rewritten))])), pass.Collisions))
	x.Quiet = true
	x.Suggest(model.Command{"get", "mutatingwebhookconfigurations"})
	return x
}
