package plan

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/deployers/flux"
)

var liftHold = Action{
	Name: model.LiftHold, Command: "lift-hold", Help: "Let Argo CD or Flux deploy again, after an undo has held it",
	disabled: func(v *model.Verdict) error {
		switch {
		case flux.IsHeld(v.Rollout) || len(v.Delivery.Held) > 0:
			return nil
		case v.Delivery.Phase == model.Suspended:
			return fmt.Errorf("it was not rolltop that suspended %s, so resume it there", v.Owner())
		}
		return fmt.Errorf("nothing is held off %s", v.Ref)
	},
	plan: func(_ Request, v *model.Verdict, _ time.Time) (*Plan, error) {
		p := &Plan{
			Title: "Lift the hold on", Summary: "lift the hold", Effect: fmt.Sprintf("%s deploys what Git holds again.", v.Owner()),
		}
		if flux.IsHeld(v.Rollout) {
			p.Changes = []model.Difference{annotationChange(flux.HoldKey, flux.HoldValue, "")}
			p.Steps = []Step{removeMark(v.Deployed(), flux.KustomizationOf(v.Owner()))}
			p.Also = append(p.Also, asksToReconcile)
		}
		for _, s := range v.Delivery.Held {
			p.Also = append(p.Also, fmt.Sprintf("puts %s in %s back as it was", s.Ref, s.Namespace))
			p.Steps, p.lifts = append(p.Steps, retried(restore(s, v.Owner().Name))), v.Owner()
			if s.LeftToParent != "" {
				p.Steps, p.Also = append(p.Steps, handToParent(s)), append(p.Also, asksToReconcile)
			}
		}
		if objection, ok := advice.UndoneComesBack(v); ok {
			p.Object(objection)
		}
		return p, nil
	},
}

// markPaths are the two places where Flux looks for the hold on a workload.
var markPaths = []string{
	annotationPath("/metadata", flux.HoldKey), "/metadata/labels/" + escapePointer.Replace(flux.HoldKey),
}

func marksIn(d *Document) (paths []string) {
	for _, path := range markPaths {
		if Decode[string](d, path) == flux.HoldValue {
			paths = append(paths, path)
		}
	}
	return paths
}

func removeMark(shown *model.Rollout, kustomization model.Ref) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := ReadShown(ctx, cluster, shown)
		if err != nil {
			return err
		}
		marks := marksIn(live)
		if len(marks) == 0 {
			return ErrAlreadyDone
		}
		patch := NewPatch(shown.Ref, live, func(d *Document) bool { return len(marksIn(d)) == 0 }, marks...)
		for _, path := range marks {
			patch.Remove(path)
		}
		_, now := cluster.Signature(ctx)
		if notes := model.WithHoldLifted(&live.Metadata, now); notes != "" {
			patch.changeAnnotation(model.UndosAnnotation, notes)
		}
		if err := cluster.Patch(ctx, patch); err != nil {
			return err
		}
		askToReconcile(ctx, cluster, kustomization)
		return nil
	}
}

const asksToReconcile = "asks the Kustomization to reconcile now. If you may not patch that, it does so at its next interval"

// askToReconcile reports whether it could. The fix has been passed over once, and Flux does not come back for it.
func askToReconcile(ctx context.Context, cluster Cluster, kustomization model.Ref) bool {
	live, err := cluster.Read(ctx, kustomization)
	if err != nil {
		return false
	}
	_, now := cluster.Signature(ctx)
	// The fraction makes it a new value even for the second workload that is let go in one second.
	token := now.Add(time.Duration(rand.IntN(int(time.Second)))).Format(time.RFC3339Nano) //nolint:gosec // it guards nothing
	patch := NewPatch(kustomization, live, func(d *Document) bool { return d.Metadata.Annotations[flux.ReconcileKey] == token })
	patch.Bookkeeping = true
	patch.Annotate("/metadata", flux.ReconcileKey, token)
	return cluster.Patch(ctx, patch) == nil
}

// handToParent gives the parent a moment to end the suspension, so that the next command finds it ended.
func handToParent(s model.Switch) Step {
	const mostLooks = 50
	return func(ctx context.Context, cluster Cluster) error {
		if !askToReconcile(ctx, cluster, s.Parent) {
			return nil
		}
		for range mostLooks {
			live, err := cluster.Read(ctx, s.Ref)
			if err != nil || !live.Has(s.LeftToParent, s.Settings[s.LeftToParent]) {
				return err
			}
			if err := cluster.Wait(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// restore ends one release's hold on an object. It stays suspended while another release holds it too. A setting that
// someone has changed since is left as they made it.
func restore(s model.Switch, release string) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := cluster.Read(ctx, s.Ref)
		if err != nil || !model.IsHeldFor(&live.Metadata, release) {
			return err
		}
		note := model.HoldNoteOf(&live.Metadata)
		note.For = slices.DeleteFunc(note.For, func(name string) bool { return name == release })
		patch := NewPatch(s.Ref, live, func(d *Document) bool { return !model.IsHeldFor(&d.Metadata, release) })
		if len(note.For) > 0 {
			patch.changeAnnotation(model.HoldAnnotation, string(Encode(note)))
			return cluster.Patch(ctx, patch)
		}
		patch.changeAnnotation(model.HoldAnnotation, "")
		for _, path := range slices.Sorted(maps.Keys(s.Settings)) {
			if live.Has(path, s.Settings[path]) && path != s.LeftToParent {
				patch.Change(path, note.Was[path])
			}
		}
		for key, value := range s.OnLifting {
			patch.Annotate("/metadata", key, value)
		}
		return cluster.Patch(ctx, patch)
	}
}
