package history

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// detailHeight is the room that is kept for the change under the cursor, with the rule above it.
const detailHeight = 7

// tableHeight counts the rows that are left for changes.
func (s *historyScreen) tableHeight(f screen.Frame) int {
	const ruleAndTitles = 2
	return max(1, f.Height-ruleAndTitles-len(s.history.Gaps())-min(detailHeight, f.Height/3))
}

func (s *historyScreen) View(f screen.Frame) screen.Drawing {
	title := line.New(themes.Strong, "History").Add(themes.Muted, "  "+s.extent())
	lines := []line.Line{rule(title, f.Width)}
	for _, gap := range s.history.Gaps() {
		lines = append(lines, line.New(themes.Warning, " "+gap))
	}
	if len(s.rows) == 0 {
		why := line.Wrap([]line.Line{{}, line.New(themes.Muted, s.whyEmpty(f))}, f.Width-2)
		return screen.Drawing{Rows: append(lines, widget.Indent(why)...)}
	}
	table := s.table(f.Width)
	lines = append(lines, table.Header())
	from, to := s.cursor.Window(len(s.rows), s.tableHeight(f))
	for i := from; i < to; i++ {
		lines = append(lines, table.Row(i))
	}
	return screen.Drawing{Rows: append(lines, s.details(s.rows[s.cursor.At], f.Width, f.Height-len(lines))...)}
}

func rule(title line.Line, width int) line.Line {
	start := line.New(themes.Border, "─ ").Then(title.Cut(width-4), line.Space(1))
	return start.Then(line.Repeat(themes.Border, "─", width-start.Width()))
}

func (s *historyScreen) isReading() bool {
	return slices.ContainsFunc(s.history.Clusters, func(c report.ClusterHistory) bool {
		return (c.Reading || !c.Snapshot.Listed) && c.Snapshot.Link.State != store.Stale
	})
}

func (s *historyScreen) extent() string {
	extent := text.Count(len(s.rows), "change") + " " + s.history.Period()
	if filter := s.filter.Value(); filter != "" {
		extent += " with /" + filter
	}
	if s.isReading() {
		extent += ", still reading…"
	}
	return extent
}

func (s *historyScreen) whyEmpty(f screen.Frame) string {
	switch {
	case s.filter.Value() != "":
		return fmt.Sprintf("Nothing matches /%s. %s clears the filter.", s.filter.Value(), f.Keys.Key(keymap.Back))
	case s.isReading():
		return "Reading…"
	case s.history.Window == 0:
		return "No change is on record."
	}
	return fmt.Sprintf("No change is on record %s. %s looks further back.", s.history.Period(), f.Keys.Key(keymap.Switch))
}

// shortName is a changed object's name as the list would have it.
func shortName(row report.HistoryRow) string {
	if row.Config != nil || row.Helm != nil {
		return row.Target.String()
	}
	return text.Join("/", kinds.Of(row.Target.Kind).Prefix, row.Target.Name)
}

// table has a row for each place in s.rows.
func (s *historyScreen) table(width int) line.Table[int] {
	const ageWidth, stateWidth, toolWidth, roomForBoth = 5, len("progressing"), 17, 70
	nameWidth := len("WHAT")
	for _, row := range s.rows {
		nameWidth = max(nameWidth, len(s.history.Place(row))+1+len(shortName(row)))
	}
	table := line.Table[int]{
		{Width: 1, Cell: func(i, _ int) line.Line {
			lead, _ := widget.Pointer(i == s.cursor.At)
			return lead
		}},
		{Title: "AGO", Width: ageWidth, Gap: 2, AlignRight: true, Cell: func(i, _ int) line.Line {
			return line.New(themes.Plain, wording.Ago(s.rows[i].When, s.history.Now(s.rows[i])))
		}},
		{Title: "WHAT", Width: min(nameWidth, width*30/100), Gap: 1, Cell: func(i, width int) line.Line {
			_, tone := widget.Pointer(i == s.cursor.At)
			return line.New(tone, line.Name(text.Join(" ", s.history.Place(s.rows[i]), shortName(s.rows[i])), width))
		}},
		{Title: "NOW", Width: stateWidth, Gap: 1, Cell: func(i, _ int) line.Line { return s.rows[i].Standing() }},
	}
	tool := func(i, _ int) line.Line {
		return line.New(themes.Muted, text.Join(" ", wording.Tool(s.rows[i].Entry), s.rows[i].Commit.Short()))
	}
	toolHasColumn := width-table.Width() >= roomForBoth // at the far edge, the eye would lose its row
	if toolHasColumn {
		table = append(table, line.Column[int]{Title: "BY", Width: toolWidth, Gap: 1, Cell: tool})
	}
	room := width - table.Width() - 2
	return append(table, line.Column[int]{Title: "CHANGE", Width: room, Cell: func(i, width int) line.Line {
		change := line.New(themes.Plain, wording.GistWithin(s.rows[i].Entry, width))
		if toolHasColumn || s.rows[i].Manager == "" || width < 2*toolWidth {
			return change
		}
		return widget.WithAside(change, tool(i, width), width)
	}})
}

// details tell the whole of a change, as far as there is room.
func (s *historyScreen) details(row report.HistoryRow, width, height int) []line.Line {
	now := s.history.Now(row)
	title := line.New(themes.Strong, text.Join(" ", s.history.Place(row), row.Target.String()))
	made := text.Join(", ", wording.NumberedDeed(row.Entry), wording.Author(row.Entry), row.Reason())
	if row.Exact {
		made = wording.Moment(row.When, now) + "  " + made
	}
	// Why it failed goes before the differences, of which there may be more than fit.
	body := slices.Concat([]line.Line{line.Plain("%s", made)}, wording.Asides(row.Entry, now),
		wording.Changes(wording.Differences(row.Entry)))
	body = line.Wrap(body, width-2)
	if room := height - 1; len(body) > room && room > 0 {
		body = append(body[:room-1], line.New(themes.Muted, "  "+text.Count(len(body)-room+1, "more line")+"…"))
	}
	return append([]line.Line{rule(title, width)}, widget.Indent(body)...)
}
