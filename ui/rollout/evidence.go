package rollout

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// What a large window shows beneath the pods, by the rows that each part needs.
const (
	leastEvidence, mostEvidence = 6, 12
	leastLogs                   = 8
	// narrowestHalf is the least width in which two things can stand side by side.
	narrowestHalf = 55
)

func hasEvidence(v *model.Verdict) bool {
	return v.Comparison != nil && len(v.Comparison.Course)+len(v.Comparison.Patterns) > 0
}

// evidence is the graph, with the routes and errors beside it, in at most height rows.
func evidence(f screen.Frame, height int) []line.Line {
	c, width := f.Verdict.Comparison, f.Width-2
	switch {
	case height == 0:
		return nil
	case len(c.Course) == 0:
		differences := wording.RoutesAndErrors(c, width, height)
		return differences[:min(len(differences), height)]
	case width < 2*narrowestHalf:
		return graphOf(f.Verdict).View(width, height, f.Time.Location())
	}
	left := f.Width/2 - 1
	return widget.Beside(graphOf(f.Verdict).View(left-2, height, f.Time.Location()),
		widget.Fill(wording.RoutesAndErrors(c, width-left-1, height), width-left-1, height), left+1)
}

// graphOf draws how long requests take if that is the trouble, and otherwise how many fail.
func graphOf(v *model.Verdict) widget.Graph {
	c := v.Comparison
	g := widget.Graph{Title: "requests that fail", Step: logs.SlotLength, Floor: 0.1, Format: text.Percent}
	read := func(slot compare.Slot) float64 { return slot.FailedShare() }
	switch {
	case c.Failure != nil && c.Failure.Signal == compare.Slowness:
		g.Title = "p90 of requests"
		g.Format = func(seconds float64) string { return text.Latency(time.Duration(seconds * float64(time.Second))) }
		read = func(slot compare.Slot) float64 { return slot.About(0.9).Seconds() }
	case c.Failure != nil && c.Failure.Signal == compare.ClientErrors:
		g.Title, read = "requests that get a 4xx", func(slot compare.Slot) float64 { return slot.RefusedShare() }
	}
	g.Title += ", in " + c.Witness.String()
	for _, slot := range c.Course {
		point := widget.Point{Time: slot.Start, Value: read(slot), Tone: themes.Good}
		if point.Value >= g.Floor/2 {
			point.Tone = themes.Bad
		}
		g.Points = append(g.Points, point)
	}
	for _, revision := range v.Old {
		g.Marks = append(g.Marks, widget.Moment{Time: revision.Object.GetCreationTimestamp().Time, Label: revisionName(revision)})
	}
	latest := widget.Moment{Time: v.Began(), Label: revisionName(v.New)}
	if v.StandingUndo() != nil {
		latest.Label = "undo"
	}
	g.Marks = append(g.Marks, latest)
	return g
}

func revisionName(revision *model.Revision) string { return fmt.Sprint("rev ", revision.Number) }

// sideLogs shows the ends of both sides' logs.
type sideLogs struct{ views [2]wording.LogView }

// loggingSides returns the old revision if it has pods, and the new one.
func loggingSides(v *model.Verdict) (sides []*model.Revision) {
	if i := slices.IndexFunc(v.Old, (*model.Revision).Live); i >= 0 {
		sides = append(sides, v.Old[i])
	}
	if v.New != nil && v.New.Live() {
		sides = append(sides, v.New)
	}
	return sides
}

func logNeeds(v *model.Verdict) (needs []model.Need) {
	for _, revision := range loggingSides(v) {
		needs = append(needs, model.NeedSideLog(v.Rollout, revision))
	}
	return needs
}

func (s *sideLogs) view(f screen.Frame, height int) (rows []line.Line) {
	const mostRead = 300 // more than fills any window, and quick to draw
	sides := loggingSides(f.Verdict)
	for i, revision := range sides {
		width := f.Width
		if len(sides) == 2 {
			width = (f.Width + i) / 2
		}
		answer := f.Answer(model.NeedSideLog(f.Verdict.Rollout, revision).Query)
		lines := s.views[i].Lines(answer.SideLines[max(0, len(answer.SideLines)-mostRead):], wording.PodSuffix, f.Time)
		lines = append(lines, wording.LogEnding(answer, len(lines))...)
		lines = widget.Indent(lines[max(0, len(lines)-(height-2)):])
		title := line.New(themes.Strong, "Logs").Add(themes.Plain, "  "+revisionName(revision))
		box := widget.Box(title, line.Line{}, widget.Fill(lines, width-3, height-2), width, themes.Border)
		if i == 0 {
			rows = box
		} else {
			rows = widget.Beside(rows, box, f.Width/2)
		}
	}
	return rows
}
