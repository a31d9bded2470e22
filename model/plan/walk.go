package plan

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/rcpair"
	"github.com/rolltop/rolltop/model/text"
)

// A Walk moves the replicas of an interrupted kubectl rolling-update back, one step at a time.
type Walk struct {
	From, To *model.Revision
	// Size is where To ends, and Floor is the availability that no step goes below.
	Size, Floor int32
}

func planWalk(v *model.Verdict, now time.Time) *Plan {
	w := &Walk{From: v.New, To: v.Old[0], Size: v.Pair.Original}
	if v.Pair.RollingBack {
		w = &Walk{From: v.Old[0], To: v.New, Size: v.Wanted}
	}
	w.Floor = min(v.Available, w.Size)
	p := &Plan{
		Title: "Undo", Summary: "undo to " + w.To.Name, Target: w.To, needer: w.To.Label(), Driven: true,
		Effect: fmt.Sprintf("%s goes from %d back to %d and %s to 0, a pod at a time, "+
			"never with fewer than %d available. No controller is deleted.",
			w.To.Name, w.To.Scale.Wanted, w.Size, w.From.Name, w.Floor),
		Changes:  podspec.Diff(w.From.Template, w.To.Template, podspec.Masked),
		Requires: podspec.Requirements(v.Namespace, &w.To.Template.Spec),
		Steps:    []Step{w.turnRound(v.Rollout), w.finish},
	}
	for _, revision := range v.Revisions() {
		edit := model.LastEdit(revision.Object)
		if age := now.Sub(edit.Time); age < rcpair.ClientPause && edit.Manager != model.FieldManager {
			p.warn("%s was scaled %s ago: stop kubectl rolling-update first if it still runs",
				revision.Name, text.Age(age))
			break
		}
	}
	if !v.Pair.RollingBack { // one that is half way back has been decided on
		p.object(advice.Assess(v, w.To, now)...)
	}
	return p
}

const replicasPath = "/spec/replicas"

// turnRound marks the pair as kubectl's own --rollback does, so that a walk which is cut off can be resumed.
func (w *Walk) turnRound(shown *model.Rollout) Step {
	return func(ctx context.Context, cluster Cluster) error {
		if _, err := readShown(ctx, cluster, shown); err != nil {
			return err
		}
		to, err := cluster.Read(ctx, w.To.Ref)
		if err != nil {
			return err
		}
		if to.Metadata.UID != w.To.UID() || decode[int32](to, replicasPath) != w.To.Scale.Wanted {
			return ErrOutdated
		}
		source := rcpair.SourceID(w.From.Object)
		turned := func(d *Document) bool { return d.Metadata.Annotations[rcpair.SourceAnnotation] == source }
		patch := newPatch(w.To.Ref, to, turned, replicasPath)
		patch.annotate("/metadata", rcpair.SourceAnnotation, source)
		patch.annotate("/metadata", rcpair.DesiredAnnotation, fmt.Sprint(w.Size))
		return cluster.Patch(ctx, patch)
	}
}

// A side is one controller of a pair during a walk.
type side struct {
	*model.Revision
	// size is what the walk last knew its replicas to be.
	size int32
	live *Document
}

func (s *side) read(ctx context.Context, cluster Cluster) (rc *corev1.ReplicationController, err error) {
	s.live, err = cluster.Read(ctx, s.Ref)
	if err != nil {
		return nil, err
	}
	if s.live.Metadata.UID != s.UID() || decode[int32](s.live, replicasPath) != s.size {
		return nil, fmt.Errorf("something else is scaling %s", s.Name)
	}
	return decode[*corev1.ReplicationController](s.live, ""), nil
}

func (s *side) scale(ctx context.Context, cluster Cluster, size int32) error {
	s.size = size
	scaled := func(d *Document) bool { return decode[int32](d, replicasPath) == size }
	patch := newPatch(s.Ref, s.live, scaled, replicasPath)
	patch.set(replicasPath, encode(size))
	if err := cluster.Patch(ctx, patch); err != nil {
		return fmt.Errorf("%s could not be scaled: %w", s.Name, err)
	}
	return nil
}

func (w *Walk) finish(ctx context.Context, cluster Cluster) error {
	if err := w.moveReplicas(ctx, cluster); err != nil {
		return fmt.Errorf("%w; undo again to go on", err)
	}
	return nil
}

func (w *Walk) moveReplicas(ctx context.Context, cluster Cluster) error {
	from := &side{Revision: w.From, size: w.From.Scale.Wanted}
	to := &side{Revision: w.To, size: w.To.Scale.Wanted}
	for {
		leaving, err := from.read(ctx, cluster)
		if err != nil {
			return err
		}
		arriving, err := to.read(ctx, cluster)
		if err != nil {
			return err
		}
		switch fromSize, toSize := w.Next(leaving, arriving); {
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

// Next returns the sizes that the controllers should have now. At most one differs from what it has.
func (w *Walk) Next(from, to *corev1.ReplicationController) (fromSize, toSize int32) {
	fromSize, toSize = *from.Spec.Replicas, *to.Spec.Replicas
	if room := min(w.Size, w.Size+1-fromSize); room > toSize {
		return fromSize, room
	}
	if !settled(from) || !settled(to) {
		return fromSize, toSize
	}
	// A controller removes its unready pods first, so only the available ones that are still needed must stay.
	needed := max(0, min(from.Status.AvailableReplicas, w.Floor-to.Status.AvailableReplicas))
	return min(needed, fromSize), toSize
}

func settled(rc *corev1.ReplicationController) bool {
	return rc.Status.ObservedGeneration >= rc.Generation && rc.Status.Replicas <= *rc.Spec.Replicas
}
