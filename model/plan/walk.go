package plan

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// A Walk moves the replicas of an interrupted kubectl rolling-update back, one step at a time.
type Walk struct {
	From, To *model.Revision
	// Size is where To ends, and Floor is the availability that no step goes below.
	Size, Floor int32
}

func walkBack(v *model.Verdict, now time.Time) *Plan {
	w := &Walk{From: v.New, To: v.Old[0], Size: v.Pair.Original}
	if v.Pair.RollingBack {
		w = &Walk{From: v.Old[0], To: v.New, Size: v.Wanted}
	}
	w.Floor = min(v.Available, w.Size)
	p := &Plan{
		Action: model.Undo, From: v.Rollout, Target: w.To, Walk: w, Summary: "undo to " + w.To.Name,
		Effect: fmt.Sprintf("%s goes from %d back to %d and %s to 0, a pod at a time, never with fewer than %d available. No controller is deleted.",
			w.To.Name, w.To.Scale.Wanted, w.Size, w.From.Name, w.Floor),
		Changes:  podspec.Diff(w.From.Template, w.To.Template, podspec.Masked),
		Requires: podspec.Requirements(v.Namespace, &w.To.Template.Spec),
	}
	for _, revision := range v.Revisions() {
		if edit := model.LastEdit(revision.Object); now.Sub(edit.Time) < kinds.ClientPause && edit.Manager != model.FieldManager {
			p.warn("%s was scaled %s ago: stop kubectl rolling-update first if it still runs", revision.Name, text.Age(now.Sub(edit.Time)))
			break
		}
	}
	if v.Undo.Futile != "" && !v.Undo.Unmet {
		p.warn("%s", v.Undo.Futile)
	}
	return p
}

// Mark returns the patch that turns the pair round, as kubectl's own --rollback does, so that it can be resumed.
func (w *Walk) Mark() []byte {
	var ops patch
	ops.test("/metadata/uid", encode(w.To.UID()))
	ops.test("/spec/replicas", encode(w.To.Scale.Wanted))
	ops.annotate("/metadata", w.To.Object.GetAnnotations(), kinds.SourceAnnotation, kinds.SourceID(w.From.Object))
	ops.annotate("/metadata", w.To.Object.GetAnnotations(), kinds.DesiredAnnotation, fmt.Sprint(w.Size))
	return encode(ops)
}

// A Step scales one controller.
type Step struct {
	Controller *corev1.ReplicationController
	Replicas   int32
}

// Next returns the step to take now, or nil if it is time to wait.
func (w *Walk) Next(from, to *corev1.ReplicationController) (step *Step, done bool) {
	leaving, arriving := *from.Spec.Replicas, *to.Spec.Replicas
	if room := min(w.Size, w.Size+1-leaving); room > arriving {
		return &Step{to, room}, false
	}
	if leaving == 0 {
		return nil, true
	}
	settled := func(rc *corev1.ReplicationController) bool {
		return rc.Status.ObservedGeneration >= rc.Generation && rc.Status.Replicas <= *rc.Spec.Replicas
	}
	// A controller removes its unready pods first, so only the available ones that are still needed must stay.
	needed := max(0, min(from.Status.AvailableReplicas, w.Floor-to.Status.AvailableReplicas))
	if settled(from) && settled(to) && needed < leaving {
		return &Step{from, needed}, false
	}
	return nil, false
}

// Patch applies only if nothing else has scaled the controller.
func (s *Step) Patch() []byte {
	var ops patch
	ops.test("/metadata/uid", encode(s.Controller.UID))
	ops.test("/spec/replicas", encode(*s.Controller.Spec.Replicas))
	ops.do("replace", "/spec/replicas", encode(s.Replicas))
	return encode(ops)
}
