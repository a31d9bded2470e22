package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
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
		return text.Join(" ", ReleaseTool(r), fmt.Sprint(number), r.Source)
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
	mark := StateMark(r.State, r.Health)
	state := " " + strings.ToUpper(string(r.State)) + " " + text.Age(now.Sub(r.Since))
	return line.Mark(mark).Add(mark.Tone, state).Then(line.Space(3), line.New(themes.Plain, ReleaseImpact(r)), healthWord(r.State, r.Health))
}

// ReleaseSummary is the release's answer: why, what changed, and what next. Commands name context unless it is empty.
func ReleaseSummary(r *model.Release, now time.Time, context string, hints Hints) (lines []line.Line) {
	add := func(label string, tone themes.Tone, words string) {
		if words != "" {
			lines = append(lines, Labelled(label).Add(tone, words))
		}
	}
	if story, grade := releaseUndoStatus(r, now); story != "" {
		lines = append(lines, Labelled("YOU").Then(Check(model.Check{Grade: grade, Text: story})))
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
	if r.ToolState == model.Progressing && r.Activity != "" {
		add("NOW", themes.Plain, r.Activity+".")
	}
	add("CHANGED", themes.Plain, releaseChanges(r))
	add("NOTE", themes.Plain, strings.Join(r.AllNotes(), " "))
	for _, row := range GroundRows(r.Grounds) {
		lines = append(lines, row.Line)
	}
	next, command := ReleaseNext(r, context, hints)
	if add("NEXT", themes.Plain, next); command != "" {
		lines = append(lines, Labelled("").Command(themes.Accent, command))
	}
	return lines
}

// ReleaseNext says what to do about a release, and gives the one command for it if the hints have commands.
// The command names context unless that is empty.
func ReleaseNext(r *model.Release, context string, hints Hints) (sentence, command string) {
	switch r.NextStep {
	case model.UndoRelease:
		return r.Next, hints.commandLine([]string{"undo", r.Target()}, "-n", r.Helm.Namespace)
	case model.ForgetHelmRevision:
		return r.Next, model.Ref{Namespace: r.Helm.Namespace}.Kubectl("delete", "secret", r.Revision().Secret).In(context)
	case model.RevertCommit:
		if r.Delivery.Commit() == "" {
			return r.Next, ""
		}
		return r.Next + " Or revert the commit:", gitRevert(r.Delivery.Commit())
	case model.LiftReleaseHold:
		undone := lists.First(lists.Filter(r.Members, func(v *model.Verdict) bool { return v.StandingUndo() != nil }))
		if hints.LiftKey != "" {
			return afterTheFix(undone, hints.LiftKey+" lifts the hold."), ""
		}
		return afterTheFix(undone, "lift the hold."), hints.commandLine([]string{"lift-hold", r.Target()}, "-n", cmp.Or(undone, r.Members[0]).Namespace)
	case model.ReadHelmHistory:
		words := []string{"helm", "history", r.Helm.Name, "-n", r.Helm.Namespace}
		if context != "" {
			words = append(words, "--kube-context", context)
		}
		return r.Next, text.Command(words...)
	}
	mended := advice.MendedByUndo(r)
	switch {
	case r.Next != "" || r.Tool == model.Selection:
		return r.Next, ""
	case mended == nil:
		return whyNotTakenBack(r), ""
	}
	caveats := text.Join(" ", openQuestion(mended), reversion(mended))
	switch {
	case hints.UndoKey != "":
		return text.Join(" ", hints.UndoKey+" on the release's own row takes the whole release back.", caveats), ""
	case hints.Command == "":
		return "", ""
	}
	// The release is found by its workloads, whose namespace need not be that of the tool's own object.
	sentence = text.Join(" ", hints.order("Take the whole release back."), caveats)
	if slices.ContainsFunc(r.Changed, func(v *model.Verdict) bool { return v.Namespace != mended.Namespace }) && r.Tool != model.Helm {
		sentence = text.Join(" ", hints.order("Take the release back, one namespace at a time."), caveats)
	}
	return sentence, hints.commandLine([]string{"undo", r.Target()}, "-n", mended.Namespace)
}

// whyNotTakenBack is for a member that an earlier deploy has broken.
func whyNotTakenBack(r *model.Release) string {
	const soItStays = "so taking it back is not likely to help."
	for _, v := range r.Members {
		switch {
		case !v.State.Failing():
		case v.Undo.Advised():
			return fmt.Sprintf("The latest deploy did not change %s, %s", v.Name, soItStays)
		case v.Comparison != nil && v.Comparison.Failure.Strong() && v.Comparison.Failure.OutlastsDeploy:
			return fmt.Sprintf("The latest deploy came when %s was failing already, %s", v.Name, soItStays)
		}
	}
	return ""
}

func changedMembers(r *model.Release) string {
	takenBack := timeline.TakenBack(r)
	switch others := len(r.Members) - r.CountChanged(); {
	case len(r.Members) == 0:
		return ""
	case len(takenBack) > 0 && !slices.ContainsFunc(r.Changed, func(v *model.Verdict) bool { return !slices.Contains(takenBack, v) }):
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
