package wording

import (
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// Routes is a table of each route's requests on both sides.
func Routes(routes []compare.Route, width int) []line.Line {
	const markWidth, narrow = 3, 75
	sideWidth, title, failed := 23, "ROUTE", " failed"
	if width < narrow {
		sideWidth, title, failed = 16, "FAILED", ""
	}
	nameWidth := len("ROUTE")
	for _, r := range routes {
		nameWidth = max(nameWidth, len(r.Route))
	}
	nameWidth = max(8, min(nameWidth, width-2*sideWidth-markWidth))
	row := func(name, before, after line.Line, mark themes.Mark) line.Line {
		return name.Fit(nameWidth).Then(before.Right(sideWidth), after.Right(sideWidth), line.Space(2), line.Mark(mark)).Cut(width)
	}
	muted := func(words string) line.Line { return line.New(themes.Muted, words) }
	lines := []line.Line{row(muted(title), muted("OLD"), muted("NEW"), themes.Mark{})}
	for _, r := range routes {
		mark, signal := themes.Mark{Tone: themes.Plain}, compare.ServerErrors
		if r.Failure != nil {
			mark, signal = themes.Grades[model.Caution], r.Failure.Signal
		}
		if r.Failure.Strong() {
			mark = themes.Grades[model.Fails]
		}
		lines = append(lines,
			row(line.New(mark.Tone, string(r.Route)), muted(outcome(r.Old, signal, failed)), line.New(mark.Tone, outcome(r.New, signal, failed)), mark))
	}
	return lines
}

// outcome says what became of some requests, in the respect that a signal is about.
func outcome(counts requests.Counts, signal compare.Signal, failed string) string {
	total := text.Amount(float64(counts.Total))
	switch {
	case counts.Total == 0:
		return "-"
	case signal == compare.Slowness:
		return "p90 " + text.Latency(counts.About(0.9)) + " of " + total
	case signal == compare.ClientErrors:
		return text.Percent(counts.RefusedShare()) + " 4xx of " + total
	}
	return text.Percent(counts.FailedShare()) + failed + " of " + total
}
