package controllers

import (
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/upstream"
)

// NoteOverlaps notes other workloads whose pods match the selector.
func NoteOverlaps(d *diagnose.Diagnosis) (notes []string) {
	for _, other := range d.Overlaps[:min(2, len(d.Overlaps))] {
		notes = append(notes, fmt.Sprintf("Its selector overlaps with %s, whose pods are not counted here.", other))
	}
	return notes
}

// NoteWarnings notes a deletion, or a warning of the controller's, that leaves the rollout complete.
func NoteWarnings(d *diagnose.Diagnosis) (notes []string) {
	if d.State != model.Complete {
		return nil
	}
	if d.Object.GetDeletionTimestamp() != nil {
		notes = append(notes, "It is being deleted.")
	}
	for _, e := range d.Events[d.UID()] { // events are not worth waiting for here
		if isComplaint(d.Pass, e) {
			return append(notes, fmt.Sprintf("Its controller warned %s ago: %s: %s.", d.Ago(e.Last), e.Reason,
				diagnose.Quote(e.Message)))
		}
	}
	return notes
}

// NoteAutoscaler notes the autoscaler that sets the replicas of a rollout which is not complete.
func NoteAutoscaler(d *diagnose.Diagnosis) (notes []string) {
	scaledBy := func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource == "scale" && e.Manager == upstream.ControllerManager
	}
	if d.State == model.Complete || !slices.ContainsFunc(d.Object.GetManagedFields(), scaledBy) {
		return nil
	}
	for _, hpa := range Autoscalers(d.Pass) {
		notes = append(notes, fmt.Sprintf("Autoscaler %s sets the replicas: it wants %d, of at most %d.",
			hpa.Name, hpa.Status.DesiredReplicas, hpa.Spec.MaxReplicas))
	}
	return notes
}

// Autoscalers returns those that have the workload as their target.
func Autoscalers(pass *diagnose.Pass) []*autoscalingv1.HorizontalPodAutoscaler {
	all, _ := diagnose.Lookup[*autoscalingv1.HorizontalPodAutoscaler](pass, pass.Beside(model.Autoscaler, ""))
	return lists.Filter(all, func(hpa *autoscalingv1.HorizontalPodAutoscaler) bool {
		return hpa.Spec.ScaleTargetRef.Kind == pass.Kind.Name() && hpa.Spec.ScaleTargetRef.Name == pass.Name
	})
}
