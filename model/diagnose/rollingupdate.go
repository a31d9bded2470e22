package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

var causeRollingUpdateAbandoned = declare(Cause{
	ID: "rolling-update-abandoned", Stage: Controlling, Grace: kinds.ClientPause,
	Meaning: "A `kubectl rolling-update` has stopped half way.",
	Fix:     "Run the same kubectl rolling-update again to resume.",
})

func rollingUpdateAbandoned(f *facts) *finding {
	if f.Pair == nil || f.done() || !f.PodsSeen() {
		return nil
	}
	if waitsForAPod := f.New.Count(model.Serving) < f.newPods(); waitsForAPod {
		return nil
	}
	x := causeRollingUpdateAbandoned.found(f.lastActivity(), "its kubectl rolling-update has stopped",
		f.pairProgress()+", and nothing has moved for "+f.ago(f.lastActivity()))
	x.quiet = true
	x.add("Only the client drives it, so that was likely interrupted; nothing in the cluster will carry on.")
	if f.Pair.RollingBack {
		x.fix = "Undo again to finish going back."
	}
	return x
}

func (f *facts) pairProgress() string {
	direction := "kubectl rolling-update"
	if f.Pair.RollingBack {
		direction = "rollback of a rolling-update"
	}
	return fmt.Sprintf("The %s from %s to %s is at %s", direction, f.Old[0].Name, f.New.Name, f.Updated())
}

// tellProgress says how far a pair had come when its controllers stopped acting.
func tellProgress(f *facts, found Properties, a *account) {
	if f.Pair != nil && found.NoControllerActs {
		a.add("%s.", f.pairProgress())
	}
}

// leftOver notes the old controller of a pair that is complete.
func leftOver(d *diagnosis) []string {
	if d.Pair == nil || d.state != model.Complete {
		return nil
	}
	return []string{fmt.Sprintf("%s has no pods left, and can be deleted.", d.Old[0].Ref)}
}

// lookalikes notes controllers whose selector differs in one label, as those of a hand-made rolling update do.
func lookalikes(d *diagnosis) (notes []string) {
	own, ok := d.Object.(*corev1.ReplicationController)
	if !ok || d.Pair != nil {
		return nil
	}
	controllers, _ := lookup[*corev1.ReplicationController](d.facts, d.ref(model.ReplicationController, ""))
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
