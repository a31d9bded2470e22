package diagnose

import (
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

// notes are worth knowing, and are not causes.
func (d *diagnosis) notes() []string {
	notes := slices.Concat(d.undoNotes(), d.unseenParts())
	if d.main() == nil || !d.main().cause.BlamesNode {
		notes = append(notes, d.strandedNotes()...)
	}
	for _, other := range d.Overlaps[:min(2, len(d.Overlaps))] {
		notes = append(notes, fmt.Sprintf("Its selector overlaps with %s, whose pods are not counted here.", other))
	}
	if d.state == model.Complete {
		notes = slices.Concat(notes, d.blemishes(), d.unseenNeighbours())
	} else {
		notes = append(notes, d.autoscaler()...)
	}
	return slices.Concat(notes, d.flaggerNotes(), d.trialNotes(), d.lookalikes(), d.likelyLostServices(), d.comparisonNotes())
}

func (d *diagnosis) unseenParts() (notes []string) {
	note := func(part string, status model.Status) {
		if status == model.Forbidden {
			notes = append(notes, "Its "+part+" are unseen: you may not list them.")
		}
	}
	if isTheCause := d.state == model.Unknown && !d.statusSaysEnough(); !isTheCause {
		note("pods", d.Visibility.Pods)
	}
	note("revisions", d.Visibility.Revisions)
	note("events", d.Visibility.Events)
	if d.Visibility.Events == model.Failed {
		notes = append(notes, "Its events could not be read.")
	}
	return notes
}

// blemishes are what a complete rollout should not pass over in silence.
func (f *facts) blemishes() (notes []string) {
	if f.Object.GetDeletionTimestamp() != nil {
		notes = append(notes, "It is being deleted.")
	}
	if e := first(filter(f.Events[f.UID()], f.isComplaint)); e != nil { // events are not worth waiting for here
		notes = append(notes, fmt.Sprintf("Its controller warned %s ago: %s: %s.", f.ago(e.Last), e.Reason, quote(e.Message)))
	}
	if note := f.recentRestart(); note != "" {
		notes = append(notes, note)
	}
	if note := f.recentEviction(); note != "" {
		notes = append(notes, note)
	}
	isLeaving := func(p *model.Pod) bool { return p.Terminating() && !f.IsStranded(p) }
	if leaving := f.CountOld(isLeaving); leaving > 0 {
		notes = append(notes, text.Count(leaving, "old pod")+" still shutting down.")
	}
	if f.Pair != nil {
		notes = append(notes, fmt.Sprintf("%s has no pods left, and can be deleted.", f.Old[0].Ref))
	}
	return notes
}

func (f *facts) recentRestart() string {
	for _, pod := range f.pods {
		c := pod.Suspect()
		if exit := c.Failure(); exit != nil && pod.Active() && f.age(exit.FinishedAt.Time) < upstream.CrashBackOffReset {
			return fmt.Sprintf("In pod %s, %s ended %s ago (%s) and was restarted.",
				pod.Name, c, f.ago(exit.FinishedAt.Time), model.ExitOf(exit).Brief())
		}
	}
	return ""
}

func (f *facts) autoscaler() (notes []string) {
	scaledBy := func(e metav1.ManagedFieldsEntry) bool {
		return e.Subresource == "scale" && e.Manager == controllerManager
	}
	if !slices.ContainsFunc(f.Object.GetManagedFields(), scaledBy) {
		return nil
	}
	for _, hpa := range f.autoscalers() {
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

// lookalikes names controllers whose selector differs in one label, as those of a hand-made rolling update do.
func (f *facts) lookalikes() (notes []string) {
	own, ok := f.Object.(*corev1.ReplicationController)
	if !ok || f.Pair != nil {
		return nil
	}
	controllers, _ := lookup[*corev1.ReplicationController](f, f.ref(model.ReplicationController, ""))
	for _, other := range controllers {
		differences := 0
		for key, value := range own.Spec.Selector {
			if other.Spec.Selector[key] != value {
				differences++
			}
		}
		switch {
		case other.UID == own.UID || len(other.Spec.Selector) != len(own.Spec.Selector):
		case differences == 0:
			notes = append(notes, fmt.Sprintf(
				"ReplicationController %s has the same selector.", other.Name))
		case differences == 1 && len(own.Spec.Selector) > 1:
			notes = append(notes, fmt.Sprintf(
				"ReplicationController %s is possibly related: its selector differs in one label.", other.Name))
		}
	}
	return notes
}
