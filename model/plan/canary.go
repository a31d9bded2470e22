package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
)

// These actions have no usual plan. Only a canary tool's Driver can take them.
var (
	promote = Action{
		Name: model.Promote, Command: "promote", Help: "Let an Argo Rollout go on from its present step",
		disabled: needsDriver(model.Promote, "promoted"),
	}
	promoteFully = Action{Name: model.PromoteFully, disabled: needsDriver(model.PromoteFully, "promoted")}
	abort        = Action{
		Name: model.Abort, Command: "abort", Help: "Give an Argo Rollout's traffic back to its stable revision",
		disabled: needsDriver(model.Abort, "aborted"),
	}
	retry = Action{
		Name: model.Retry, Command: "retry", Help: "Run an aborted Argo Rollout again, from its first step",
		disabled: needsDriver(model.Retry, "retried"),
	}
)

// needsDriver refuses an action, and names the workloads that can take it.
func needsDriver(name model.Action, done string) func(*model.Verdict) error {
	return func(v *model.Verdict) error {
		var able []string
		for _, driver := range drivers {
			if driver.Actions[name].Plan != nil {
				able = append(able, driver.Workload)
			}
		}
		slices.Sort(able)
		return fmt.Errorf("a %s cannot be %s: only %s can", v.Kind.Name(), done, strings.Join(able, " or "))
	}
}

// abortIsQuickest is false of a canary that is itself an undo, since to abort that would keep the bad revision, and
// of one whose controller does not act on its spec.
func abortIsQuickest(v *model.Verdict) bool {
	return Disabled(model.Abort, v) == nil && v.Undo.Done == "" && v.Undo.Target == v.Canary.Stable &&
		v.Canary.Stable != nil && v.Canary.Invalid.Message == ""
}

// RefusesPart says why an action is not taken on a target that is only a part of a rollout, or returns nil.
func RefusesPart(v *model.Verdict, target model.Ref) error {
	if v.Primary != nil && target.Names(v.Primary.Ref) && !target.Names(v.Ref) {
		return fmt.Errorf("%s is %s's copy: the next promotion overwrites a change to it, and %s would be "+
			"wrong about what is live.\nName %s instead, which acts on the workload that you deploy",
			v.Primary.Ref, v.Canary.Tool, v.Canary.Tool, v.Ref)
	}
	for _, part := range v.Parts {
		if part.Revision != nil && target.Names(part.Ref) {
			return fmt.Errorf("%s is only one revision of %s.\nName that instead", target, v.Ref)
		}
	}
	return nil
}
