package list

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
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

// memberIndent sets a release's rollouts in from its heading.
const memberIndent = 2

type row struct {
	report.Entry
	underCursor, marked bool
	now                 time.Time
	// recentChange is empty unless the row is healthy, and was deployed of late.
	recentChange string
}

// view is the titles, and up to height rows, each by its own cluster's clock and link. There must be a row.
func (r *rows) view(f screen.Frame, height int) []line.Line {
	from, to := r.cursor.Window(len(r.entries), height)
	tables := map[*screen.Cluster]line.Table[row]{}
	for _, c := range r.origins[from:to] {
		if tables[c] == nil {
			tables[c] = r.table(f.In(c))
		}
	}
	var lines []line.Line
	for i := from; i < to; i++ {
		c := r.origins[i]
		e := report.AsKnown(r.entries[i], c.Snapshot)
		if i == from {
			lines = append(lines, tables[c].Header())
			e.SameCause = e.SameCause && from == 0 // else the row that told it is out of sight
		}
		now := f.In(c).Time
		row := tables[c].Row(row{
			Entry: e, underCursor: i == r.cursor.At, marked: r.isMarked(i), now: now, recentChange: r.changes.recent(e, now),
		})
		if c.Snapshot.Link.State == store.Stale {
			row = line.New(themes.Muted, row.String())
		}
		lines = append(lines, row)
	}
	return lines
}

// table is for the rows of the frame's cluster. It has a column for the cluster if others are shown too.
func (r *rows) table(f screen.Frame) line.Table[row] {
	table := columns(f, r.entries)
	if len(f.ShownClusters()) == 1 {
		return table
	}
	const leastForWhy = 24
	column := clusterColumn(f)
	if table.Width()+column.Width+leastForWhy > f.Width {
		f.Width -= column.Width + column.Gap
		table = columns(f, r.entries)
	}
	return slices.Insert(table, 1, column)
}

// columns is measured on every entry, so that the columns stay where they are as the list scrolls.
func columns(f screen.Frame, entries []report.Entry) line.Table[row] {
	longestName, mostPods, widestFigure := len("ROLLOUT"), int32(10), 0
	for _, e := range entries {
		longestName = max(longestName, nameWidth(e, f.Scope))
		if v := e.Verdict; v != nil {
			mostPods = max(mostPods, v.Wanted, v.Available)
		} else {
			widestFigure = max(widestFigure, len(e.Figure()))
		}
	}
	names, barWidth := nameAndBarWidths(f.Width, longestName)
	const beforeName = 3
	table := line.Table[row]{
		{Title: "   ROLLOUT", Width: beforeName + names, Gap: 1, Cell: func(r row, width int) line.Line {
			lead := r.lead()
			return lead.Then(r.name(f.Scope, width-lead.Width()))
		}},
		{Title: "STATE", Width: 13, Cell: func(r row, _ int) line.Line { return r.state(f) }},
	}
	if barWidth > 0 {
		table = append(table, line.Column[row]{
			Title: fmt.Sprintf("%-*s NEW", barWidth, "OLD"), Width: 2*barWidth + 1,
			Cell: func(r row, _ int) line.Line { return r.bars(f, barWidth) },
		})
	}
	if f.Width >= 120 {
		table[len(table)-1].Gap = 2
		table = append(table, line.Column[row]{Title: "VERSION", Width: 12, Cell: func(r row, width int) line.Line {
			if r.Verdict == nil {
				return line.Line{}
			}
			return line.New(themes.Plain, line.Name(wording.Version(r.Verdict.Template), width))
		}})
	}
	return append(table,
		line.Column[row]{
			Title: "AVAIL", Width: max(2*len(fmt.Sprint(mostPods))+2, widestFigure), Gap: 2, AlignRight: true,
			Cell: func(r row, _ int) line.Line { return line.New(themes.Plain, r.Figure()) },
		},
		line.Column[row]{Title: "WHY, OR WHAT CHANGED", Cell: func(r row, _ int) line.Line {
			if r.recentChange != "" {
				return line.New(themes.Muted, r.recentChange)
			}
			if r.SameCause || r.reading() {
				return line.New(themes.Muted, r.Brief())
			}
			return line.New(themes.Plain, r.Brief())
		}})
}

