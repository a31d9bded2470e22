package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/upstream"
)

// Scalings returns the changes of a workload's replicas, oldest first. It has those that rolltop saw, and those that
// a Deployment's events tell of. An autoscaler's are left out: they answer the load, and nobody made them.
func Scalings(r *model.Rollout) (changes []*Change) {
	watched := writesOf(r.Writes, model.ReplicasField)
	for _, reported := range reportedScalings(r) {
		if len(watched) == 0 || watched[0].Time.Sub(reported.Time) > ControllerDelay {
			changes = append(changes, reported)
		}
	}
	for _, write := range watched {
		scaling := &Scaling{From: new(write.From), To: write.To}
		changes = append(changes, &Change{Kind: Scale, When: At(write.Time), Manager: write.Manager, Scaling: scaling})
	}
	return slices.DeleteFunc(changes, func(c *Change) bool { return IsAutoscaler(c.Manager) })
}

// LastScaling returns the change that gave a workload its present replicas, or nil if that is not on record.
func LastScaling(r *model.Rollout) *Change {
	changes := Scalings(r)
	if len(changes) == 0 || changes[len(changes)-1].Scaling.To != r.Wanted || IsAutoscaler(replicasWritten(r).Manager) {
		return nil
	}
	return changes[len(changes)-1]
}

// MayHaveBeenScaled reports whether a Deployment's events are worth waiting for: its ReplicaSet has been written to
// since it was complete.
func MayHaveBeenScaled(r *model.Rollout) bool {
	return r.New != nil && r.New.Object != nil && !r.Completed.IsZero() &&
		model.LastEdit(r.New.Object).Time.After(r.Completed)
}

// IsAutoscaler reports whether a field manager that writes replicas is one.
func IsAutoscaler(manager string) bool {
	return manager == upstream.ControllerManager || strings.Contains(manager, "keda") ||
		strings.Contains(manager, "autoscal")
}

// reportedScalings reads the events of a Deployment. The steps of a rollout have the same wording, so only those
// count that came after the present revision was complete.
func reportedScalings(r *model.Rollout) (changes []*Change) {
	if r.New == nil || r.Canary != nil || r.Completed.IsZero() || r.Completed.Before(r.Began()) {
		return nil
	}
	for _, e := range r.Events[r.UID()] {
		if e.Last.Before(r.Completed) {
			continue
		}
		step, _ := messages.ReadScaling(e.Reason, e.Message)
		mayBeLastStepOfRollout := step.Up && e.Last.Equal(r.Completed)
		if step.ReplicaSet == r.New.Name && !mayBeLastStepOfRollout {
			changes = append(changes, &Change{Kind: Scale, When: At(e.Last), Scaling: &Scaling{From: step.From, To: step.To}})
		}
	}
	written := replicasWritten(r)
	if len(changes) == 0 || IsAutoscaler(written.Manager) { // the earlier ones are likely to be its work too
		return nil
	}
	slices.SortStableFunc(changes, func(a, b *Change) int { return a.Time.Compare(b.Time) })
	// Whoever changes the replicas takes the field over, so its owner made the last change.
	if last := changes[len(changes)-1]; last.Scaling.To == r.Wanted && mayHaveWrittenAt(written, last.Time) {
		last.Manager = written.Manager
	}
	return changes
}

// mayHaveWrittenAt is false of a manager whose last write came well before a moment.
func mayHaveWrittenAt(last model.Edit, moment time.Time) bool {
	return last.Time.IsZero() || moment.Sub(last.Time) <= OneCommand
}

// replicasWritten returns the last write of the replicas. One through the scale subresource may have no time.
func replicasWritten(r *model.Rollout) (edit model.Edit) {
	for _, entry := range r.Object.GetManagedFields() {
		switch {
		case !model.OwnsReplicas(entry) || entry.Subresource == "status":
		case entry.Time == nil && edit.Manager == "":
			edit.Manager = entry.Manager
		case entry.Time != nil && !entry.Time.Time.Before(edit.Time):
			edit = model.Edit{Manager: entry.Manager, Time: entry.Time.Time}
		}
	}
	return edit
}
