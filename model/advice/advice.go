// Package advice is the one assessment of going back: to which revision, what speaks against it, and whether it has
// worked. NEXT, plans and the unattended undo all ask it, for a workload and for a Helm release alike.
package advice

import (
	"fmt"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
)

// Ask returns what has been read for a need, and has it read if it has not been.
type Ask func(model.Need) model.Answer

// A workload is a verdict at one moment.
type workload struct {
	*model.Verdict
	now time.Time
}

func (w workload) ago(t time.Time) string { return text.Age(max(0, w.now.Sub(t))) }

// For says where an undo of a workload would go, and what speaks against that. It reads all of the verdict but Undo.
func For(v *model.Verdict, now time.Time, ask Ask) model.Advice {
	w := workload{v, now}
	undo := w.chooseTarget()
	undo.Done = w.alreadyUndone(undo.Target)
	switch {
	case v.Blame != nil && v.Blame.BlocksRollout:
		undo.Blocker = v.Blame.Pod
	case undo.Target != nil:
		undo.Objections = w.assess(undo.Target, w.unmetNeed(undo.Target, ask))
		undo.Objections = append(undo.Objections, w.passedOver(undo)...)
	}
	undo.Release = w.releaseToUndo(undo, ask)
	return undo
}

// alreadyUndone says who has undone the workload, if that is where it stands. It is empty if the revision that they
// went to fails too and there is a sound one before it, since a further undo then goes further back.
func (w workload) alreadyUndone(target *model.Revision) string {
	canGoFurther := target != nil && w.pastFlaw(target) == nil && !w.WentBackFrom(target)
	failsToo := w.State.Failing() && (w.FailingPods(w.New) > 0 || w.New.Count((*model.Pod).Active) == 0)
	if failsToo && canGoFurther {
		return ""
	}
	if note := w.StandingUndo(); note != nil {
		if note.Redo {
			return ""
		}
		return "it was undone " + note.Account(w.now)
	}
	if len(w.Old) == 0 || !w.WentBackFrom(w.Old[0]) {
		return ""
	}
	if last := timeline.Latest(w.Rollout); last.Manager != "" && !timeline.ByDeployTool(w.Rollout, last) {
		tool, _, _ := strings.Cut(last.Program(), " ")
		return fmt.Sprintf("it was undone with %s %s ago", tool, w.ago(last.Time))
	}
	return ""
}
