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

// Author returns the last write to the pod template.
func (r *Rollout) Author() Edit {
	edit := lastEdit(r.TemplateHolder(), func(entry metav1.ManagedFieldsEntry) bool {
		return OwnsTemplate(entry) && (r.Canary == nil || !slices.Contains(canaryControllers, entry.Manager))
	})
	// An undo that has handed its fields back shows only in its note.
	if undo := r.StandingUndo(); undo != nil && !edit.Time.After(undo.Time) {
		return Edit{FieldManager, undo.Time}
	}
	return edit
}

// OwnsTemplate reports whether a manager wrote any of a workload's pod template.
func OwnsTemplate(entry metav1.ManagedFieldsEntry) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:template"`))
}

// OwnsPause reports whether a manager paused a workload.
func OwnsPause(entry metav1.ManagedFieldsEntry) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:paused"`))
}

// LastEdit returns the last write to anything but an object's status.
func LastEdit(object metav1.Object) Edit {
	edit := lastEdit(object, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "status" })
	edit.Time = Latest(edit.Time, object.GetCreationTimestamp().Time)
	return edit
}

func lastEdit(object metav1.Object, counts func(metav1.ManagedFieldsEntry) bool) (edit Edit) {
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil && counts(entry) && !entry.Time.Time.Before(edit.Time) {
			edit = Edit{entry.Manager, entry.Time.Time}
		}
	}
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
