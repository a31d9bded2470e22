package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
)

// Hints says how the user would act: with a key, with a command, or not at all.
type Hints struct {
	UndoKey, ResumeKey, LiftKey, TerminationKey, SaveKey string
	PromoteKey, PromoteFullyKey, RetryKey                string
	// Command starts a command line, up to the subcommand; Flags end it.
	Command string
	Flags   []string
	// ReleaseTold says that the release's own NEXT is shown too, so that a member offers no undo of its own.
	ReleaseTold bool
	// ReadOnly says that the user has turned the actions off, or lacks the right to them.
	ReadOnly bool
}

// An offer is an action that NEXT proposes.
type offer struct {
	key string
	// does is its verb as it follows a key, and do as an order. what ends the sentence.
	does, do, what string
	arguments      []string
}

func (o offer) in(hints Hints, v *model.Verdict) (sentence, command string) {
	if o.key != "" {
		return o.key + " " + o.does + " " + o.what + ".", ""
	}
	return hints.order(o.do + " " + o.what + "."), hints.commandLine(o.arguments, v.String(), "-n", v.Namespace)
}

// order addresses a sentence to someone else, if the user cannot act on it.
func (h Hints) order(sentence string) string {
	if h.ReadOnly {
		return "Someone who may change it can " + lowerFirst(sentence)
	}
	return sentence
}

// commandLine is ready to paste, or empty if the hints have no commands.
func (h Hints) commandLine(action []string, subject ...string) string {
	if h.Command == "" {
		return ""
	}
	return h.Command + " " + text.Command(slices.Concat(action, subject, h.Flags)...)
}

// Next says what to do, and gives the command for it if the hints have commands.
func Next(v *model.Verdict, now time.Time, hints Hints) (sentence, command string) {
	if sentence, command, ok := nextForCanary(v, hints); ok {
		return sentence, command
	}
	if v.State.Failing() {
		return nextWhenFailing(v, hints)
	}
	const recent = time.Hour
	undo := v.Undo
	hasCulprit := len(v.Causes) > 0 && v.Causes[0].Culprit != model.Ref{} // which going on would make worse
	switch {
	case v.State == model.Held && v.Paused && v.Comparison.NewLogsUnread():
		return "The new pods' logs could not be read, so look at them before you resume it.", ""
	case v.State == model.Held && v.Paused && !hasCulprit:
		return offer{hints.ResumeKey, "resumes", "Resume", "the rollout", []string{"resume"}}.in(hints, v)
	case plan.Meant(model.Undo, v) == model.Finish:
		return offer{hints.UndoKey, "finishes", "Finish", "the undo", []string{"finish"}}.in(hints, v)
	case plan.Disabled(model.Finish, v) == nil:
		return offer{"", "", "Finish", "the undo with rolltop finish", []string{"finish"}}.in(hints, v)
	case v.State != model.Complete:
		return v.Next, ""
	case plan.Disabled(model.LiftHold, v) == nil && !hints.ReleaseTold:
		sentence, command = offer{hints.LiftKey, "lifts", "lift", "the hold", []string{"lift-hold"}}.in(hints, v)
		return afterTheFix(v, sentence), command
	case v.StandingUndo() != nil && v.Owner().DeploysFromGit() && !hints.ReleaseTold:
		return lastingFix(v), ""
	case v.OnePerNode && v.Wanted == 0 && undo.Advised():
		what := "to " + undo.Target.Label()
		sentence, command = offer{hints.UndoKey, "undoes", "undo", what, []string{"undo"}}.in(hints, v)
		return "If it is meant to run somewhere, " + sentence, command
	case len(v.Gone) > 0 && hints.TerminationKey != "":
		return fmt.Sprintf("%s shows how the deleted pods ended; %s saves a report.",
			hints.TerminationKey, hints.SaveKey), ""
	case undo.Release.Exists() && undo.Done != "" && !hints.ReleaseTold: // only its template has gone back
		sentence, command = takeReleaseBack(v, hints)
		return "The config that the deploy changed is still in place. " + sentence, command
	case hints.UndoKey == "" || now.Sub(v.Began()) >= recent || len(v.Actions) > 0:
	case undo.Release.Exists():
		return fmt.Sprintf("If this deploy is at fault, %s takes release/%s back.", hints.UndoKey, undo.Release.Name), ""
	case undo.Advised():
		return fmt.Sprintf("If this deploy is at fault, %s undoes to %s.", hints.UndoKey, undo.Target.Label()), ""
	}
	return v.Next, ""
}

