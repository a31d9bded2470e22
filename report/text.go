// Package report writes verdicts as text, JSON and Markdown.
package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A Report is what is to be written.
type Report struct {
	Snapshot *store.Snapshot
	Verdicts []*model.Verdict
	// Failures are the targets that there is no verdict for.
	Failures []gate.Failure
	Hints    wording.Hints
	// Context is named in suggested commands unless it is empty.
	Context string
	// Closing says that the text ends a log, and so should end with what went wrong.
	Closing bool
	// Untouched are the rollouts that such a text leaves out, unless they are all that there is.
	Untouched []model.Ref
	// Refusal says why a wait failed where its verdicts need not. It may be nil.
	Refusal error
}

// On returns the report on all that a snapshot has.
func On(s *store.Snapshot) Report {
	return Report{Snapshot: s, Verdicts: s.Verdicts, Context: s.CommandContext()}
}

// Verdict gives one rollout's answer, with no revisions or commands.
func (r Report) Verdict(v *model.Verdict) []line.Line {
	now := r.Snapshot.AsOf()
	title := line.New(themes.Muted, r.Snapshot.Context+" › "+v.Namespace+" › ").Add(themes.Strong, v.String())
	if caveat := r.Caveat(); caveat != "" {
		title = title.Add(themes.Warning, "   "+caveat)
	}
	if v.Provisional {
		title = title.Add(themes.Warning, "   (provisional: not all had been read)")
	}
	lines := []line.Line{title, wording.Headline(v, now).Then(line.Space(3), wording.Deadline(v, now))}
	for _, row := range wording.WholeSummary(v, now, r.Hints) {
		lines = append(lines, row.Line)
	}
	return lines
}

// Caveat marks a snapshot that is not the cluster as it is now.
func (r Report) Caveat() string {
	if r.whyNotLive() == "" {
		return ""
	}
	return fmt.Sprintf("(%s, as of %s)", r.whyNotLive(), r.Snapshot.AsOf().UTC().Format(time.RFC3339))
}

func (r Report) whyNotLive() string {
	var parts []string
	if r.Snapshot.Playback != nil {
		parts = append(parts, "from a recording")
	}
	if r.Snapshot.Link.State == store.Stale {
		parts = append(parts, "stale")
	}
	return strings.Join(parts, ", ")
}

func revisions(v *model.Verdict) (lines []line.Line) {
	for _, revision := range v.Revisions() {
		label, newLabel := wording.Sides(v)
		if revision == v.New {
			label = newLabel
		} else if !revision.Live() {
			continue
		}
		name := revision.Name
		if revision.Number > 0 {
			name = fmt.Sprintf("rev %d  %s", revision.Number, revision.Name)
		}
		about := text.Join("  ", name, wording.Images(revision), wording.Counts(v, revision), podStates(v, revision))
		lines = append(lines, wording.Labelled(label).Add(themes.Plain, about))
	}
	return lines
}

func podStates(v *model.Verdict, revision *model.Revision) string {
	var order []string
	counts := map[string]int{}
	for _, pod := range v.SortedPods(revision) {
		counts[pod.Status()]++
		if counts[pod.Status()] == 1 {
			order = append(order, pod.Status())
		}
	}
	for i, status := range order {
		order[i] = fmt.Sprintf("%d %s", counts[status], status)
	}
	if len(order) == 0 {
		return ""
	}
	return "(" + strings.Join(order, ", ") + ")"
}

// Text gives each verdict whole. Rollouts that were not asked for by name get a row, and more only if they need it.
func (r Report) Text() []line.Line {
	lines, verdicts := r.overview()
	if !r.Closing {
		lines = r.appendReleases(lines)
	}
	for _, v := range verdicts {
		if len(lines) > 0 {
			lines = append(lines, line.Line{})
		}
		member := r
		member.Hints.ReleaseTold = r.tellsReleaseOf(v)
		lines = append(lines, member.Verdict(v)...)
		lines = append(lines, steps(v)...)
		lines = append(lines, wording.Labelled("PODS").Add(themes.Plain, wording.Budget(v)))
		if versus := wording.Versus(v); versus != "" {
			lines = append(lines, wording.Labelled("VERSUS").Add(themes.Plain, versus))
		}
		lines = append(lines, revisions(v)...)
		if v.State.Failing() {
			label := "SEE"
			for _, command := range wording.Commands(v, r.Context) {
				lines = append(lines, wording.Labelled(label).Command(themes.Plain, command))
				label = ""
			}
		}
	}
	if r.Closing {
		lines = r.appendReleases(lines)
	}
	return lines
}

// steps is empty for a rollout that has none.
func steps(v *model.Verdict) []line.Line {
	if strip := wording.Steps(v.Canary, math.MaxInt); strip.Width() > 0 {
		return []line.Line{wording.Labelled("STEPS").Then(strip)}
	}
	return nil
}

// Table gives a row for each rollout, under the heading of its release if the report covers that whole.
func (r Report) Table() []line.Line {
	alone := Status{Clusters: []Cluster{{Report: r}}}
	return alone.Table(alone.Rows())
}
