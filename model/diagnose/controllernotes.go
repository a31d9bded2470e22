package diagnose

import (
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

// overlappingSelectors notes other workloads whose pods match the selector.
func overlappingSelectors(d *diagnosis) (notes []string) {
	for _, other := range d.Overlaps[:min(2, len(d.Overlaps))] {
		notes = append(notes, fmt.Sprintf("Its selector overlaps with %s, whose pods are not counted here.", other))
	}
	return notes
}

// completeWithWarnings notes a deletion, or a warning of the controller's, that leaves the rollout complete.
func completeWithWarnings(d *diagnosis) (notes []string) {
	if d.state != model.Complete {
		return nil
	}
	if d.Object.GetDeletionTimestamp() != nil {
		notes = append(notes, "It is being deleted.")
	}
	for _, e := range d.Events[d.UID()] { // events are not worth waiting for here
		if d.isComplaint(e) {
			return append(notes, fmt.Sprintf("Its controller warned %s ago: %s: %s.", d.ago(e.Last), e.Reason, quote(e.Message)))
		}
	}
	return notes
}

// autoscalerAtWork notes the autoscaler that sets the replicas of a rollout which is not complete.
func autoscalerAtWork(d *diagnosis) (notes []string) {
	scaledBy := func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource == "scale" && e.Manager == controllerManager
	}
	if d.state == model.Complete || !slices.ContainsFunc(d.Object.GetManagedFields(), scaledBy) {
		return nil
	}
	for _, hpa := range d.autoscalers() {
		notes = append(notes, fmt.Sprintf("Autoscaler %s sets the replicas: it wants %d, of at most %d.",
			hpa.Name, hpa.Status.DesiredReplicas, hpa.Spec.MaxReplicas))
	}
	return notes
}

// autoscalers returns those that have the workload as their target.
func (f *facts) autoscalers() []*autoscalingv1.HorizontalPodAutoscaler {
	all, _ := lookup[*autoscalingv1.HorizontalPodAutoscaler](f, f.ref(model.Autoscaler, ""))
	return filter(all, func(hpa *autoscalingv1.HorizontalPodAutoscaler) bool {
		return hpa.Spec.ScaleTargetRef.Kind == f.Kind.Name() && hpa.Spec.ScaleTargetRef.Name == f.Name
	})
}
