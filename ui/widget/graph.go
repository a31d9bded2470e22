package widget

import (
	"math"
	"slices"
	"time"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A Graph is a figure over time.
type Graph struct {
	Title string
	// Points are oldest first. Each lasts for Step.
	Points []Point
	Step   time.Duration
	// Floor is the least that fills the graph, so that next to nothing does not look like much.
	Floor  float64
	Format func(float64) string
	Marks  []Moment
}

// A Point is the figure at one time.
type Point struct {
	Time  time.Time
	Value float64
	Tone  themes.Tone
}

// A Moment is marked with a line, and named beneath it.
type Moment struct {
	Time  time.Time
	Label string
}

// View fills a room with the title, the bars, and a row for the times. There must be a point.
func (g Graph) View(width, height int, zone *time.Location) []line.Line {
	const axis = 8
	from, to := g.Points[0].Time, g.Points[len(g.Points)-1].Time.Add(g.Step)
	columns, rows := width-axis, height-2
	columnAt := func(t time.Time) int { return int(float64(columns) * float64(t.Sub(from)) / float64(to.Sub(from))) }
	top, bars := g.Floor, make([]*Point, columns)
	for i, p := range g.Points {
		top = max(top, p.Value)
		first := columnAt(p.Time)
		for x := first; x < min(columns, max(first+1, columnAt(p.Time.Add(g.Step)))); x++ {
			if bars[x] == nil || p.Value > bars[x].Value {
				bars[x] = &g.Points[i]
			}
		}
	}
	marks := map[int]string{}
	for _, m := range g.Marks {
		if !m.Time.Before(from) && m.Time.Before(to) {
			marks[columnAt(m.Time)] = m.Label
		}
	}

	lines := []line.Line{line.Space(axis).Add(themes.Muted, g.Title).Cut(width)}
	for row := rows - 1; row >= 0; row-- {
		label := map[int]string{0: "0", rows - 1: g.Format(top)}[row]
		l := line.New(themes.Muted, label).Right(axis-2).Add(themes.Border, " │")
		for x, p := range bars {
			l = l.Then(line.Mark(cell(p, top, row, rows, marks[x] != "")))
		}
		lines = append(lines, l)
	}
	clock := func(t time.Time) string { return t.In(zone).Format(time.TimeOnly) }
	return append(lines, line.Space(axis).Then(timeAxis(marks, clock(from), clock(to), columns)))
}

// cell is one row of a bar. The lowest row always shows something, so that zero differs from not measured.
func cell(p *Point, top float64, row, rows int, marked bool) themes.Mark {
	blocks := []rune("▁▂▃▄▅▆▇█")
	eighths := 0
	if p != nil {
		eighths = max(1, int(math.Ceil(p.Value/top*float64(rows*len(blocks))))) - row*len(blocks)
	}
	switch {
	case marked:
		return themes.Mark{Glyph: "┊", Tone: themes.Accent}
	case eighths <= 0:
		return themes.Mark{Glyph: " "}
	}
	return themes.Mark{Glyph: string(blocks[min(eighths, len(blocks))-1]), Tone: p.Tone}
}

// timeAxis names the marks, and the two ends where there is room left.
func timeAxis(marks map[int]string, first, last string, columns int) (l line.Line) {
	var places []int
	for x := range marks {
		places = append(places, x)
	}
	slices.Sort(places)
	if len(places) == 0 || places[0] > len(first) {
		l = line.New(themes.Muted, first)
	}
	for _, x := range places {
		l = l.Fit(x).Add(themes.Accent, "┊ "+marks[x])
	}
	return WithAside(l, line.New(themes.Muted, last), columns).Cut(columns)
}
