// Package wording words what rolltop says. The screens, the text output and the report all draw on it.
package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// LabelWidth is the column in which a summary's text starts.
const LabelWidth = 9

// A Row is one labelled statement of a verdict.
type Row struct {
	Line line.Line
	// Minor rows are the first to go when there is no room.
	Minor bool
}

// Labelled starts a line whose text lines up in a column.
func Labelled(label string) line.Line { return line.New(themes.Muted, label).Fit(LabelWidth).Hang() }

// Headline gives the state, its age and the impact.
func Headline(v *model.Verdict, now time.Time) line.Line {
	mark := StateMark(v.State, v.Health)
	if v.Visibility.Reading() {
		return line.New(themes.Muted, "… "+v.Brief+"   "+v.Impact)
	}
	impact := line.New(themes.Plain, v.Impact)
	if v.State.Failing() && v.Available == 0 && v.Wanted > 0 {
		impact = line.New(themes.Bad, v.Impact+": nothing is serving")
	} else if v.State.Failing() && v.Available < v.Wanted {
		impact = line.New(themes.Warning, v.Impact)
	}
	if harm := v.Comparison.Harm(); harm != "" {
		impact = line.New(themes.Bad, harm).Add(themes.Muted, " · ").Then(impact)
	}
	return line.Mark(mark).Add(mark.Tone, " "+strings.ToUpper(string(v.State))+" "+text.Age(now.Sub(v.Since))).Then(line.Space(3), impact, healthWord(v.State, v.Health))
}

// Deadline says how long the controller will go on hoping, if it is counting.
func Deadline(v *model.Verdict, now time.Time) line.Line {
	switch {
	case v.Deadline.IsZero() || v.State == model.Complete:
		return line.Line{}
	case v.Overdue || !now.Before(v.Deadline):
		return line.New(themes.Warning, "deadline passed")
	}
	return line.New(themes.Muted, "deadline in "+text.Span(v.Deadline.Sub(now)))
}

// Summary is the verdict's answer: why, what changed, and what next. It says what was checked only where that is all
// that there is to go by, so that a failure keeps the room.
func Summary(v *model.Verdict, now time.Time, hints Hints) []Row {
	if v.State == model.Complete || v.State == model.Held {
		return WholeSummary(v, now, hints)
	}
	return summary(v, now, hints, nil)
}

// WholeSummary always says what was checked.
func WholeSummary(v *model.Verdict, now time.Time, hints Hints) []Row {
	return summary(v, now, hints, GroundRows(v.Grounds))
}

func summary(v *model.Verdict, now time.Time, hints Hints, grounds []Row) []Row {
	var rows []Row
	add := func(label string, minor bool, tone themes.Tone, s string) {
		if s != "" {
			rows = append(rows, Row{Labelled(label).Add(tone, s), minor})
		}
	}
	if story, grade := ActionStatus(v, now); story != "" {
		add("YOU", false, themes.Grades[grade].Tone, themes.Grades[grade].Glyph+" "+story)
	}
	for i, cause := range v.Causes {
		label := "WHY"
		if i > 0 {
			label = "ALSO"
		}
		add(label, i > 0, themes.Plain, cause.Summary)
		add("LOG", i > 0, themes.Strong, cause.Log)
	}
	if len(v.Causes) == 0 && v.State == model.Progressing {
		add("NOW", false, themes.Plain, progress(v, now))
	}
	add("COUNTS", false, themes.Warning, strings.Join(v.Disagreements, " "))
	rows = append(rows, changedRows(v, now)...)
	add("HOLD", true, themes.Plain, v.Hold)
	add("NOTE", true, themes.Plain, strings.Join(v.Notes, " "))
	rows = append(rows, grounds...)
	next, command := Next(v, now, hints)
	if add("NEXT", false, themes.Plain, next); command != "" {
		rows = append(rows, Row{Line: Labelled("").Command(themes.Accent, command)})
	}
	return rows
}

