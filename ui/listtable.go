package ui

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

type listRow struct {
	*model.Verdict
	underCursor bool
}

// listTable is measured on every rollout, so that the columns stay where they are as the list scrolls.
func listTable(f frame, verdicts []*model.Verdict) line.Table[listRow] {
	longestName, mostPods := len("ROLLOUT"), int32(10)
	for _, v := range verdicts {
		width := len(kinds.Of(v.Kind).Prefix) + 1 + len(v.Name)
		if f.Scope.Namespace == "" {
			width += len(v.Namespace) + 1
		}
		longestName = max(longestName, width)
		mostPods = max(mostPods, v.Wanted, v.Available)
	}
	nameWidth, barWidth := nameAndBarWidths(f.width, longestName)
	table := line.Table[listRow]{
		{Width: 2, Gap: 1, Cell: func(r listRow, _ int) line.Line {
			lead, _ := pointer(r.underCursor)
			return lead.Then(line.Mark(stateMark(f, r.Verdict)))
		}},
		{Title: "ROLLOUT", Width: nameWidth, Gap: 1, Cell: func(r listRow, width int) line.Line {
			_, tone := pointer(r.underCursor)
			return line.New(tone, rowName(r.Verdict, f.Scope, width))
		}},
		{Title: "STATE", Width: 13, Cell: func(r listRow, _ int) line.Line { return stateCell(f, r.Verdict) }},
	}
	if barWidth > 0 {
		table = append(table, line.Column[listRow]{
			Title: fmt.Sprintf("%-*s NEW", barWidth, "OLD"), Width: 2*barWidth + 1,
			Cell: func(r listRow, _ int) line.Line {
				old, current := bars(r.Verdict, barWidth, &themes.QuietBars)
				return old.Fit(barWidth + 1).Then(current)
			},
		})
	}
	return append(table,
		line.Column[listRow]{
			Title: "AVAIL", Width: 2*len(fmt.Sprint(mostPods)) + 2, Gap: 2, AlignRight: true,
			Cell: func(r listRow, _ int) line.Line { return line.Plain("%d/%d", r.Available, r.Wanted) },
		},
		line.Column[listRow]{Title: "WHY", Cell: func(r listRow, _ int) line.Line {
			if r.Visibility.Reading() {
				return line.New(themes.Muted, r.Brief)
			}
			return line.New(themes.Plain, r.Brief)
		}})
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

func stateMark(f frame, v *model.Verdict) themes.Mark {
	if v.Visibility.Reading() {
		return themes.Mark{Glyph: "…", Tone: themes.Muted}
	}
	mark := themes.States[v.State]
	if f.Link.State == store.Stale {
		mark.Tone = themes.Muted
	}
	return mark
}

func stateCell(f frame, v *model.Verdict) line.Line {
	tone := stateMark(f, v).Tone
	switch {
	case v.Visibility.Reading():
		return line.New(tone, string(v.State)+"?")
	case v.State == model.Progressing || v.State == model.Unknown:
		return line.New(tone, string(v.State))
	}
	// An age is all that changes on an idle screen, and a colour would triple the bytes that it takes.
	return line.New(tone, string(v.State)).Add(themes.Plain, " "+text.Age(f.now.Sub(v.Since)))
}

// rowName shortens the namespace before the name.
func rowName(v *model.Verdict, scope store.Scope, width int) string {
	prefix := kinds.Of(v.Kind).Prefix
	name := text.Join("/", prefix, v.Name)
	if scope.Namespace != "" {
		return line.Name(name, width)
	}
	namespace, separator := line.Name(v.Namespace, max(width-len(name)-1, width/3)), "/"
	if prefix != "" {
		separator = " "
	}
	return namespace + separator + line.Name(name, width-1-line.New(themes.Plain, namespace).Width())
}
