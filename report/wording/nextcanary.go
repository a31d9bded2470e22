package wording

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
)

// nextForCanary says what a person can do about an unpromoted revision. ok is false if the usual advice holds.
func nextForCanary(v *model.Verdict, hints Hints) (sentence, command string, ok bool) {
	c := v.Canary
	if v.PromotesByCopy {
		return nextWithPrimary(v, hints)
	}
	if !v.Promotable || !c.Unpromoted || v.New == nil {
		return "", "", false
	}
	abortsFirst := plan.Meant(model.Undo, v) == model.Abort
	switch {
	case c.Aborted && v.Undo.Target != nil && v.Undo.Target == c.Stable && v.Undo.Done == "":
		sentence, command = nextWhenAborted(v, hints)
	case v.State.Failing() && abortsFirst && v.Undo.Futility() == "":
		what := "it, which gives all traffic back to " + c.StableLabel()
		sentence, command = offer{hints.UndoKey, "aborts", "Abort", what, []string{"abort"}}.in(hints, v)
		sentence = text.Join(" ", sentence, v.Undo.Caveats(), forward(v))
	case v.StandingUndo() != nil && v.Undo.Done != "" && !v.State.Failing() && !v.Paused && c.AtStep():
		what := "the steps that the undo has left"
		sentence, command = offer{hints.PromoteFullyKey, "skips", "Skip", what, []string{"promote", "--full"}}.in(hints, v)
	case v.State == model.Held && !v.Paused:
		sentence, command = nextWhenHeld(v, hints, abortsFirst)
	default:
		return "", "", false
	}
	return sentence, command, true
}

func nextWithPrimary(v *model.Verdict, hints Hints) (sentence, command string, ok bool) {
	c := v.Canary
	switch {
	case !c.Unpromoted || c.Stable == nil || v.New == nil || v.Undo.Target != c.Stable || c.Stable.Count(model.Serving) == 0:
		return "", "", false
	case c.Aborted:
		sentence, command = nextWhenAborted(v, hints)
		return sentence, command, true
	case c.Running && v.State.Failing() && !v.Blame.IsExternal():
		const ending = "The primary serves %s. %s gives the canary up at its deadline or when its checks fail, " +
			"and an undo does not hasten that."
		return text.Join(" ", fmt.Sprintf(ending, c.StableLabel(), c.Tool), forward(v)), "", true
	}
	return "", "", false
}

func nextWhenHeld(v *model.Verdict, hints Hints, abortsFirst bool) (sentence, command string) {
	sentence, command = offer{hints.PromoteKey, "promotes", "Promote", "it", []string{"promote"}}.in(hints, v)
	stable := v.Canary.StableLabel()
	switch {
	case abortsFirst && hints.UndoKey != "":
		sentence += " " + hints.UndoKey + " aborts it, back to " + stable + "."
	case abortsFirst:
		sentence = "Promote it, or abort it to go back to " + stable + "."
	}
	if compared := v.Comparison; compared != nil && compared.Failure.IsNews() {
		return "It may be worse than " + stable + ", so read its log before you go on. " + sentence, ""
	}
	return sentence, command
}

func nextWhenAborted(v *model.Verdict, hints Hints) (sentence, command string) {
	c := v.Canary
	standing := text.Capital(c.StableLabel()) + " serves, but the spec still asks for " + v.New.Label() + "."
	if c.Wait.For != "" {
		standing = "It is going back to " + c.StableLabel() + "."
	}
	what := "the spec to " + c.StableLabel()
	sentence, command = offer{hints.UndoKey, "undoes", "Undo", what, []string{"undo"}}.in(hints, v)
	again := "Or retry it."
	switch {
	case v.PromotesByCopy:
		again = "A restart tries it again."
	case hints.RetryKey != "":
		again = hints.RetryKey + " retries it."
	}
	if plan.Disabled(model.Undo, v) != nil {
		sentence, command = "Deploy a fix, or the earlier template.", ""
	}
	if len(c.FailedChecks) > 0 && c.FailedChecks[0].Result == model.CheckErred {
		return text.Join(" ", standing, v.Next, again), "" // the release may well be sound
	}
	if v.Undo.Reversion.Threatens() {
		return text.Join(" ", standing, "Revert or fix it in Git.", again), ""
	}
	return text.Join(" ", standing, sentence, again), command
}
