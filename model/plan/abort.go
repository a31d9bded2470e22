package plan

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var abort = Action{
	Name: model.Abort, Command: "abort", Help: "Give an Argo Rollout's traffic back to its stable revision",
	disabled: func(v *model.Verdict) error {
		if v.Promotable && !v.Canary.OnTrial {
			return fmt.Errorf("%s has no revision on trial, so it is too late to abort: undo goes back", v.Ref)
		}
		switch err := notOnTrial(v, "aborted"); {
		case err != nil:
			return err
		case v.Canary.Aborted:
			return alreadyDone(fmt.Sprintf("%s has been aborted already", v.Ref))
		}
		return nil
	},
	plan: planAbort,
}

var retry = Action{
	Name: model.Retry, Command: "retry", Help: "Run an aborted Argo Rollout again, from its first step",
	disabled: func(v *model.Verdict) error {
		if v.Promotable && !v.Canary.Aborted {
			return fmt.Errorf("%s is not aborted, so there is nothing to retry", v.Ref)
		}
		return notOnTrial(v, "retried")
	},
	plan: planRetry,
}

// abortIsQuickest is false of a trial that is itself an undo, since to abort that would keep the bad revision, and
// of one whose controller does not act on its spec.
func abortIsQuickest(v *model.Verdict) bool {
	return Disabled(model.Abort, v) == nil && v.Undo.Done == "" && v.Undo.Target == v.Canary.Stable &&
		v.Canary.Stable != nil && v.Canary.Invalid.Message == ""
}

func planAbort(_ Request, v *model.Verdict, now time.Time) (*Plan, error) {
	c := v.Canary
	write := steering{
		// The controller takes an abort back for as long as a full promotion is asked for.
		shown: v.Rollout, values: map[string]json.RawMessage{abortPath: encode(true), promoteFullPath: nil},
		tookEffect: func(live *argo.Status) bool { return live.Abort && !live.PromoteFull },
	}
	p := &Plan{
		Title: "Abort", Summary: "abort",
		Effect: fmt.Sprintf("All traffic goes back to %s, and the pods of %s are removed.",
			c.StableLabel(), v.New.Label()),
		Kubectl: argoCommand(v, "abort"),
		Steps:   []Step{write.take},
	}
	p.thenResume(v)
	if owner := v.Owner(); owner.Exists() {
		p.reassure("only its status is written, so %s will not revert it", owner)
	}
	if c.Stable == nil {
		return p, nil
	}
	p.Target, p.needer, p.Choosable = c.Stable, c.Stable.Label(), true
	p.Changes = podspec.Diff(v.Template, c.Stable.Template, podspec.Masked)
	serving, failing := c.Stable.Count(model.Serving), v.FailingPods(c.Stable)
	if serving < v.Wanted { // it has to start pods
		p.Requires = podspec.Requirements(v.Namespace, &c.Stable.Template.Spec)
	}
	p.object(advice.Assess(v, c.Stable, now)...)
	if failing > 0 && serving > 0 {
		p.warn("%s has %s failing", c.Stable.Label(), text.Count(failing, "pod"))
	} else if serving > 0 {
		p.reassure("%s has %d of %s serving now", c.Stable.Label(), serving, text.Count(v.Wanted, "pod"))
	}
	p.warnOfChangedConfig(v, now)
	return p, nil
}

func planRetry(_ Request, v *model.Verdict, now time.Time) (*Plan, error) {
	c := v.Canary
	write := steering{
		// The mark of a pause outlasts an abort, and the controller would take it to mean that the pause was promoted.
		shown: v.Rollout, values: map[string]json.RawMessage{abortPath: encode(false), controllerPausePath: nil},
		tookEffect: func(live *argo.Status) bool { return !live.Abort },
	}
	p := &Plan{
		Title: "Retry", Summary: "retry", Changes: changesOnTrial(v),
		Effect:  text.Join(": ", text.Capital(v.New.Label())+" is tried again from the start", c.Outline()) + ".",
		Kubectl: argoCommand(v, "retry", "rollout"),
		Steps:   []Step{write.take},
	}
	p.thenResume(v)
	if !c.RetrySwitchesUntil.IsZero() {
		p.doom("while its pods are still there, %s would switch all live traffic to them at once, with no pause and "+
			"no analysis. Retry when they have gone, in about %s", c.Tool, text.Span(max(c.RetrySwitchesUntil.Sub(now), time.Second)))
	}
	if len(c.FailedChecks) > 0 {
		p.warn("it is the same revision, and last time %s", c.FailedChecks[0])
	} else if v.SeenFailing(v.New) {
		p.warn("it is the same revision, and last time its pods failed")
	}
	return p, nil
}
