package history

import (
	"slices"

	"github.com/rolltop/rolltop/model"
)

// pauses returns those that rolltop saw, and the one that stands. A resume leaves no trace in the cluster.
func pauses(v *model.Verdict) (entries []Entry) {
	kinds := map[model.Action]Kind{model.Pause: Pause, model.Resume: Resume}
	for _, write := range v.Witnessed.Writes {
		if kind, ok := kinds[write.Action]; ok {
			entry := Entry{Kind: kind, Target: v.Ref, When: at(write.Time), Manager: write.Manager, Verdict: v}
			if entry.Manager == "" && wasOwnAction(v, write) {
				entry.Manager = model.FieldManager
			}
			entries = append(entries, entry)
		}
	}
	wasSeen := len(entries) > 0 && entries[len(entries)-1].Kind == Pause
	if v.Paused && !wasSeen {
		entries = append(entries, standingPause(v))
	}
	return entries
}

func wasOwnAction(v *model.Verdict, write model.SeenWrite) bool {
	return slices.ContainsFunc(v.Actions, func(action model.ActionRecord) bool {
		return action.Action == write.Action && action.Outcome == model.Applied &&
			action.Time.Sub(write.Time).Abs() <= controllerDelay
	})
}

// standingPause tells who paused a workload, and when.
func standingPause(v *model.Verdict) Entry {
	e := Entry{Kind: Pause, Target: v.Ref, When: When{Time: model.LastEdit(v.Object).Time}, Verdict: v}
	for _, entry := range v.Object.GetManagedFields() {
		if entry.Time == nil || !model.OwnsPause(entry) {
			continue
		}
		// Of these two, neither restarts a paused workload. Any other may have written more since it paused.
		pausesAlone := entry.Manager == "kubectl-rollout" || entry.Manager == model.FieldManager
		ownsMore := model.OwnsTemplate(entry) || model.OwnsReplicas(entry)
		e.Manager, e.When = entry.Manager, When{Time: entry.Time.Time, Exact: pausesAlone || !ownsMore}
	}
	return e
}
