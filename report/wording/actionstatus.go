package wording

import (
	"cmp"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/timeline"
)

// ActionStatus follows the user's last action to its end. It is empty if there was none.
func ActionStatus(v *model.Verdict, now time.Time) (story string, grade model.Grade) {
	if len(v.Actions) == 0 {
		return "", model.Passed
	}
	last := v.Actions[len(v.Actions)-1]
	switch generation := v.Object.GetGeneration(); {
	case last.Outcome == model.AlreadyDone:
		return last.String(), model.Passed
	case last.Outcome != model.Applied:
		return last.String(), model.Fails
	case !v.Shows(last.Own()) || !v.Observed && (generation == last.Generation || last.HolderVersion != ""):
		return last.Summary + ": sent, waiting for the controller", model.Caution
	case v.Reverted():
		by := cmp.Or(timeline.Latest(v.Rollout).Program(), "someone else")
		return last.Summary + ": reverted by " + by + ", which put the bad revision back", model.Fails
	case v.TemplateWritten().Manager != model.FieldManager && v.TemplateWritten().Time.After(last.Time):
		return "", model.Passed // a later release is another story
	case last.Action == model.Abort:
		return abortStatus(v, last)
	case last.Action == model.Pause || last.Action == model.Finish || last.Action == model.LiftHold:
		return last.Summary + ": done", model.Passed
	case v.State == model.Complete && (last.Action == model.Undo || last.Action == model.DeletePod):
		return recovery(v, last, now)
	case v.State == model.Complete:
		return last.Summary + ": finished", model.Passed
	case v.Undo.Blocker != nil:
		return last.Summary + ": done; one more step is needed", model.Caution
	case v.State == model.Held && v.Canary != nil:
		return last.Summary + ": done; it waits for you again", model.Passed
	case v.State.Failing():
		return last.Summary + ": done, but it is " + string(v.State), model.Fails
	}
	return last.Summary + ": done, following it", model.Caution
}

// releaseUndoStatus is that of the first member that was taken back, unless another has not got over its fault.
func releaseUndoStatus(r *model.Release, now time.Time) (story string, grade model.Grade) {
	undone := lists.First(timeline.TakenBack(r))
	if undone == nil {
		return "", model.Passed
	}
	if story, grade = ActionStatus(undone, now); story == "" || grade == model.Fails {
		return story, grade
	}
	last := undone.Actions[len(undone.Actions)-1]
	for _, v := range r.Members {
		if v == undone || len(v.Faults) == 0 || v.State == model.Progressing {
			continue
		}
		if other := advice.RecoveryOf(v, last.Time, now.Add(-v.ClockShift), advice.SettlingTime); other.Proof == advice.NotRecovered {
			return last.Summary + ": done. As for " + v.Name + ", " + other.Words, model.Fails
		}
	}
	return story, grade
}

func abortStatus(v *model.Verdict, last model.ActionRecord) (story string, grade model.Grade) {
	switch c := v.Canary; {
	case !c.IsAborted():
		return "", model.Passed // someone has retried it since
	case c.Wait.For != "":
		return last.Summary + ": done, following it", model.Caution
	default:
		return last.Summary + ": done; " + c.StableLabel() + " has all the traffic", model.Passed
	}
}

var proofGrades = map[advice.Proof]model.Grade{
	advice.Recovered: model.Passed, advice.OldPodsServe: model.Passed, advice.Unproven: model.Caution, advice.NotRecovered: model.Fails,
}

func recovery(v *model.Verdict, last model.ActionRecord, now time.Time) (story string, grade model.Grade) {
	r := advice.RecoveryOf(v, last.Time, now.Add(-v.ClockShift), advice.SettlingTime)
	return last.Summary + ": " + r.Words, proofGrades[r.Proof]
}
