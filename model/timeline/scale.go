package timeline

import (
	"github.com/rolltop/rolltop/model"
)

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