// nameWidth is what a row's name would take in full. It builds no text, since it is asked of every row.
func nameWidth(e report.Entry, scope store.Scope) (width int) {
	var namespace string
	switch v := e.Verdict; {
	case v != nil:
		width, namespace = len(kinds.Of(v.Kind).Prefix)+1+len(v.Name), v.Namespace
	case e.IsHeading():
		width, namespace = len(e.Release.Name)+len(wording.ReleaseVersion(e.Release))+3, e.Release.Namespace
	default:
		width = len("100 more")
	}
	if e.Release != nil && !e.IsHeading() {
		width += memberIndent
	}
	if showsNamespace(e, scope) {
		width += len(namespace) + 1
	}
	return width
}

// showsNamespace is false where the header or a heading has said it.
func showsNamespace(e report.Entry, scope store.Scope) bool {
	underHeading := e.Verdict != nil && e.Release != nil && e.Release.Namespace == e.Verdict.Namespace
	return scope.Namespace == "" && !underHeading
}

// nameAndBarWidths gives names about a quarter of the window. Names that would lose much get the bars' room too.
func nameAndBarWidths(window, longestName int) (name, bar int) {
	const narrowBar, wideBar, bearableCut = 4, 10, 6
	share := window * 27 / 100
	switch {
	case window < 76:
		return min(longestName, share), 0
	case window >= 110:
		return min(longestName, share), wideBar
	case longestName > share+bearableCut:
		return min(longestName, share+2*narrowBar+1), 0
	}
	return min(longestName, share), narrowBar
}

// reading says that the row's state may yet change with what is being read.
func (r row) reading() bool {
	return slices.ContainsFunc(rolloutsOf(r.Entry), func(v *model.Verdict) bool { return v.Visibility.Reading() || v.AwaitsLogs() })
}

func (r row) stateMark() themes.Mark {
	if r.reading() {
		return themes.Mark{Glyph: "…", Tone: themes.Muted}
	}
	return r.Mark(r.now)
}

// lead is the cursor, the state's glyph and the user's mark.
func (r row) lead() line.Line {
	lead, _ := widget.Pointer(r.underCursor)
	if r.Release != nil && !r.IsHeading() {
		lead = line.Space(memberIndent).Then(lead)
	}
	usersMark := line.Space(1)
	if r.marked {
		usersMark = line.New(themes.Accent, "+")
	}
	return lead.Then(line.Mark(r.stateMark()), usersMark)
}

func (r row) name(scope store.Scope, width int) line.Line {
	_, tone := widget.Pointer(r.underCursor)
	if r.marked {
		tone = themes.Match
	}
	if v := r.Verdict; v != nil {
		prefix := kinds.Of(v.Kind).Prefix
		if !showsNamespace(r.Entry, scope) {
			return line.New(tone, line.Name(text.Join("/", prefix, v.Name), width))
		}
		return line.New(tone, qualifiedName(v.Namespace, prefix, v.Name, width))
	}
	if !r.IsHeading() {
		return line.New(cmp.Or(tone, themes.Muted), fmt.Sprint(len(r.Folded), " more"))
	}
	name := line.Name(r.Release.Name, width)
	if showsNamespace(r.Entry, scope) && r.Release.Namespace != "" {
		name = qualifiedName(r.Release.Namespace, "", r.Release.Name, width)
	}
	heading := line.New(cmp.Or(tone, themes.Strong), name)
	// A version that is cut could pass for another, so the tool stands alone if that is all that fits.
	for _, version := range []string{wording.ReleaseVersion(r.Release), wording.ReleaseTool(r.Release)} {
		if whole := heading.Add(themes.Muted, "  "+version); whole.Width() <= width {
			return whole
		}
	}
	return heading
}

// qualifiedName shortens the namespace before the name.
func qualifiedName(namespace, kindPrefix, name string, width int) string {
	name = text.Join("/", kindPrefix, name)
	namespace = line.Name(namespace, max(width-len(name)-1, width/3))
	separator := "/"
	if kindPrefix != "" {
		separator = " "
	}
	return namespace + separator + line.Name(name, width-1-line.New(themes.Plain, namespace).Width())
}

func (r row) state(f screen.Frame) line.Line {
	state, since := r.State()
	word := line.New(r.stateMark().Tone, string(state))
	switch {
	case r.reading():
		return word.Add(themes.Muted, "?")
	case state == model.Progressing || state == model.Unknown:
		return word
	}
	// An age is all that changes on an idle screen, and a colour would triple the bytes that it takes.
	return word.Add(themes.Plain, " "+text.Age(f.Time.Sub(since)))
}

func (r row) bars(f screen.Frame, width int) line.Line {
	if r.Verdict == nil {
		return line.Line{}
	}
	old, current := widget.Bars(r.Verdict, width, f.Bars(true))
	return old.Fit(width + 1).Then(current)
}
