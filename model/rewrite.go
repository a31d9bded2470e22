package model

import (
	"bytes"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Rewrite is a change of a workload's replicas or template that rolltop saw happen.
type Rewrite struct {
	Edit
	// OfTemplate is false for a change of the replicas, which went From one number To another.
	OfTemplate bool
	From, To   int32
}

// OwnsReplicas reports whether a manager wrote a workload's replicas.
func OwnsReplicas(entry metav1.ManagedFieldsEntry) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:replicas"`))
}

// Scaler returns the last write of the replicas. One through the scale subresource may have no time.
func (r *Rollout) Scaler() (edit Edit) {
	for _, entry := range r.Object.GetManagedFields() {
		switch {
		case !OwnsReplicas(entry) || entry.Subresource == "status":
		case entry.Time == nil && edit.Manager == "":
			edit.Manager = entry.Manager
		case entry.Time != nil && !entry.Time.Time.Before(edit.Time):
			edit = Edit{entry.Manager, entry.Time.Time}
		}
	}
	return edit
}
