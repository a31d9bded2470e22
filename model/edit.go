package model

import (
	"bytes"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An Edit is a program's last write to an object, from managedFields.
type Edit struct {
	Manager string
	Time    time.Time
}

// canaryControllers write to templates, to fill in empty fields or to switch a DaemonSet off, but deploy nothing.
var canaryControllers = []string{"rollouts-controller", "argo-rollouts", "flagger"}

// TemplateWriters returns the last write of each manager that owns a part of the pod template. Such a write may have
// been to any of that manager's fields: package timeline works out who changed the template itself.
func (r *Rollout) TemplateWriters() (edits []Edit) {
	for _, entry := range r.TemplateHolder().GetManagedFields() {
		if entry.Time != nil && OwnsTemplate(entry) && (r.Canary == nil || !slices.Contains(canaryControllers, entry.Manager)) {
			edits = append(edits, Edit{entry.Manager, entry.Time.Time})
		}
	}
	return edits
}

// TemplateWritten returns the latest of those writes.
func (r *Rollout) TemplateWritten() (last Edit) {
	for _, edit := range r.TemplateWriters() {
		if !edit.Time.Before(last.Time) {
			last = edit
		}
	}
	// An undo that has handed its fields back shows only in its note.
	if undo := r.StandingUndo(); undo != nil && !last.Time.After(undo.Time) {
		return Edit{FieldManager, undo.Time}
	}
	return last
}

// OwnsTemplate reports whether a manager wrote any of a workload's pod template.
func OwnsTemplate(entry metav1.ManagedFieldsEntry) bool { return owns(entry, `"f:template"`) }

// OwnsReplicas reports whether a manager wrote a workload's replicas.
func OwnsReplicas(entry metav1.ManagedFieldsEntry) bool { return owns(entry, `"f:replicas"`) }

// OwnsPause reports whether a manager paused a workload.
func OwnsPause(entry metav1.ManagedFieldsEntry) bool { return owns(entry, `"f:paused"`) }

// OwnsSuspension reports whether a manager has set spec.suspend.
func OwnsSuspension(entry metav1.ManagedFieldsEntry) bool { return owns(entry, `"f:suspend"`) }

func owns(entry metav1.ManagedFieldsEntry, field string) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(field))
}

// LastEdit returns the last write to anything but an object's status.
func LastEdit(object metav1.Object) (edit Edit) {
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil && entry.Subresource != "status" && !entry.Time.Time.Before(edit.Time) {
			edit = Edit{entry.Manager, entry.Time.Time}
		}
	}
	edit.Time = Latest(edit.Time, object.GetCreationTimestamp().Time)
	return edit
}

// Program names the writer as a person knows it.
func (e Edit) Program() string {
	if e.Manager == "kubectl-client-side-apply" {
		return "kubectl apply"
	}
	return strings.Replace(e.Manager, "kubectl-", "kubectl ", 1)
}

// ChangeCauseAnnotation is the one annotation of a workload that describes its revision.
const ChangeCauseAnnotation = "kubernetes.io/change-cause"

// ChangeCause returns the note that was left with a release.
func ChangeCause(object metav1.Object) string {
	return object.GetAnnotations()[ChangeCauseAnnotation]
}
