package wording

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// ComparisonSides names the two sides, for a title: "rev 7 (6 pods, until 14:02:10) │ rev 8 (6 pods)".
func ComparisonSides(v *model.Verdict, now time.Time) string {
	c := v.Comparison
	if c == nil {
		return ""
	}
	old := "no old pods seen"
	if c.Old.Requests.Total > 0 {
		old = "before the deploy"
	}
	if c.OldRevision != nil {
		until := ""
		if !c.Old.Until.IsZero() {
			until = "until " + strings.TrimSpace(Clock(c.Old.Until, now))
		}
		pods := text.Count(max(c.Old.Pods, c.Old.Sampled), "pod")
		old = fmt.Sprintf("%s (%s)", ShortLabel(c.OldRevision), text.Join(", ", pods, until))
	}
	return fmt.Sprintf("%s │ %s (%s)", old, ShortLabel(v.New), text.Count(v.New.Count((*model.Pod).Active), "pod"))
}

// ShortLabel gives "rev 8", or the name of a revision that has no number.
func ShortLabel(revision *model.Revision) string {
	return strings.Replace(revision.Label(), "revision ", "rev ", 1)
}

// Comparison sets the old pods against the new, in lines that fit a width.
func Comparison(v *model.Verdict, width int) []line.Line {
	c := v.Comparison
	if c == nil {
		return []line.Line{line.New(themes.Muted, "There are no pods to compare.")}
	}
	lines := measureTable(c, width)
	if len(c.Routes) > 0 {
		lines = append(append(lines, line.Line{}), Routes(c.Routes, width)...)
	}
	if len(c.Patterns) > 0 {
		lines = append(append(lines, line.Line{}), patternTable(c, width)...)
	}
	lines = append(lines, line.Line{})
	for _, caveat := range comparisonCaveats(c) {
		lines = append(lines, line.Wrap([]line.Line{line.New(themes.Muted, caveat)}, width)...)
	}
	return lines
}

// RoutesAndErrors has the routes and the errors of both sides, those in trouble first. Routes leave some rows to errors.
func RoutesAndErrors(c *model.Comparison, width, height int) (lines []line.Line) {
	patterns := patternTable(c, width)
	if len(c.Routes) > 0 {
		lines = Routes(c.Routes, width)
		lines = append(lines[:min(len(lines), max(2, height-1-min(len(patterns), height/3)))], line.Line{})
	}
	if lines = append(lines, patterns...); len(lines) > height {
		lines[height-1] = lines[height-1].Add(themes.Muted, "…").Cut(width)
	}
	return lines
}

// Figures are one side's requests, failures, latency and memory, as far as they were seen and fit a width. The one that
// shows the failure is never left out. failure may be nil.
func Figures(side compare.Side, failure *compare.Failure, width int) (l line.Line) {
	add := func(seen bool, signal compare.Signal, words string) {
		switch {
		case !seen:
		case failure.Strong() && failure.Signal == signal:
			l = l.Add(themes.Bad, words+" ✖").Then(line.Space(3))
		case l.Width()+line.Plain("%s", words).Width() <= width:
			l = l.Add(themes.Plain, words).Then(line.Space(3))
		}
	}
	add(side.PerSecond > 0, "", fmt.Sprintf("%.1f req/s", side.PerSecond))
	for _, outcome := range compare.Outcomes {
		share := outcome.ShareOf(side.Requests)
		add(side.Requests.Total > 0 && isWorthShowing(outcome, share, failure), outcome.Signal, text.Percent(share)+" "+outcome.Label)
	}
	add(side.Latency.Value > 0, compare.Slowness, "p90 "+text.Latency(side.Requests.About(0.9)))
	add(side.Errors.Value > 0, compare.Errors, text.Amount(side.Errors.Value)+" errors/min")
	add(side.Memory.Seen(), "", text.Bytes(int64(side.Memory.Value)))
	return l
}

// isWorthShowing leaves out what did not happen, and redirects while they are as usual. That none failed is news.
func isWorthShowing(outcome compare.Outcome, share float64, failure *compare.Failure) bool {
	return outcome.Signal == compare.ServerErrors || share > 0 && (outcome.Signal != compare.Redirects || failure.Outcome().Signal == compare.Redirects)
}

