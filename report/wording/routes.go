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
	sideWidth, title := 23, "ROUTE"
	if width < narrow {
		sideWidth, title = 16, "FAILED"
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
		mark := themes.Mark{Tone: themes.Plain}
		if r.Failure != nil {
			mark = themes.Grades[model.Caution]
		}
		if r.Failure.Strong() {
			mark = themes.Grades[model.Fails]
		}
		before, after := outcome(r.Old, r.Failure, width < narrow), outcome(r.New, r.Failure, width < narrow)
		lines = append(lines, row(line.New(mark.Tone, string(r.Route)), muted(before), line.New(mark.Tone, after), mark))
	}
	return lines
}

// outcome says what became of some requests, in the respect that a failure is about. That may be nil.
func outcome(counts requests.Counts, failure *compare.Failure, titleSaysFailed bool) string {
	shown, ofTotal := failure.Outcome(), " of "+text.Amount(float64(counts.Total))
	switch {
	case counts.Total == 0:
		return "-"
	case failure != nil && failure.Signal == compare.Slowness:
		return "p90 " + text.Latency(counts.About(0.9)) + ofTotal
	case titleSaysFailed && shown.Signal == compare.ServerErrors:
		return text.Percent(shown.ShareOf(counts)) + ofTotal
	}
	return text.Percent(shown.ShareOf(counts)) + " " + shown.Label + ofTotal
}
