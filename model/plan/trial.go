package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/canary/argo"
	"github.com/rolltop/rolltop/model/podspec"
)

// The fields of an Argo Rollout's status through which a person steers it.
const (
	abortPath           = "/status/abort"
	promoteFullPath     = "/status/promoteFull"
	pauseConditionsPath = "/status/pauseConditions"
	controllerPausePath = "/status/controllerPause"
	stepIndexPath       = "/status/currentStepIndex"
	podHashPath         = "/status/currentPodHash"
	stableHashPath      = "/status/stableRS"
)

// notOnTrial says why a workload has no trial to steer, or returns nil.
func notOnTrial(v *model.Verdict, done string) error {
	switch {
	case !v.Promotable:
		return fmt.Errorf("a %s cannot be %s: only an Argo Rollout can", v.Kind.Name(), done)
	case !v.Canary.OnTrial:
		return fmt.Errorf("%s has no revision on trial, so none can be %s", v.Ref, done)
	case v.New == nil:
		return fmt.Errorf("%s has no pods of its latest template yet, so that cannot be %s", v.Ref, done)
	}
	return nil
}

func argoCommand(v *model.Verdict, words ...string) []model.Command {
	return []model.Command{v.Kubectl(slices.Concat([]string{"argo", "rollouts"}, words, []string{v.Name})...)}
}

func (d *Document) argoRollout() *argo.Rollout {
	ro := decode[argo.Rollout](d, "")
	return &ro
}

// matchesArgo is Document.matches for an Argo Rollout, whose template as it is shown has defaults filled in.
func (d *Document) matchesArgo(shown *argo.Rollout) bool {
	live := d.argoRollout()
	return live.UID == shown.UID && live.Spec.Paused == shown.Spec.Paused &&
		live.Spec.WorkloadRef == shown.Spec.WorkloadRef &&
		podspec.SameTemplate(&live.Spec.Template.PodTemplateSpec, &shown.Spec.Template.PodTemplateSpec) &&
		live.Status.CurrentPodHash == shown.Status.CurrentPodHash && live.Status.StableRS == shown.Status.StableRS
}

// A steering is one write to the status of a Rollout.
type steering struct {
	shown *model.Rollout
	// advances says that it lets the trial go on, and so holds only at the very step that was shown.
	advances bool
	values   map[string]json.RawMessage
	// tookEffect has to allow for the controller's having gone on since.
	tookEffect func(*argo.Status) bool
}

func (s steering) take(ctx context.Context, cluster Cluster) error {
	live, err := readShown(ctx, cluster, s.shown)
	if err != nil {
		return err
	}
	now, then := live.argoRollout(), s.shown.Object.(*argo.Rollout)
	switch {
	case s.advances && !isAtSameStep(now, then):
		return ErrOutdated
	case !s.advances && s.tookEffect(&now.Status):
		return ErrAlreadyDone
	}
	if s.advances && s.shown.Holder != nil {
		if _, err := readShown(ctx, cluster, s.shown.Holder); err != nil {
			return err
		}
	}
	patch := newWorkloadPatch(s.shown, live, func(d *Document) bool { return s.tookEffect(&d.argoRollout().Status) })
	patch.Subresource, patch.Idempotent = "status", !s.advances
	guarded := []string{podHashPath, stableHashPath, abortPath}
	if s.advances {
		guarded = append(guarded, stepIndexPath, pauseConditionsPath)
	}
	for _, path := range guarded {
		patch.guard(path)
	}
	for path, value := range s.values {
		if value != nil {
			patch.set(path, value)
		} else if live.at(path) != nil {
			patch.remove(path)
		}
	}
	return cluster.Patch(ctx, patch)
}

func isAtSameStep(now, then *argo.Rollout) bool {
	samePause := func(a, b argo.Pause) bool { return a.Reason == b.Reason && a.StartTime.Equal(&b.StartTime) }
	isSettled := argo.ObservedGeneration(now) >= now.Generation
	return isSettled && now.Status.CurrentStepIndex == then.Status.CurrentStepIndex &&
		now.Status.CurrentStepHash == then.Status.CurrentStepHash && now.Status.Abort == then.Status.Abort &&
		slices.EqualFunc(now.Status.PauseConditions, then.Status.PauseConditions, samePause)
}

// thenResume is for a write to the status, on which a paused Rollout does not act.
func (p *Plan) thenResume(v *model.Verdict) {
	if v.Paused {
		p.Steps = append(p.Steps, unpause(v.Rollout))
		p.thenHandBack(v.Rollout)
		p.warn("it is paused, so this resumes it too")
	}
}

// unpause follows another write of the plan, and so cannot ask for the workload to be as it was shown.
func unpause(shown *model.Rollout) Step {
	return func(ctx context.Context, cluster Cluster) error {
		live, err := cluster.Read(ctx, shown.Ref)
		if err != nil {
			return err
		}
		if live.Metadata.UID != shown.UID() {
			return ErrOutdated
		}
		patch := newPatch(shown.Ref, live, func(d *Document) bool { return !d.paused() })
		patch.set(pausedPath, encode(false))
		return cluster.Patch(ctx, patch)
	}
}

// warnOfNewTrial tells whether an undo is rolled out at once.
func (p *Plan) warnOfNewTrial(v *model.Verdict) {
	c := v.Canary
	switch {
	case c == nil || len(c.Steps) == 0:
	case v.PromotesByCopy:
		p.warnOfFlaggerUndo(v)
	case slices.Contains(c.Trusted, p.Target):
		p.reassure("%s goes back to it without running the steps", c.Tool)
	default:
		p.warn("going back runs every step again (%s), while %s keeps serving. "+
			"To skip them, promote it fully afterwards", c.Outline(), c.StableLabel())
	}
}

func holderIsUnseen(v *model.Verdict) bool {
	ro, ok := v.Object.(*argo.Rollout)
	return ok && ro.Spec.WorkloadRef.Name != "" && v.Holder == nil
}

func errHolderUnseen(v *model.Verdict) error {
	holder := v.Object.(*argo.Rollout).Spec.WorkloadRef
	return fmt.Errorf("the template of %s is in %s %s, and rolltop writes only to a Deployment that it can see: "+
		"change it there", v.Ref, holder.Kind, holder.Name)
}