// A measureRow is one measure of both sides.
type measureRow struct {
	label    string
	old, new compare.Measure
	format   func(float64) string
	// floor is the least that fills a sparkline, so that next to nothing does not look like much.
	floor float64
	// mark is empty for a measure that shows no trouble.
	mark themes.Mark
}

func measureRows(c *model.Comparison) []measureRow {
	caution := themes.Grades[model.Caution]
	markOf := func(signal compare.Signal) themes.Mark {
		switch {
		case c.Failure == nil || c.Failure.Signal != signal:
			return themes.Mark{}
		case c.Failure.Strong():
			return themes.Grades[model.Fails]
		}
		return caution
	}
	var climbMark themes.Mark
	if c.Climb != nil {
		climbMark = caution
	}
	memory := func(bytes float64) string { return text.Bytes(int64(bytes)) }
	latency := func(seconds float64) string { return text.Latency(time.Duration(seconds * float64(time.Second))) }
	cpu := func(milli float64) string { return fmt.Sprintf("%.0fm", milli) }
	rows := []measureRow{{"errors a minute", c.Old.Errors, c.New.Errors, text.Amount, 10, markOf(compare.Errors)}}
	for _, outcome := range compare.Outcomes {
		before, now := c.Old.Shares[outcome.Signal], c.New.Shares[outcome.Signal]
		if isWorthShowing(outcome, before.Value+now.Value, c.Failure) {
			rows = append(rows, measureRow{string(outcome.Signal) + " of requests", before, now, text.Percent, 0.1, markOf(outcome.Signal)})
		}
	}
	rows = append(rows,
		measureRow{"p90 of requests", c.Old.Latency, c.New.Latency, latency, 0.1, markOf(compare.Slowness)},
		measureRow{"memory", c.Old.Memory, c.New.Memory, memory, 1 << 20, climbMark},
		measureRow{"cpu", c.Old.MilliCPU, c.New.MilliCPU, cpu, 10, themes.Mark{}},
	)
	return slices.DeleteFunc(rows, func(row measureRow) bool { return !row.old.Seen() && !row.new.Seen() })
}

func measureTable(c *model.Comparison, width int) []line.Line {
	const labelWidth, valueWidth, gap = 17, 8, 3
	sparkWidth := max(0, min(compare.SeriesLength, (width-labelWidth-1)/2-valueWidth-gap))
	cell := func(spark line.Line, value string) line.Line {
		return spark.Fit(sparkWidth).Then(line.New(themes.Plain, value).Right(valueWidth), line.Space(gap))
	}
	row := func(label string, cells ...line.Line) line.Line {
		return line.New(themes.Muted, label).Fit(labelWidth).Then(cells...).Cut(width)
	}
	title := func(side string) line.Line {
		return line.New(themes.Muted, side).Right(sparkWidth + valueWidth).Then(line.Space(gap))
	}
	lines := []line.Line{row("for each pod", title("OLD"), title("NEW"))}
	for _, r := range measureRows(c) {
		top := slices.Max(slices.Concat(r.old.Series, r.new.Series, []float64{r.floor}))
		measured := func(m compare.Measure, tone themes.Tone) line.Line {
			if !m.Seen() {
				return cell(line.Line{}, "-")
			}
			return cell(line.New(tone, sparkline(m.Series[max(0, len(m.Series)-sparkWidth):], top)), r.format(m.Value))
		}
		newTone := themes.Muted // so that the measure in trouble is the one that draws the eye
		if r.mark.Glyph != "" {
			newTone = r.mark.Tone
		}
		lines = append(lines, row(r.label, measured(r.old, themes.Muted), measured(r.new, newTone), line.Mark(r.mark)))
	}
	oldRestarts := "-"
	if c.OldRevision != nil {
		oldRestarts = fmt.Sprint(c.Old.Restarts)
	}
	newRestarts := fmt.Sprint(c.New.Restarts)
	return append(lines, row("restarts, in all", cell(line.Line{}, oldRestarts), cell(line.Line{}, newRestarts)))
}

