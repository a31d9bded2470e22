package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/deployers/argocd"
	"github.com/rolltop/rolltop/model/deployers/flux"
	"github.com/rolltop/rolltop/model/text"
)

// A HoldChoice says whether an undo first keeps Argo CD or Flux from putting the release back.
type HoldChoice int

// The choices.
const (
	NoHold HoldChoice = iota
	// HoldIfNeeded holds a tool that will or may put it back, if the user has the right.
	HoldIfNeeded
	AlwaysHold
)

func (choice HoldChoice) appliesTo(v *model.Verdict) bool {
	return canHold(v) && (choice == AlwaysHold || choice == HoldIfNeeded && v.Undo.Reversion.Threatens())
}

func canHold(v *model.Verdict) bool {
	return v.Pair == nil && (holdsByMark(v) && !flux.IsHeld(v.Rollout) || len(v.Undo.Reversion.Hold) > 0 && v.Delivery.Phase != model.Suspended)
}

// holdsByMark is true where a mark on the workload is enough. That goes in the same patch as the undo.
func holdsByMark(v *model.Verdict) bool { return v.Owner().Tool == model.FluxKustomization }

// A hold suspends a workload's owner, ahead of its undo.
type hold struct {
	*model.Verdict
	// isRequired says that the user has asked for it, so that the undo does not go ahead without.
	isRequired bool
	undo       restoration
}

// Holds reports whether the plan keeps the workload's owner off, as far as the cluster's answers have told.
func (p *Plan) Holds(answers []model.Check) bool {
	mayPromise := func(c model.Check) bool { return c.Promises || c.Grade == "" }
	return p.marksHold || p.hold != nil && slices.ContainsFunc(answers, mayPromise)
}

// check tries the hold as a dry run, and promises it if that passes.
func (h *hold) check(ctx context.Context, cluster Cluster) model.Check {
	reversion := h.Undo.Reversion
	if err := h.setSwitches(ctx, cluster); err != nil && !errors.Is(err, model.ErrReadOnly) {
		check := advice.Reverted(h.Verdict, fmt.Sprintf("It cannot be suspended (%s). %s", err, remedies(false, reversion))).Check()
		if h.isRequired {
			check.Grade, check.Blocks = model.Fails, true
		}
		return check
	}
	var suspended []string
	for _, s := range slices.Backward(reversion.Hold[:len(reversion.Hold)-1]) {
		suspended = append(suspended, s.Name)
	}
	words := "first suspends " + h.Owner().String()
	if len(suspended) > 0 {
		words += " and its parent " + text.List(suspended, 4)
	}
	if reversion.Threatens() {
		words += fmt.Sprintf(", which %s put it back: %s", reversion.Likelihood, reversion.Because)
	}
	check := graded(model.Caution, "%s. Nothing from Git is deployed until you lift the hold", words)
	if reversion.RunningHook != "" {
		check = advice.HookCutOff(check.Text, reversion.RunningHook).Check()
	}
	check.Promises = true
	return check
}

// take stands in for the plan's first step, which is the undo itself.
func (h *hold) take(ctx context.Context, cluster Cluster) error {
	switch live, err := cluster.Read(ctx, h.undo.shown.Ref); {
	case err != nil:
		return err
	case !live.matches(h.undo.shown) && !h.undo.restored(live):
		return ErrOutdated
	}
	if err := h.setSwitches(ctx, cluster); err != nil {
		return err
	}
	if own := h.Undo.Reversion.Hold[len(h.Undo.Reversion.Hold)-1]; own.Kind == argocd.ApplicationKind {
		if err := retried(endSync(own.Ref))(ctx, cluster); err != nil {
			return err
		}
	}
	if err := h.undo.take(ctx, cluster); !errors.Is(err, ErrAlreadyDone) { // someone else's undo needs the hold as much
		return err
	}
	return nil
}

func (h *hold) setSwitches(ctx context.Context, cluster Cluster) error {
	switches := h.Undo.Reversion.Hold
	for _, s := range switches {
		if err := retried(set(s, switches[len(switches)-1].Name))(ctx, cluster); err != nil {
			return err
		}
	}
	return nil
}

// set suspends one object for a release, and notes on it how it was.
func set(s model.Switch, release string) Step {
	paths := slices.Sorted(maps.Keys(s.Settings))
	isSet := func(d *Document) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !d.Has(path, s.Settings[path]) })
	}
	return func(ctx context.Context, cluster Cluster) error {
		live, err := cluster.Read(ctx, s.Ref)
		if err != nil {
			return err
		}
		if model.IsHeldFor(&live.Metadata, release) && isSet(live) {
			return nil
		}
		earlier := cmp.Or(model.HoldNoteOf(&live.Metadata), &model.HoldNote{})
		note := model.HoldNote{For: slices.Compact(slices.Sorted(slices.Values(append(earlier.For, release)))), Was: map[string]json.RawMessage{}}
		note.By, note.Time = cluster.Signature(ctx)
		for _, path := range paths {
			was, isNoted := earlier.Was[path]
			if !isNoted || !live.Has(path, s.Settings[path]) {
				was = live.At(path)
			}
			note.Was[path] = was
		}
		patch := NewPatch(s.Ref, live, isSet)
		patch.changeAnnotation(model.HoldAnnotation, string(Encode(note)))
		for _, path := range paths {
			patch.Change(path, s.Settings[path])
		}
		return cluster.Patch(ctx, patch)
	}
}

// endSync does what argocd app terminate-op does, and waits for Argo CD to let go. A sync that has begun goes on trying
// with auto-sync off.
func endSync(app model.Ref) Step {
	const phasePath = "/status/operationState/phase"
	isRunning := func(d *Document) bool { return Decode[argocd.Phase](d, phasePath) == argocd.Running }
	return func(ctx context.Context, cluster Cluster) error {
		for {
			live, err := cluster.Read(ctx, app)
			if err != nil || live.At("/operation") == nil && !isRunning(live) {
				return err
			}
			if Decode[argocd.Phase](live, phasePath) == argocd.Terminating {
				return nil // from here on it applies nothing
			}
			if isRunning(live) {
				patch := NewPatch(app, live, func(d *Document) bool { return !isRunning(d) })
				patch.Change(phasePath, Encode(argocd.Terminating))
				return cluster.Patch(ctx, patch)
			}
			if err := cluster.Wait(ctx); err != nil { // it has been asked for, and has yet to begin
				return err
			}
		}
	}
}
