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
		case v.Strategy.Type == "" || v.EditedInPlace:
			return fmt.Errorf("a %s cannot be restarted: "+
				"it does not replace its pods when its template changes", v.Kind)
		case v.Paused && !restartsByEviction(v):
			return fmt.Errorf("%s is paused, so a restart would do nothing: resume it first", v.Ref)
		}
		return nil
	},
	plan: planRestart,
}

func restartsByEviction(v *model.Verdict) bool { return drivers[v.Kind].EvictPods != nil }

func restartStamp(v *model.Verdict, now time.Time) string {
	stamp := now.UTC().Format(time.RFC3339)
	if v.Template.Annotations[podspec.RestartAnnotation] == stamp { // the same value would change nothing
		return now.Add(time.Second).UTC().Format(time.RFC3339)
	}
	return stamp
}

func planRestart(_ Request, v *model.Verdict, now time.Time) (*Plan, error) {
	p := &Plan{
		Title: "Restart", Summary: "restart",
		Effect:  fmt.Sprintf("A new revision with the same spec replaces its %s.", text.Count(v.Wanted, "pod")),
		Kubectl: []model.Command{rolloutCommand(v, "restart", v.Rollout)},
		Steps:   []Step{StampRestart(v, now)},
	}
	if restartsByEviction(v) {
		p.Effect = fmt.Sprintf("Its pods are evicted and made again, %d at a time, with no new revision and no spare pod.",
			max(1, v.Strategy.MaxUnavailable))
		p.Steps = []Step{drivers[v.Kind].EvictPods(v.Rollout)}
	}
	p.ThenHandBack(v.Rollout)
	p.warnOfOutage(v)
	for _, change := range v.ChangedConfig {
		p.Warn("%s The new pods will read it.", change.Sentence(now))
	}
	if v.State == model.Stuck && !restartsByEviction(v) && v.CountOld(model.Serving) > 0 {
		p.Warn("it is stuck, and a restart rolls out the same template again")
	}
	return p, nil
}

// StampRestart restarts as kubectl does, by an annotation in the template of the workload that is deployed to.
func StampRestart(v *model.Verdict, now time.Time) Step {
	shown, stamp := v.Deployed(), restartStamp(v, now)
	return func(ctx context.Context, cluster Cluster) error {
		live, err := ReadShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		return cluster.Patch(ctx, restartPatch(shown, live, stamp))
	}
}

func restartPatch(shown *model.Rollout, live *Document, stamp string) *Patch {
	const metadata = TemplatePath + "/metadata"
	patch := NewWorkloadPatch(shown, live, func(d *Document) bool {
		return Decode[string](d, annotationPath(metadata, podspec.RestartAnnotation)) == stamp
	})
	patch.Annotate(metadata, podspec.RestartAnnotation, stamp)
	return patch
}

func (p *Plan) warnOfOutage(v *model.Verdict) {
	switch s := v.Strategy; {
	case s.Type == model.OnDelete:
		p.Warn("the strategy is OnDelete: no pod changes until you delete it")
	case s.Partition > 0:
		p.Warn("partition %d: pods below it do not change", s.Partition)
	case v.Available == 0:
	case s.Type == model.Recreate:
		p.Warn("outage: Recreate stops every pod before it starts a new one")
	case s.MaxUnavailable >= v.Wanted, restartsByEviction(v) && v.Available == 1:
		p.Warn("outage: there is no spare pod, so nothing serves until a new one is ready")
	}
}
