package argo

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/canary"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

func abortDisabled(v *model.Verdict) error {
	if !v.Canary.Unpromoted {
		return fmt.Errorf("%s has no canary revision, so it is too late to abort: undo goes back", v.Ref)
	}
	if err := lacksCanary(v, "aborted"); err != nil {
		return err
	}
	if v.Canary.Aborted {
		return plan.AlreadyDone(fmt.Sprintf("%s has been aborted already", v.Ref))
	}
	return nil
}

func planAbort(_ plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	c := v.Canary
	write := statusPatch{
		// The controller takes an abort back for as long as a full promotion is asked for.
		shown: v.Rollout, values: map[string]json.RawMessage{abortPath: plan.Encode(true), promoteFullPath: nil},
		tookEffect: func(live *Status) bool { return live.Abort && !live.PromoteFull },
	}
	p := &plan.Plan{
		Title: "Abort", Summary: "abort",
		Effect: fmt.Sprintf("All traffic goes back to %s, and the pods of %s are removed.",
			c.StableLabel(), v.New.Label()),
		Kubectl: []model.Command{pluginCommand(v.Rollout, "abort")},
		Steps:   []plan.Step{write.take},
	}
	thenResume(p, v)
	if owner := v.Owner(); owner.Exists() {
		p.Reassure("only its status is written, so %s will not revert it", owner)
	}
	if c.Stable == nil {
		return p, nil
	}
	p.Target, p.RequiredBy, p.Choosable = c.Stable, c.Stable.Label(), true
	p.Changes = podspec.Diff(v.Template, c.Stable.Template, podspec.Masked)
	serving, failing := c.Stable.Count(model.Serving), v.FailingPods(c.Stable)
	if serving < v.Wanted { // it has to start pods
		p.Requires = podspec.Requirements(v.Namespace, &c.Stable.Template.Spec)
	}
	p.Object(advice.Assess(v, c.Stable, now)...)
	if failing > 0 && serving > 0 {
		p.Warn("%s has %s failing", c.Stable.Label(), text.Count(failing, "pod"))
	} else if serving > 0 {
		p.Reassure("%s has %d of %s serving now", c.Stable.Label(), serving, text.Count(v.Wanted, "pod"))
	}
	p.WarnOfChangedConfig(v, now)
	return p, nil
}

func retryDisabled(v *model.Verdict) error {
	if !v.Canary.Aborted {
		return fmt.Errorf("%s is not aborted, so there is nothing to retry", v.Ref)
	}
	return lacksCanary(v, "retried")
}

func planRetry(_ plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	c := v.Canary
	write := statusPatch{
		// The mark of a pause outlasts an abort, and the controller would take it to mean that the pause was promoted.
		shown: v.Rollout, values: map[string]json.RawMessage{abortPath: plan.Encode(false), controllerPausePath: nil},
		tookEffect: func(live *Status) bool { return !live.Abort },
	}
	p := &plan.Plan{
		Title: "Retry", Summary: "retry", Changes: canary.Changes(v),
		Effect:  text.Join(": ", text.Capital(v.New.Label())+" is tried again from the start", c.Outline()) + ".",
		Kubectl: []model.Command{pluginCommand(v.Rollout, "retry", "rollout")},
		Steps:   []plan.Step{write.take},
	}
	thenResume(p, v)
	if !c.RetrySwitchesUntil.IsZero() {
		p.Block("while its pods are still there, %s would switch all live traffic to them at once, with no pause and "+
			"no analysis. Retry when they have gone, in about %s", c.Tool, text.Span(max(c.RetrySwitchesUntil.Sub(now), time.Second)))
	}
	if len(c.FailedChecks) > 0 {
		p.Warn("it is the same revision, and last time %s", c.FailedChecks[0])
	} else if v.SeenFailing(v.New) {
		p.Warn("it is the same revision, and last time its pods failed")
	}
	return p, nil
}