// sparkline keeps its lowest bar for nothing at all.
func sparkline(series []float64, top float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	var drawn []rune
	for _, value := range series {
		height := math.Ceil(value / top * float64(len(bars)-1))
		drawn = append(drawn, bars[max(0, min(int(height), len(bars)-1))])
	}
	return string(drawn)
}

func patternTable(c *model.Comparison, width int) (lines []line.Line) {
	const labelWidth, countWidth = 12, 13
	for _, p := range c.Patterns {
		label, count, tone := "In both", text.Amount(p.OldRate)+" → "+text.Amount(p.NewRate), themes.Plain
		switch {
		case p.NewLines == 0:
			label, count, tone = "Only in old", "×"+text.Amount(float64(p.OldLines)), themes.Muted
		case p.OldLines > 0:
		case !c.Old.Lines.Seen():
			label, count = "In new", "×"+text.Amount(float64(p.NewLines))
		default:
			label, count = "Only in new", "×"+text.Amount(float64(p.NewLines))
			if p.Grave() {
				tone = themes.Bad
			}
		}
		head := line.New(themes.Muted, label).Fit(labelWidth).Then(line.New(themes.Plain, count).Right(countWidth))
		row := head.Then(line.Space(2)).Hang().Add(tone, p.Level.Label(cmp.Or(p.Example, "(other lines)")))
		if p.Grave() && len(lines) < 2*gravePatternsInFull {
			lines = append(lines, line.Wrap([]line.Line{row.Cut(3 * width)}, width)...)
		} else {
			lines = append(lines, row.Cut(width))
		}
	}
	return lines
}

// gravePatternsInFull is about how many errors are wrapped rather than cut: the reason is often at the end.
const gravePatternsInFull = 3

// comparisonCaveats say what the figures rest on, and what is missing from them.
func comparisonCaveats(c *model.Comparison) (caveats []string) {
	switch {
	case c.Old.Partial || c.New.Partial:
		caveats = append(caveats, sampledFrom(c)+" They log more than is read, so the rates are estimates.")
	case c.Old.Sampled+c.New.Sampled > 0:
		caveats = append(caveats, sampledFrom(c))
	}
	if c.New.Requests.Total > 0 && c.Witness != (compare.Witness{}) {
		caveats = append(caveats, "The requests were counted in "+c.Witness.String()+".")
	}
	if c.OldRevision == nil && c.Logs == model.Present && c.Old.Requests.Total == 0 {
		caveats = append(caveats, "To see the old side too, open a rollout before its old pods have gone.")
	}
	for _, part := range []struct {
		name   string
		status model.Status
		seen   bool
	}{
		{"Logs", c.Logs, c.New.Lines.Seen() && (c.Logs == model.Present || c.Logs == model.Pending)},
		{"CPU and memory", c.Usage, c.Old.Memory.Seen() || c.New.Memory.Seen()},
	} {
		if !part.seen {
			caveats = append(caveats, part.name+": "+unmeasured(part.status)+".")
		}
	}
	return caveats
}

func sampledFrom(c *model.Comparison) string {
	if c.Old.Sampled == 0 {
		return "Sampled from up to 5 minutes of the logs of " + text.Count(c.New.Sampled, "new pod") + "."
	}
	return fmt.Sprintf("Sampled from up to 5 minutes of the logs of %d old and %s.",
		c.Old.Sampled, text.Count(c.New.Sampled, "new pod"))
}

func unmeasured(status model.Status) string {
	switch status {
	case model.Present, model.Absent:
		return "none of the new pods yet"
	case model.Pending:
		return "not read yet"
	case model.Failed:
		return "they could not be read"
	}
	return UnavailableReason(model.Answer{Status: status})
}

// Versus gives a comparison in one sentence, or nothing if there is no old side.
func Versus(v *model.Verdict) string {
	c := v.Comparison
	if c == nil || c.OldRevision == nil {
		return ""
	}
	var parts []string
	for _, row := range measureRows(c) {
		if row.old.Seen() && row.new.Seen() {
			parts = append(parts, row.label+" "+row.format(row.old.Value)+" → "+row.format(row.new.Value))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ShortLabel(c.OldRevision) + " → " + ShortLabel(v.New) + ", for each pod: " + strings.Join(parts, " · ")
}