func nextWhenFailing(v *model.Verdict, hints Hints) (sentence, command string) {
	undo, missing := v.Undo, v.Undo.Objections.OfKind(model.NeedMissing)
	switch {
	case plan.Meant(model.Undo, v) == model.Finish:
		return offer{hints.UndoKey, "finishes", "Finish", "the undo", []string{"finish"}}.in(hints, v)
	case undo.Blocker != nil:
		what := "pod " + undo.Blocker.Name + ", so that it can go on"
		return offer{hints.UndoKey, "deletes", "Delete", what, []string{"undo", "--delete-blocking-pod"}}.in(hints, v)
	case hints.ReleaseTold && (undo.Release.Exists() || undo.Advised()):
		return forward(v), ""
	case undo.Release.Exists():
		sentence, command = takeReleaseBack(v, hints)
		return text.Join(" ", sentence, openQuestion(v), whyTheRelease(v), forward(v)), command
	case undo.Target == nil:
		return text.Join(" ", v.Next, undo.Reason, forwardFromFirst(v)), ""
	case missing != nil:
		return text.Join(" ", missing.Evidence, "Restore that first.", forward(v)), ""
	case undo.Futility() != "" && v.Next != "":
		return text.Join(" ", undo.Futility(), undo.Caveats(), "Instead, "+lowerFirst(v.Next)), ""
	case undo.Futility() != "":
		return text.Join(" ", undo.Futility(), undo.Caveats()), ""
	case undo.Done != "":
		return text.Join(" ", text.Capital(undo.Done)+", and there is no sound revision further back.", v.Next), ""
	case v.Pair != nil && v.Pair.RollingBack:
		return offer{hints.UndoKey, "finishes", "Finish", "going back to " + v.New.Name, []string{"undo"}}.in(hints, v)
	}
	where := undo.Reason
	if undo.Verified {
		where = "which is serving now"
	}
	arguments := []string{"undo"}
	if !undo.Verified && undo.Target != v.Old[0] { // another run of rolltop will not have seen all that this one has
		arguments = append(arguments, fmt.Sprint("--to-revision=", undo.Target.Number))
	}
	what := "to " + undo.Target.Label() + ", " + where
	sentence, command = offer{hints.UndoKey, "undoes", "Undo", what, arguments}.in(hints, v)
	return text.Join(" ", sentence, stepsAgain(v), reversion(v), undo.Caveats(), forward(v)), command
}

func takeReleaseBack(v *model.Verdict, hints Hints) (sentence, command string) {
	target := "release/" + v.Undo.Release.Name
	if hints.UndoKey != "" {
		return hints.UndoKey + " takes " + target + " back.", ""
	}
	return hints.order("Take " + target + " back."), hints.commandLine([]string{"undo", target}, "-n", v.Namespace)
}

// openQuestion is what the rule that found a fault leaves for a person to weigh, however they go back.
func openQuestion(v *model.Verdict) string {
	if v.Blame == nil {
		return ""
	}
	if advice.IsBlamedByTimingAlone(v) {
		return "That deploy did not change " + v.Name + ", so only the timing ties the two."
	}
	if o := v.Blame.Objections.AtLeast(model.Risk); o != nil && o.Gravity == model.Risk {
		return o.Evidence
	}
	return ""
}

// whyTheRelease says what an undo of the workload alone would leave as it is.
func whyTheRelease(v *model.Verdict) string {
	const alone = "An undo of this workload alone would not restore "
	config, missing := v.Undo.Objections.OfKind(model.ConfigStays), v.Undo.Objections.OfKind(model.NeedMissing)
	switch edited := v.Blame.EditedConfig; {
	case edited != model.Ref{}:
		return fmt.Sprintf("%s%s %s.", alone, edited.Kind, edited.Name)
	case config != nil:
		return alone + "the config that the deploy changed."
	case missing != nil:
		return fmt.Sprintf("%s%s %s.", alone, missing.About.Kind, missing.About.Name)
	}
	return ""
}

func stepsAgain(v *model.Verdict) string {
	if c := v.Canary; c != nil && len(c.Steps) > 0 && !slices.Contains(c.Trusted, v.Undo.Target) {
		if v.PromotesByCopy {
			return "That runs every step again."
		}
		return "That runs every step again, unless you then promote it fully."
	}
	return ""
}

func forward(v *model.Verdict) string {
	if v.Next == "" {
		return ""
	}
	return "To go forward instead: " + lowerFirst(v.Next)
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }
