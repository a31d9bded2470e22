package argo

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// The fields of an Argo Rollout's status through which a person promotes, aborts and retries it.
const (
	abortPath           = "/status/abort"
	promoteFullPath     = "/status/promoteFull"
	pauseConditionsPath = "/status/pauseConditions"
	controllerPausePath = "/status/controllerPause"
	stepIndexPath       = "/status/currentStepIndex"
	podHashPath         = "/status/currentPodHash"
	stableHashPath      = "/status/stableRS"
)

// A statusPatch is one write to the status of a Rollout.
type statusPatch struct {
	shown *model.Rollout
	// advances says that it lets the canary go on, and so holds only at the very step that was shown.
	advances bool
	// values are by JSON pointer. A nil one removes the field.
	values map[string]json.RawMessage
	// tookEffect recognises the result, even if the controller has gone on since.
	tookEffect func(*Status) bool
}

func (s statusPatch) take(ctx context.Context, cluster plan.Cluster) error {
	live, err := plan.ReadShown(ctx, cluster, s.shown)
	if err != nil {
		return err
	}
	now, then := rolloutIn(live), s.shown.Object.(*Rollout)
	switch {
	case s.advances && !isAtSameStep(now, then):
		return plan.ErrOutdated
	case !s.advances && s.tookEffect(&now.Status):
		return plan.ErrAlreadyDone
	}
	if s.advances && s.shown.Holder != nil {
		if _, err := plan.ReadShown(ctx, cluster, s.shown.Holder); err != nil {
			return err
		}
	}
	patch := plan.NewWorkloadPatch(s.shown, live, func(d *plan.Document) bool { return s.tookEffect(&rolloutIn(d).Status) })
	patch.Subresource, patch.Idempotent = "status", !s.advances
	guarded := []string{podHashPath, stableHashPath, abortPath}
	if s.advances {
		guarded = append(guarded, stepIndexPath, pauseConditionsPath)
	}
	for _, path := range guarded {
		patch.Guard(path)
	}
	for path, value := range s.values {
		if value != nil {
			patch.Set(path, value)
		} else if live.At(path) != nil {
			patch.Remove(path)
		}
	}
	return cluster.Patch(ctx, patch)
}

func isAtSameStep(now, then *Rollout) bool {
	samePause := func(a, b Pause) bool { return a.Reason == b.Reason && a.StartTime.Equal(&b.StartTime) }
	isSettled := ObservedGeneration(now) >= now.Generation
	return isSettled && now.Status.CurrentStepIndex == then.Status.CurrentStepIndex &&
		now.Status.CurrentStepHash == then.Status.CurrentStepHash && now.Status.Abort == then.Status.Abort &&
		slices.EqualFunc(now.Status.PauseConditions, then.Status.PauseConditions, samePause)
}
