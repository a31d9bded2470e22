package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// Hints says how the user would act: with a key, with a command, or not at all.
type Hints struct {
	UndoKey, ResumeKey, TerminationKey, SaveKey string
	// Command starts a command line, up to the subcommand; Flags end it.
	Command string
	Flags   []string
}

// Next says what to do, and gives the command for it if the hints has commands.
func Next(v *model.Verdict, now time.Time, hints Hints) (sentence, command string) {
	const recent = time.Hour
	undo := v.Undo
	// offer takes a verb as it follows a key, and as an order.
	offer := func(key, does, do, what string, arguments ...string) (string, string) {
		switch {
		case key != "":
			return key + " " + does + " " + what + ".", ""
		case hints.Command != "":
			return do + " " + what + ".", hints.Command + " " + text.Command(slices.Concat(arguments, []string{v.String(), "-n", v.Namespace}, hints.Flags)...)
		}
		return do + " " + what + ".", ""
	}
	switch {
	case v.State == model.Held && v.Paused:
		return offer(hints.ResumeKey, "resumes", "Resume", "the rollout", "resume")
	case v.State == model.Complete && v.OnePerNode && v.Wanted == 0 && undo.Target != nil:
		sentence, command = offer(hints.UndoKey, "undoes", "undo", "to "+undo.Target.Label(), "undo")
		return "If it is meant to run somewhere, " + sentence, command
	case v.State == model.Complete && len(v.Gone) > 0 && hints.TerminationKey != "":
		return fmt.Sprintf("%s shows how the deleted pods ended; %s saves a report.", hints.TerminationKey, hints.SaveKey), ""
	case v.State == model.Complete && undo.Target != nil && hints.UndoKey != "" && now.Sub(v.Began()) < recent && len(v.Actions) == 0:
		return fmt.Sprintf("If it serves errors all the same, %s undoes to %s.", hints.UndoKey, undo.Target.Label()), ""
	case !v.State.Failing():
		return v.Next, ""
	case undo.Blocker != nil:
		return offer(hints.UndoKey, "deletes", "Delete", "pod "+undo.Blocker.Name+", so that it can go on", "undo", "--delete-blocking-pod")
	case undo.Target == nil:
		return text.Join(" ", v.Next, undo.Reason), ""
	case undo.Unmet:
		return text.Join(" ", undo.Futile, "Restore that first.", forward(v)), ""
	case undo.Futile != "" && v.Next != "":
		return text.Join(" ", undo.Futile, undo.Caveat, "Instead, "+lowerFirst(v.Next)), ""
	case undo.Futile != "":
		return text.Join(" ", undo.Futile, undo.Caveat), ""
	case v.Pair != nil && v.Pair.RollingBack:
		return offer(hints.UndoKey, "finishes", "Finish", "going back to "+v.New.Name, "undo")
	}
	where := undo.Reason
	if undo.Verified {
		where = "which is serving now"
	}
	arguments := []string{"undo"}
	if !undo.Verified && undo.Target != v.Old[0] { // another run of rolltop will not have seen what this one has
		arguments = append(arguments, fmt.Sprint("--to-revision=", undo.Target.Number))
	}
	sentence, command = offer(hints.UndoKey, "undoes", "Undo", "to "+undo.Target.Label()+", "+where, arguments...)
	return text.Join(" ", sentence, undo.Caveat, forward(v)), command
}

func forward(v *model.Verdict) string {
	if v.Next == "" {
		return ""
	}
	return "To go forward instead: " + lowerFirst(v.Next)
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
