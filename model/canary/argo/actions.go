package argo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
)

var driver = plan.Driver{
	Workload: "an Argo Rollout",
	Forbids:  forbids,
	Actions: map[model.Action]plan.Handler{
		model.Promote:      {Disabled: promoteDisabled, Plan: planPromote},
		model.PromoteFully: {Disabled: promoteFullyDisabled, Plan: planPromoteFully},
		model.Abort:        {Disabled: abortDisabled, Plan: planAbort},
		model.Retry:        {Disabled: retryDisabled, Plan: planRetry},
		model.Undo:         {Plan: planUndo},
	},
	Kubectl: pluginCommand, EvictPods: evictOlderPods,
	Matches: matches, WithoutAdditions: withoutAdditions, AsWritten: asWritten,
}

func forbids(action model.Action, v *model.Verdict) error {
	switch holder := v.Object.(*Rollout).Spec.WorkloadRef; {
	case action == model.Undo && holder.Name != "" && v.Holder == nil:
		return fmt.Errorf("the template of %s is in %s %s, and rolltop writes only to a Deployment that it can see: "+
			"change it there", v.Ref, holder.Kind, holder.Name)
	case action == model.Resume && !v.Paused && v.Canary.AwaitsPerson():
		return fmt.Errorf("%s waits at a step, and resume never skips one: promote it", v.Ref)
	}
	return nil
}

// lacksCanary says why a Rollout has no revision to promote, abort or retry, or returns nil.
func lacksCanary(v *model.Verdict, done string) error {
	switch {
	case !v.Canary.Unpromoted:
		return fmt.Errorf("%s has no canary revision, so none can be %s", v.Ref, done)
	case v.New == nil:
		return fmt.Errorf("%s has no pods of its latest template yet, so that cannot be %s", v.Ref, done)
	}
	return nil
}

func pluginCommand(r *model.Rollout, words ...string) model.Command {
	return r.Kubectl(slices.Concat([]string{"argo", "rollouts"}, words, []string{r.Name})...)
}

func rolloutIn(d *plan.Document) *Rollout { return new(plan.Decode[Rollout](d, "")) }

// matches compares the objects themselves, since the rollout's template has had defaults filled in.
func matches(d *plan.Document, r *model.Rollout) bool {
	live, shown := rolloutIn(d), r.Object.(*Rollout)
	return live.UID == shown.UID && live.Spec.Paused == shown.Spec.Paused &&
		live.Spec.WorkloadRef == shown.Spec.WorkloadRef &&
		podspec.SameTemplate(live.PodTemplate(), shown.PodTemplate()) &&
		live.Status.CurrentPodHash == shown.Status.CurrentPodHash && live.Status.StableRS == shown.Status.StableRS
}

// thenResume is for a write to the status, on which a paused Rollout does not act.
func thenResume(p *plan.Plan, v *model.Verdict) {
	if v.Paused {
		p.Steps = append(p.Steps, unpause(v.Rollout))
		p.ThenHandBack(v.Rollout)
		p.Warn("it is paused, so this resumes it too")
	}
}

// unpause follows another write of the plan, and so cannot ask for the workload to be as it was shown.
func unpause(shown *model.Rollout) plan.Step {
	return func(ctx context.Context, cluster plan.Cluster) error {
		live, err := cluster.Read(ctx, shown.Ref)
		if err != nil {
			return err
		}
		if live.Metadata.UID != shown.UID() {
			return plan.ErrOutdated
		}
		patch := plan.NewPatch(shown.Ref, live, func(d *plan.Document) bool { return !d.Paused() })
		patch.Set(plan.PausedPath, plan.Encode(false))
		return cluster.Patch(ctx, patch)
	}
}

// evictOlderPods has Argo Rollouts replace every pod that exists when it is taken.
func evictOlderPods(shown *model.Rollout) plan.Step {
	const path = "/spec/restartAt"
	return func(ctx context.Context, cluster plan.Cluster) error {
		live, err := plan.ReadShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		_, now := cluster.Signature(ctx)
		stamp := now.Add(time.Second).Format(time.RFC3339) // a pod of this very second would be spared
		patch := plan.NewWorkloadPatch(shown, live, func(d *plan.Document) bool { return plan.Decode[string](d, path) == stamp })
		patch.Set(path, plan.Encode(stamp))
		return cluster.Patch(ctx, patch)
	}
}
