package rcpair

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// Driver undoes a pair by moving its replicas back, since neither controller keeps an earlier template.
var Driver = plan.Driver{Actions: map[model.Action]plan.Handler{model.Undo: {Disabled: undoDisabled, Plan: planUndo}}}

func undoDisabled(v *model.Verdict) error {
	if v.Pair != nil {
		return nil
	}
	return plan.Usual(model.Undo).Disabled(v)
}

func planUndo(request plan.Request, v *model.Verdict, now time.Time) (*plan.Plan, error) {
	if v.Pair != nil && request.Revision == 0 {
		return planStepwiseUndo(v, now), nil
	}
	return plan.Usual(model.Undo).Plan(request, v, now)
}

// A stepwiseUndo moves the replicas of an interrupted kubectl rolling-update back, one step at a time.
type stepwiseUndo struct {
	From, To *model.Revision
	// Size is where To ends, and Floor is the availability that no step goes below.
	Size, Floor int32
}

func planStepwiseUndo(v *model.Verdict, now time.Time) *plan.Plan {
	u := &stepwiseUndo{From: v.New, To: v.Old[0], Size: v.Pair.Original}
	if v.Pair.RollingBack {
		u = &stepwiseUndo{From: v.Old[0], To: v.New, Size: v.Wanted}
	}
	u.Floor = min(v.Available, u.Size)
	p := &plan.Plan{
		Title: "Undo", Summary: "undo to " + u.To.Name, Target: u.To, RequiredBy: u.To.Label(), Driven: true,
		Effect: fmt.Sprintf("%s goes from %d back to %d and %s to 0, a pod at a time, "+
			"never with fewer than %d available. No controller is deleted.",
			u.To.Name, u.To.Scale.Wanted, u.Size, u.From.Name, u.Floor),
		Changes:  podspec.Diff(u.From.Template, u.To.Template, podspec.Masked),
		Requires: podspec.Requirements(v.Namespace, &u.To.Template.Spec),
		Steps:    []plan.Step{u.reverse(v.Rollout), u.finish},
	}
	for _, revision := range v.Revisions() {
		edit := model.LastEdit(revision.Object)
		if age := now.Sub(edit.Time); age < ClientPause && edit.Manager != model.FieldManager {
			p.Warn("%s was scaled %s ago: stop kubectl rolling-update first if it still runs",
				revision.Name, text.Age(age))
			break
		}
	}
	if !v.Pair.RollingBack { // one that is half way back has been decided on
		p.Object(advice.Assess(v, u.To, now)...)
	}
	return p
}

const replicasPath = "/spec/replicas"

// reverse marks the pair as kubectl's own --rollback does, so that a stepwise undo which is cut off can be resumed.
func (u *stepwiseUndo) reverse(shown *model.Rollout) plan.Step {
	return func(ctx context.Context, cluster plan.Cluster) error {
		if _, err := plan.ReadShown(ctx, cluster, shown); err != nil {
			return err
		}
		to, err := cluster.Read(ctx, u.To.Ref)
		if err != nil {
			return err
		}
		if to.Metadata.UID != u.To.UID() || plan.Decode[int32](to, replicasPath) != u.To.Scale.Wanted {
			return plan.ErrOutdated
		}
		source := SourceID(u.From.Object)
		turned := func(d *plan.Document) bool { return d.Metadata.Annotations[SourceAnnotation] == source }
		patch := plan.NewPatch(u.To.Ref, to, turned, replicasPath)
		patch.Annotate("/metadata", SourceAnnotation, source)
		patch.Annotate("/metadata", DesiredAnnotation, fmt.Sprint(u.Size))
		return cluster.Patch(ctx, patch)
	}
}

// A side is one controller of a pair during a stepwise undo.
type side struct {
	*model.Revision
	// size is what the stepwise undo last knew its replicas to be.
	size int32
	live *plan.Document
}

func (s *side) read(ctx context.Context, cluster plan.Cluster) (rc *corev1.ReplicationController, err error) {
	s.live, err = cluster.Read(ctx, s.Ref)
	if err != nil {
		return nil, err
	}
	if s.live.Metadata.UID != s.UID() || plan.Decode[int32](s.live, replicasPath) != s.size {
		return nil, fmt.Errorf("something else is scaling %s", s.Name)
	}
	return plan.Decode[*corev1.ReplicationController](s.live, ""), nil
}

func (s *side) scale(ctx context.Context, cluster plan.Cluster, size int32) error {
	s.size = size
	scaled := func(d *plan.Document) bool { return plan.Decode[int32](d, replicasPath) == size }
	patch := plan.NewPatch(s.Ref, s.live, scaled, replicasPath)
	patch.Set(replicasPath, plan.Encode(size))
	if err := cluster.Patch(ctx, patch); err != nil {
		return fmt.Errorf("%s could not be scaled: %w", s.Name, err)
	}
	return nil
}

func (u *stepwiseUndo) finish(ctx context.Context, cluster plan.Cluster) error {
	if err := u.moveReplicas(ctx, cluster); err != nil {
		return fmt.Errorf("%w; undo again to go on", err)
	}
	return nil
}

func (u *stepwiseUndo) moveReplicas(ctx context.Context, cluster plan.Cluster) error {
	from := &side{Revision: u.From, size: u.From.Scale.Wanted}
	to := &side{Revision: u.To, size: u.To.Scale.Wanted}
	for {
		leaving, err := from.read(ctx, cluster)
		if err != nil {
			return err
		}
		arriving, err := to.read(ctx, cluster)
		if err != nil {
			return err
		}
		switch fromSize, toSize := u.next(leaving, arriving); {
		case toSize != to.size:
			err = to.scale(ctx, cluster, toSize)
		case fromSize != from.size:
			err = from.scale(ctx, cluster, fromSize)
		case fromSize == 0:
			return nil
		default:
			err = cluster.Wait(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// next returns the sizes that the controllers should have now. At most one differs from what it has.
func (u *stepwiseUndo) next(from, to *corev1.ReplicationController) (fromSize, toSize int32) {
	fromSize, toSize = *from.Spec.Replicas, *to.Spec.Replicas
	if room := min(u.Size, u.Size+1-fromSize); room > toSize {
		return fromSize, room
	}
	if !settled(from) || !settled(to) {
		return fromSize, toSize
	}
	// A controller removes its unready pods first, so only the available ones that are still needed must stay.
	needed := max(0, min(from.Status.AvailableReplicas, u.Floor-to.Status.AvailableReplicas))
	return min(needed, fromSize), toSize
}

func settled(rc *corev1.ReplicationController) bool {
	return rc.Status.ObservedGeneration >= rc.Generation && rc.Status.Replicas <= *rc.Spec.Replicas
}
