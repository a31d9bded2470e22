// Package report writes verdicts as text, JSON and Markdown.
package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	Failures []Failure
	Hints    wording.Hints
	// Context is named in suggested commands unless it is empty.
	Context string
}

// A Failure says why a target could not be seen.
type Failure struct {
	Target model.Ref
	ID     model.CauseID
	Err    error
}

// The causes of a target that cannot be seen.
const (
	NotFound    model.CauseID = "not-found"
	Unreachable model.CauseID = "unreachable"
	Forbidden   model.CauseID = "forbidden"
)

// Verdict gives one rollout's answer, with no revisions or commands.
func (r Report) Verdict(v *model.Verdict) []line.Line {
	now := r.Snapshot.AsOf()
	lines := []line.Line{line.New(themes.Muted, r.Snapshot.Context+" › "+v.Namespace+" › ").Add(themes.Strong, v.String())}
	if caveat := r.Caveat(); caveat != "" {
		lines[0] = lines[0].Add(themes.Warning, "   "+caveat)
	}
	lines = append(lines, wording.Headline(v, now).Then(line.Space(3), wording.Deadline(v, now)))
	for _, row := range wording.Summary(v, now, r.Hints) {
		lines = append(lines, row.Line)
	}
	return lines
}

// Caveat marks a picture that is not the cluster as it is now.
func (r Report) Caveat() string {
	var parts []string
	if r.Snapshot.Playback != nil {
		parts = append(parts, "from a recording")
	}
	if r.Snapshot.Link.State == store.Stale {
		parts = append(parts, "stale")
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("(%s, as of %s)", strings.Join(parts, ", "), r.Snapshot.AsOf().UTC().Format(time.RFC3339))
}

func revisions(v *model.Verdict) (lines []line.Line) {
	for _, revision := range v.Revisions() {
		label := "OLD"
		if revision == v.New {
			label = "NEW"
		} else if !revision.Live() {
			continue
		}
		name := revision.Name
		if revision.Number > 0 {
			name = fmt.Sprintf("rev %d  %s", revision.Number, revision.Name)
		}
		lines = append(lines, wording.Labelled(label).Add(themes.Plain, text.Join("  ", name, wording.Images(revision), wording.Counts(v, revision), podStates(v, revision))))
	}
	return lines
}

func podStates(v *model.Verdict, revision *model.Revision) string {
	var order []string
	counts := map[string]int{}
	for _, pod := range v.SortedPods(revision) {
		if counts[pod.Status()]++; counts[pod.Status()] == 1 {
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

// Text gives each verdict whole. Rollouts that were not asked for by name get a table, and more only if they need it.
func (r Report) Text() (lines []line.Line) {
	verdicts := r.Verdicts
	if len(r.Snapshot.Scope.Targets) == 0 && len(verdicts) > 1 {
		lines = r.Table()
		verdicts = slices.DeleteFunc(slices.Clone(verdicts), func(v *model.Verdict) bool { return v.State == model.Complete })
	}
	for _, v := range verdicts {
		if len(lines) > 0 {
			lines = append(lines, line.Line{})
		}
		lines = slices.Concat(lines, r.Verdict(v), []line.Line{wording.Labelled("PODS").Add(themes.Plain, wording.Budget(v))}, revisions(v))
		if v.State.Failing() {
			label := "SEE"
			for _, command := range wording.Commands(v, r.Context) {
				lines, label = append(lines, wording.Labelled(label).Command(themes.Plain, command)), ""
			}
		}
	}
	return lines
}

// Table gives a row for each rollout.
func (r Report) Table() (lines []line.Line) {
	namespaceWidth, nameWidth := 0, 0
	for _, v := range r.Verdicts {
		namespaceWidth, nameWidth = max(namespaceWidth, len(v.Namespace)), max(nameWidth, len(v.String()))
	}
	for _, v := range r.Verdicts {
		mark := themes.States[v.State]
		lines = append(lines, line.Mark(mark).Add(themes.Plain, fmt.Sprintf(" %-*s  %-*s  ", namespaceWidth, v.Namespace, nameWidth, v.Ref)).
			Add(mark.Tone, fmt.Sprintf("%-16s", string(v.State)+" "+text.Age(r.Snapshot.AsOf().Sub(v.Since)))).
			Add(themes.Plain, fmt.Sprintf("%7s  %s", fmt.Sprintf("%d/%d", v.Available, v.Wanted), v.Brief)))
	}
	return lines
}
