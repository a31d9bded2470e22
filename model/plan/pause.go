package plan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
)

var pause = Action{
	Name: model.Pause, Command: "pause", Help: "Stop a Deployment or an Argo Rollout from replacing more pods",
	disabled: func(v *model.Verdict) error {
		if v.Paused {
			return fmt.Errorf("%s is already paused", v.Ref)
		}
		return unpausable(v)
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		p := &Plan{
			Title: "Pause", Summary: "pause",
			Effect:  "No more pods are replaced until it is resumed. Those that exist keep running.",
			Kubectl: []model.Command{rolloutCommand(v, "pause", pausedWorkload(v))},
			Steps:   []Step{setPaused(pausedWorkload(v), true)},
		}
		p.ThenHandBack(pausedWorkload(v))
		p.warnOfLastingPause(v)
		return p, nil
	},
}

var resume = Action{
	Name: model.Resume, Command: "resume", Help: "Let a paused Deployment or Argo Rollout go on",
	disabled: func(v *model.Verdict) error {
		if v.Pausable && !v.Paused {
			return fmt.Errorf("%s is not paused", v.Ref)
		}
		return unpausable(v)
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		p := &Plan{
			Title: "Resume", Summary: "resume", Effect: "The rollout goes on.", Changes: v.Changes,
			Kubectl: []model.Command{v.ResumeCommand()},
			Steps:   []Step{setPaused(pausedWorkload(v), false)},
		}
		if v.Canary.HasSteps() && v.Canary.AtStep() {
			p.Effect = "It goes on with " + v.Canary.Position() + ". No step is skipped."
		}
		if v.State == model.Complete {
			p.Effect, p.Changes = "Nothing is waiting; later changes will roll out again.", nil
		}
		return p, nil
	},
}

func unpausable(v *model.Verdict) error {
	switch {
	case v.StableNames:
		return errors.New("a StatefulSet cannot be paused: only Deployments can. A partition holds one back")
	case !v.Pausable:
		return fmt.Errorf("a %s cannot be paused: only Deployments can", v.Deployed().Kind)
	}
	return nil
}

func setPaused(shown *model.Rollout, paused bool) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := ReadShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		patch := NewWorkloadPatch(shown, live, func(d *Document) bool { return d.Paused() == paused })
		patch.Set(PausedPath, Encode(paused))
		return cluster.Patch(ctx, patch)
	}
}

// pausedWorkload is the one whose spec.paused holds a rollout.
func pausedWorkload(v *model.Verdict) *model.Rollout {
	if v.PromotesByCopy {
		return v.Holder
	}
	return v.Rollout
}
