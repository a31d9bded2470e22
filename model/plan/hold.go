package plan

import (
	"context"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
)

var liftHold = Action{
	Name: model.LiftHold, Command: "lift-hold", Help: "Let Flux deploy a workload again, after undo --hold",
	disabled: func(v *model.Verdict) error {
		if !v.FluxHeld() {
			return fmt.Errorf("no Flux Kustomization is held off %s", v.Ref)
		}
		return nil
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		p := &Plan{
			Title: "Lift the hold on", Summary: "lift the hold",
			Effect:  fmt.Sprintf("%s deploys what Git holds again, at its next reconcile.", v.Owner()),
			Changes: []model.Difference{annotationChange(model.FluxHoldKey, model.FluxHoldValue, "")},
			Steps:   []Step{removeHold(v.Deployed())},
		}
		if v.StandingUndo() != nil {
			p.warn("if Git still holds the release that was undone, that comes back")
		}
		return p, nil
	},
}

func canHold(v *model.Verdict) bool {
	return v.Owner().Tool == model.FluxKustomization && !v.FluxHeld() && v.Pair == nil
}

// holdPaths are the two places where Flux looks for the hold.
var holdPaths = []string{
	annotationPath("/metadata", model.FluxHoldKey), "/metadata/labels/" + escapePointer.Replace(model.FluxHoldKey),
}

func holdsIn(d *Document) (paths []string) {
	for _, path := range holdPaths {
		if decode[string](d, path) == model.FluxHoldValue {
			paths = append(paths, path)
		}
	}
	return paths
}

func removeHold(shown *model.Rollout) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := readShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		holds := holdsIn(live)
		if len(holds) == 0 {
			return ErrAlreadyDone
		}
		patch := newPatch(shown.Ref, live, func(d *Document) bool { return len(holdsIn(d)) == 0 }, holds...)
		for _, path := range holds {
			patch.remove(path)
		}
		return cluster.Patch(ctx, patch)
	}
}
