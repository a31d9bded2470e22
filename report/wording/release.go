package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// namedMembers is how many of a release's members a sentence names.
const namedMembers = 8

// ReleaseTool is the tool in one lower-case word, as JSON has it.
func ReleaseTool(r *model.Release) string {
	if tool, ok := deployers.Of(r.Owner); ok {
		return tool.Program()
	}
	return string(model.Selection)
}

// ReleaseVersion goes after a release's name: "helm 14", "argocd 3fa91c2", or the tool alone.
func ReleaseVersion(r *model.Release) string {
	if number := r.Revision().Number; number > 0 {
		return fmt.Sprint(ReleaseTool(r), " ", number)
	}
	return text.Join(" ", ReleaseTool(r), r.Source)
}

// ReleaseImpact counts the members by state: "3 stuck, 5 complete".
func ReleaseImpact(r *model.Release) string {
	var parts []string
	for _, state := range model.States {
		if n := r.Count(state); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	if len(parts) == 0 {
		return "no rollouts"
	}
	return text.Count(len(r.Members), "rollout") + ": " + strings.Join(parts, ", ")
}

// ReleaseHeadline gives the state, its age and the impact.
func ReleaseHeadline(r *model.Release, now time.Time) line.Line {
	mark := themes.States[r.State]
	state := " " + strings.ToUpper(string(r.State)) + " " + text.Age(now.Sub(r.Since))
	return line.Mark(mark).Add(mark.Tone, state).Then(line.Space(3), line.New(themes.Plain, ReleaseImpact(r)))
}

// ReleaseSummary is the release's answer: why, what changed, and what next. Commands name context unless it is empty.
func ReleaseSummary(r *model.Release, context string, hints Hints) (lines []line.Line) {
	add := func(label string, tone themes.Tone, words string) {
		if words != "" {
			lines = append(lines, Labelled(label).Add(tone, words))
		}
	}
	label := "WHY"
	for _, cause := range r.Causes {
		if len(cause.Members) == 0 {
			add(label, themes.Plain, cause.Summary)
		} else {
			add(label, themes.Plain, cause.Brief+" ("+memberNames(cause.Members)+")")
		}
		add("LOG", themes.Strong, cause.Log)
		label = "ALSO"
	}
	if r.ToolState == model.Progressing {
		add("NOW", themes.Plain, fmt.Sprintf("Helm's revision %d is %s.", r.Revision().Number, r.Revision().Status))
	}
	add("CHANGED", themes.Plain, releaseChanges(r))
	add("NOTE", themes.Plain, strings.Join(r.Notes, " "))
	next, command := r.Next, HelmCommand(r, context)
	if next == "" && slices.ContainsFunc(r.Members, undoWouldHelp) {
		next, command = offerToTakeBack(r, hints)
	}
	if add("NEXT", themes.Plain, next); command != "" {
		lines = append(lines, Labelled("").Command(themes.Accent, command))
	}
	return lines
}

func undoWouldHelp(v *model.Verdict) bool { return v.State.Failing() && v.Undo.Advised() }

// offerToTakeBack is empty where the release has no name to pass, or the user cannot act.
func offerToTakeBack(r *model.Release, hints Hints) (sentence, command string) {
	switch {
	case r.Tool == model.Selection:
	case hints.UndoKey != "":
		return hints.UndoKey + " on the release's own row takes the whole release back.", ""
	case hints.Command != "":
		place := []string{"-n", r.Namespace}
		if slices.ContainsFunc(r.Members, func(v *model.Verdict) bool { return v.Namespace != r.Namespace }) {
			place = []string{"-A"}
		}
		return "Take the whole release back.", hints.commandLine([]string{"undo", r.Target()}, place...)
	}
	return "", ""
}

// HelmCommand is the command that goes with a release's next step, ready to paste, or empty.
func HelmCommand(r *model.Release, context string) string {
	if len(r.HelmCommand) == 0 {
		return ""
	}
	words := append([]string{"helm"}, r.HelmCommand...)
	if context != "" {
		words = append(words, "--kube-context", context)
	}
	return text.Command(words...)
}

// rollbackDelay is how long after an undo was confirmed Helm may record the rollback that carries it out.
const rollbackDelay = 10 * time.Second

func changedMembers(r *model.Release) string {
	takenBack := slices.DeleteFunc(slices.Clone(r.Members), func(v *model.Verdict) bool {
		undo := v.StandingUndo()
		return undo == nil || r.Revision().Created.Sub(undo.Time) > rollbackDelay
	})
	switch others := len(r.Members) - r.CountChanged(); {
	case len(r.Members) == 0:
		return ""
	case len(r.Changed) == 0 && len(takenBack) > 0:
		return memberNames(takenBack) + " (taken back)"
	case len(r.Changed) == 0 && len(r.Scaled) > 0:
		return ""
	case len(r.Changed) == 0:
		return "none of its rollouts"
	case others == 0:
		return memberNames(r.Changed)
	default:
		return fmt.Sprintf("%s (%d left as before)", memberNames(r.Changed), others)
	}
}

// releaseChanges gives "api and web (2 left as before); cache: replicas 1 → 0; edited configmap/api".
func releaseChanges(r *model.Release) string {
	parts := []string{changedMembers(r)}
	for _, scaled := range r.Scaled {
		parts = append(parts, scaled.Name+": "+podspec.Describe(scaled.Replicas))
	}
	var edited []string
	for _, ref := range r.Edited {
		edited = append(edited, ref.String())
	}
	if len(edited) > 0 {
		parts = append(parts, "edited "+text.List(edited, namedMembers))
	}
	return text.Join("; ", parts...)
}

func memberNames(members []*model.Verdict) string {
	var names []string
	for _, v := range members {
		names = append(names, v.Name)
	}
	return text.List(names, namedMembers)
}
