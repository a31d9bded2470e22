package plan

import (
	"context"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

var restart = Action{
	Name: model.Restart, Command: "restart", Help: "Replace every pod, by the workload's strategy",
	disabled: func(v *model.Verdict) error {
		switch {
		case v.Strategy.Type == "" || v.Pair != nil:
			return fmt.Errorf("a %s cannot be restarted: "+
				"it does not replace its pods when its template changes", v.Kind)
		case v.Paused && !v.Promotable:
			return fmt.Errorf("%s is paused, so a restart would do nothing: resume it first", v.Ref)
		}
		return nil
	},
	plan: planRestart,
}

func restartStamp(v *model.Verdict, now time.Time) string {
	stamp := now.UTC().Format(time.RFC3339)
	if v.Template.Annotations[podspec.RestartAnnotation] == stamp { // the same value would change nothing
		return now.Add(time.Second).UTC().Format(time.RFC3339)
	}
	return stamp
}

func planRestart(_ Request, v *model.Verdict, now time.Time) (*Plan, error) {
	if v.PromotesByCopy {
		return planFlaggerRestart(v, now), nil
	}
	p := &Plan{
		Title: "Restart", Summary: "restart",
		Effect:  fmt.Sprintf("A new revision with the same spec replaces its %s.", text.Count(v.Wanted, "pod")),
		Kubectl: []model.Command{v.Kubectl("rollout", "restart", v.String())},
		Steps:   []Step{restartStep(v, now)},
	}
	if v.Promotable {
		p.Effect = fmt.Sprintf("Its pods are evicted and made again, %d at a time, with no new revision and no spare pod.",
			max(1, v.Strategy.MaxUnavailable))
		p.Kubectl = argoCommand(v, "restart")
	}
	p.thenHandBack(v.Rollout)
	p.warnOfOutage(v)
	for _, change := range v.ChangedConfig {
		p.warn("%s The new pods will read it.", change.Sentence(now))
	}
	if v.State == model.Stuck && !v.Promotable && v.CountOld(model.Serving) > 0 {
		p.warn("it is stuck, and a restart rolls out the same template again")
	}
	return p, nil
}

func restartStep(v *model.Verdict, now time.Time) Step {
	if v.Promotable {
		return evictOlderPods(v.Rollout)
	}
	return stampRestart(v.Rollout, restartStamp(v, now))
}

// evictOlderPods has Argo Rollouts replace every pod that exists when it is taken.
func evictOlderPods(shown *model.Rollout) Step {
	const path = "/spec/restartAt"
	return func(ctx context.Context, cluster Cluster) error {
		live, err := readShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		_, now := cluster.Signature(ctx)
		stamp := now.Add(time.Second).Format(time.RFC3339) // a pod of this very second would be spared
		patch := newWorkloadPatch(shown, live, func(d *Document) bool { return decode[string](d, path) == stamp })
		patch.set(path, encode(stamp))
		return cluster.Patch(ctx, patch)
	}
}

func stampRestart(shown *model.Rollout, stamp string) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := readShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		return cluster.Patch(ctx, restartPatch(shown, live, stamp))
	}
}

func restartPatch(shown *model.Rollout, live *Document, stamp string) *Patch {
	const metadata = templatePath + "/metadata"
	patch := newWorkloadPatch(shown, live, func(d *Document) bool {
		return decode[string](d, annotationPath(metadata, podspec.RestartAnnotation)) == stamp
	})
	patch.annotate(metadata, podspec.RestartAnnotation, stamp)
	return patch
}

func (p *Plan) warnOfOutage(v *model.Verdict) {
	switch s := v.Strategy; {
	case s.Type == model.OnDelete:
		p.warn("the strategy is OnDelete: no pod changes until you delete it")
	case s.Partition > 0:
		p.warn("partition %d: pods below it do not change", s.Partition)
	case v.Available == 0:
	case s.Type == model.Recreate:
		p.warn("outage: Recreate stops every pod before it starts a new one")
	case s.MaxUnavailable >= v.Wanted, v.Promotable && v.Available == 1:
		p.warn("outage: there is no spare pod, so nothing serves until a new one is ready")
	}
}
