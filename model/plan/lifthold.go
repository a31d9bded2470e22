package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/deployers/argocd"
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
			p.Steps = []Step{removeMark(v.Deployed())}
		}
		for _, ref := range v.Delivery.Held {
			p.Also = append(p.Also, fmt.Sprintf("puts %s in %s back as it was", ref, ref.Namespace))
			p.Steps, p.lifts = append(p.Steps, retried(restore(ref, v.Delivery.Held[0].Name))), v.Owner()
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

func removeMark(shown *model.Rollout) Step {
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
		return cluster.Patch(ctx, patch)
	}
}

// restore ends one release's hold on an object. It stays suspended while another release holds it too.
func restore(ref model.Ref, release string) Step {
	holds := func(d *Document) bool {
		note := model.HoldNoteOf(&d.Metadata)
		return note != nil && slices.Contains(note.For, release)
	}
	return func(ctx context.Context, cluster Cluster) error {
		live, err := cluster.Read(ctx, ref)
		if err != nil || !holds(live) {
			return err
		}
		note := model.HoldNoteOf(&live.Metadata)
		note.For = slices.DeleteFunc(note.For, func(name string) bool { return name == release })
		patch := NewPatch(ref, live, func(d *Document) bool { return !holds(d) })
		if len(note.For) > 0 {
			patch.changeAnnotation(model.HoldAnnotation, string(Encode(note)))
			return cluster.Patch(ctx, patch)
		}
		patch.changeAnnotation(model.HoldAnnotation, "")
		// Anyone who may annotate the object could have written the note, so it is believed only about these.
		for _, path := range slices.Sorted(maps.Keys(note.Was)) {
			if slices.Contains([]string{argocd.AutoSyncPath, flux.SuspendPath, markPaths[0]}, path) {
				patch.Change(path, note.Was[path])
			}
		}
		if ref.Kind == argocd.ApplicationKind { // or it would sync to what it last saw in Git, minutes ago
			patch.Annotate("/metadata", "argocd.argoproj.io/refresh", "normal")
		}
		return cluster.Patch(ctx, patch)
	}
}
