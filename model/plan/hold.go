package plan

import (
	"context"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers/flux"
)

var liftHold = Action{
	Name: model.LiftHold, Command: "lift-hold", Help: "Let Flux deploy a workload again, after undo --hold",
	disabled: func(v *model.Verdict) error {
		if !flux.IsHeld(v.Rollout) {
			return fmt.Errorf("no Flux Kustomization is held off %s", v.Ref)
		}
		return nil
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		p := &Plan{
			Title: "Lift the hold on", Summary: "lift the hold",
			Effect:  fmt.Sprintf("%s deploys what Git holds again, at its next reconcile.", v.Owner()),
			Changes: []model.Difference{annotationChange(flux.HoldKey, flux.HoldValue, "")},
			Steps:   []Step{removeHold(v.Deployed())},
		}
		if v.StandingUndo() != nil {
			p.Warn("if Git still holds the release that was undone, that comes back")
		}
		return p, nil
	},
}

func canHold(v *model.Verdict) bool {
	return v.Owner().Tool == model.FluxKustomization && !flux.IsHeld(v.Rollout) && v.Pair == nil
}

// holdPaths are the two places where Flux looks for the hold.
var holdPaths = []string{
	annotationPath("/metadata", flux.HoldKey), "/metadata/labels/" + escapePointer.Replace(flux.HoldKey),
}

func holdsIn(d *Document) (paths []string) {
	for _, path := range holdPaths {
		if Decode[string](d, path) == flux.HoldValue {
			paths = append(paths, path)
		}
	}
	return paths
}

func removeHold(shown *model.Rollout) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := ReadShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		holds := holdsIn(live)
		if len(holds) == 0 {
			return ErrAlreadyDone
		}
		patch := NewPatch(shown.Ref, live, func(d *Document) bool { return len(holdsIn(d)) == 0 }, holds...)
		for _, path := range holds {
			patch.Remove(path)
		}
		return cluster.Patch(ctx, patch)
	}
}
