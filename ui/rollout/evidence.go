package rollout

import (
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
	tallWindow                  = 32
	// narrowestHalf is the least width in which two things can stand side by side.
	narrowestHalf = 55
)

func hasEvidence(v *model.Verdict) bool {
	return v.Comparison != nil && len(v.Comparison.Course)+len(v.Comparison.Patterns) > 0
}

// evidence is the graph, with the routes and errors beside it, in at most height rows.
func evidence(f screen.Frame, c *model.Comparison, graph widget.Graph, height int) []line.Line {
	width := f.Width - 2
	switch {
	case len(c.Course) == 0:
		differences := wording.RoutesAndErrors(c, width, height)
		return differences[:min(len(differences), height)]
	case width < 2*narrowestHalf:
		return graph.View(width, height, f.Time.Location())
	}
	left := f.Width/2 - 1
	return widget.Beside(graph.View(left-2, height, f.Time.Location()),
		widget.Fill(wording.RoutesAndErrors(c, width-left-1, height), width-left-1, height), left+1)
}

// evidenceHeight is how many of some rows the evidence takes. A graph takes them all.
func evidenceHeight(c *model.Comparison, width, most int) int {
	if len(c.Course) > 0 {
		return most
	}
	return min(len(wording.RoutesAndErrors(c, width, most)), most)
}

// graphOf draws how long requests take if that is the trouble, and otherwise how many fail.
func graphOf(c *model.Comparison, where string, marks []widget.Moment) widget.Graph {
	outcome := c.Failure.Outcome()
	g := widget.Graph{Title: "requests that " + outcome.Do, Step: logs.SlotLength, Floor: 0.1, Format: text.Percent, Marks: marks}
	read := func(slot compare.Slot) float64 { return outcome.ShareOf(slot.Counts) }
	if c.Failure != nil && c.Failure.Signal == compare.Slowness {
		g.Title = "p90 of requests"
		g.Format = func(seconds float64) string { return text.Latency(time.Duration(seconds * float64(time.Second))) }
		read = func(slot compare.Slot) float64 { return slot.About(0.9).Seconds() }
	}
	g.Title += ", " + where
	for _, slot := range c.Course {
		point := widget.Point{Time: slot.Start, Value: read(slot), Tone: themes.Good}
		if point.Value >= g.Floor/2 {
			point.Tone = themes.Bad
		}
		g.Points = append(g.Points, point)
	}
	return g
}

// marksOf has each of a rollout's deploys, and its undo.
func marksOf(v *model.Verdict) (marks []widget.Moment) {
	for _, revision := range v.Old {
		marks = append(marks, widget.Moment{Time: revision.Created(), Label: wording.ShortLabel(revision)})
	}
	switch {
	case v.StandingUndo() != nil:
		marks = append(marks, widget.Moment{Time: v.Began(), Label: "undo"})
	case v.New != nil:
		marks = append(marks, widget.Moment{Time: v.Began(), Label: wording.ShortLabel(v.New)})
	}
	return marks
}
