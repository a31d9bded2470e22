package timeline

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// Pauses returns the pauses and resumes that rolltop saw, and the pause that stands, oldest first. A resume leaves no
// trace in the cluster.
func Pauses(r *model.Rollout) (changes []*Change) {
	for _, write := range writesOf(r.Writes, model.PausedField) {
		c, action := &Change{Kind: Resume, When: At(write.Time), Manager: write.Manager}, model.Resume
		if write.Paused {
			c.Kind, action = Pause, model.Pause
		}
		isThisWrite := func(own model.ActionRecord) bool {
			return own.Action == action && own.Outcome == model.Applied && own.Time.Sub(write.Time).Abs() <= ControllerDelay
		}
		if c.Manager == "" && slices.ContainsFunc(r.Actions, isThisWrite) {
			c.Manager = model.FieldManager
		}
		changes = append(changes, c)
	}
	if r.Paused && !endsWithPause(r.Writes) {
		changes = append(changes, standingPause(r))
	}
	return changes
}

func endsWithPause(writes []model.Write) bool {
	pauses := writesOf(writes, model.PausedField)
	return len(pauses) > 0 && pauses[len(pauses)-1].Paused
}

// standingPause tells who paused a workload, and when.
func standingPause(r *model.Rollout) *Change {
	c := &Change{Kind: Pause, When: When{Time: model.LastEdit(r.Object).Time}}
	for _, entry := range r.Object.GetManagedFields() {
		if entry.Time == nil || !model.OwnsPause(entry) {
			continue
		}
		// Of these two, neither restarts a paused workload. Any other may have written more since it paused.
		pausesAlone := entry.Manager == "kubectl-rollout" || entry.Manager == model.FieldManager
		ownsMore := model.OwnsTemplate(entry) || model.OwnsReplicas(entry)
		c.Manager, c.When = entry.Manager, When{Time: entry.Time.Time, Exact: pausesAlone || !ownsMore}
	}
	return c
}
