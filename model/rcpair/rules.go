package rcpair

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
)

var causeAbandoned = diagnose.Declare(diagnose.Cause{
	ID: "rolling-update-abandoned", Stage: diagnose.Controlling, Grace: ClientPause,
	Meaning: "A `kubectl rolling-update` has stopped half way.",
	Fix:     "Run the same kubectl rolling-update again to resume.",
})

// Abandoned finds a pair in which nothing has moved, although no pod is being waited for.
func Abandoned(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Pair == nil || pass.Done() || !pass.PodsSeen() {
		return nil
	}
	if waitsForAPod := pass.New.Count(model.Serving) < pass.NewPods(); waitsForAPod {
		return nil
	}
	x := causeAbandoned.Found(pass.LastActivity(), "its kubectl rolling-update has stopped",
		pairProgress(pass)+", and nothing has moved for "+pass.Ago(pass.LastActivity()))
	x.Quiet = true
	x.Add("Only the client drives it, so that was likely interrupted; nothing in the cluster will carry on.")
	if pass.Pair.RollingBack {
		x.Fix = "Undo again to finish going back."
	}
	return x
}

func pairProgress(pass *diagnose.Pass) string {
	direction := "kubectl rolling-update"
	if pass.Pair.RollingBack {
		direction = "rollback of a rolling-update"
	}
	return fmt.Sprintf("The %s from %s to %s is at %s", direction, pass.Old[0].Name, pass.New.Name, pass.Updated())
}

// TellProgress says how far a pair had come when its controllers stopped acting.
func TellProgress(pass *diagnose.Pass, found diagnose.Properties, out *diagnose.Text) {
	if pass.Pair != nil && found.NoControllerActs {
		out.Add("%s.", pairProgress(pass))
	}
}

// NoteLeftOver notes the old controller of a pair that is complete.
func NoteLeftOver(d *diagnose.Diagnosis) []string {
	if d.Pair == nil || d.State != model.Complete {
		return nil
	}
	return []string{fmt.Sprintf("%s has no pods left, and can be deleted.", d.Old[0].Ref)}
}

// NoteLookalikes notes controllers whose selector differs in one label, as those of a hand-made rolling update do.
func NoteLookalikes(d *diagnose.Diagnosis) (notes []string) {
	own, ok := d.Object.(*corev1.ReplicationController)
	if !ok || d.Pair != nil {
		return nil
	}
	controllers, _ := diagnose.Lookup[*corev1.ReplicationController](d.Pass, d.Beside(model.ReplicationController, ""))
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