// changedRows gives each change a row, the latest first, so that none is shown with another's author or time.
func changedRows(v *model.Verdict, now time.Time) (rows []Row) {
	const most = 4
	label := "CHANGED"
	changes := slices.Concat([]model.ChangeSummary{v.ChangeSummary}, v.LaterChanges, v.Around)
	slices.SortStableFunc(changes, func(a, b model.ChangeSummary) int { return a.ChangedAt.Compare(b.ChangedAt) })
	for _, c := range slices.Backward(changes) {
		if len(c.Changes) == 0 {
			continue
		}
		what := podspec.Summarize(c.Changes[:min(len(c.Changes), most)])
		if len(c.Changes) > most {
			what += fmt.Sprintf(", and %d more", len(c.Changes)-most)
		}
		when := text.Join(", ", c.ChangedBy, text.Age(now.Sub(c.ChangedAt))+" ago")
		rows = append(rows, Row{Line: Labelled(label).Add(themes.Plain, what+"  ").Add(themes.Muted, "("+when+")")})
		label = ""
	}
	return rows
}

func progress(v *model.Verdict, now time.Time) string {
	if c := v.Canary; c != nil && c.Wait.For != "" && (c.HasSteps() || c.Wait.For != model.AwaitsPods) {
		return "It waits for " + c.Wait.Phrase(now) + "."
	}
	return "Rolling out: " + v.Brief + "."
}

// Budget gives the strategy and how far it has got.
func Budget(v *model.Verdict) string {
	s, parts := v.Strategy, []string{v.Updated()}
	switch {
	case v.PromotesByCopy: // its pods are added to the old ones, and replace none
		parts = []string{CanaryProgress(v)}
	case v.Canary != nil:
		parts = append(parts, CanaryProgress(v))
	case s.Type != model.RollingUpdate:
		parts = append(parts, string(s.Type))
	case !v.Surges:
		parts = append(parts, fmt.Sprintf("maxUnavailable %d", s.MaxUnavailable))
	default:
		parts = append(parts, fmt.Sprintf("maxSurge %d, maxUnavailable %d", s.MaxSurge, s.MaxUnavailable))
	}
	if s.Partition > 0 {
		parts = append(parts, fmt.Sprintf("partition %d", s.Partition))
	}
	if v.Paused {
		parts = append(parts, "paused")
	}
	return text.Join(" · ", parts...)
}

// Counts keeps apart what a revision wants, what its controller reports, and what rolltop sees.
func Counts(v *model.Verdict, revision *model.Revision) string {
	seen := fmt.Sprint("seen ", revision.Count((*model.Pod).Active))
	if v.Visibility.Reading() {
		seen = "seen …"
	} else if !v.PodsSeen() {
		seen = "pods unseen"
	}
	switch {
	case revision.Scale != nil:
		return fmt.Sprintf("wanted %d · reported %d · %s", revision.Scale.Wanted, revision.Scale.Reported.Pods, seen)
	case revision == v.New:
		return fmt.Sprintf("wanted %d · reported %d · %s", v.Wanted, v.Reported.Updated, seen)
	}
	return seen
}

// Images lists a revision's images.
func Images(revision *model.Revision) string {
	if revision.Template == nil {
		return ""
	}
	var images []string
	for _, c := range revision.Template.Spec.Containers {
		if !slices.Contains(images, c.Image) {
			images = append(images, c.Image)
		}
	}
	return strings.Join(images, ", ")
}

// Version is the tag of the first container's image, or the start of its digest.
func Version(template *corev1.PodTemplateSpec) string {
	if template == nil || len(template.Spec.Containers) == 0 {
		return ""
	}
	const shortDigest = 12
	image := template.Spec.Containers[0].Image
	named, digest, _ := strings.Cut(image, "@sha256:")
	tag := strings.TrimPrefix(strings.TrimPrefix(named, model.Repository(image)), ":")
	return cmp.Or(tag, digest[:min(len(digest), shortDigest)], "latest")
}

func heading(title string) []line.Line { return []line.Line{{}, line.New(themes.Accent, title)} }
