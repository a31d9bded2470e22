package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A list is every rollout in scope.
type list struct {
	filter prompt
	rows   []*model.Verdict
	// cursor is the rollout that the user has moved to. Until there is one, the cursor stays on the most urgent row.
	cursor  model.Ref
	at, top int
}

func newList() *list { return &list{filter: newPrompt()} }

func (l *list) follow(s *store.Snapshot) {
	l.rows = s.Verdicts
	if words := strings.Fields(strings.ToLower(l.filter.value())); len(words) > 0 {
		l.rows = slices.DeleteFunc(slices.Clone(l.rows), func(v *model.Verdict) bool {
			about := strings.ToLower(fmt.Sprint(v.Namespace, "/", v.Name, " ", v.Ref, " ", kinds.Of(v.Kind).Prefix, " ", v.State, " ", v.Brief))
			return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
		})
	}
	if i := slices.IndexFunc(l.rows, func(v *model.Verdict) bool { return v.Is(l.cursor) }); i >= 0 {
		l.at = i
		return
	}
	l.at = max(0, min(l.at, len(l.rows)-1))
	// From the moment that the picture is whole, a key must act on the row that the user is reading.
	if len(l.rows) > 0 && (s.Final() || l.filter.value() != "") {
		l.cursor = l.rows[l.at].Ref
	}
}

func (l *list) selected() *model.Verdict {
	if len(l.rows) == 0 {
		return nil
	}
	return l.rows[l.at]
}

func (l *list) do(name keymap.Name, f frame) bool {
	if name == keymap.Search {
		l.filter.active = true
		return true
	}
	at, ok := moved(name, l.at, len(l.rows), f.height-1)
	if ok && len(l.rows) > 0 {
		l.at, l.cursor = at, l.rows[at].Ref
	}
	return ok
}

// rowName shortens the namespace before the name.
func rowName(v *model.Verdict, scope store.Scope, width int) string {
	name := text.Join("/", kinds.Of(v.Kind).Prefix, v.Name)
	if scope.Namespace != "" {
		return line.Name(name, width)
	}
	namespace, separator := line.Name(v.Namespace, max(width-len(name)-1, width/3)), "/"
	if kinds.Of(v.Kind).Prefix != "" {
		separator = " "
	}
	return namespace + separator + line.Name(name, width-1-line.Plain("%s", namespace).Width())
}

func (l *list) view(f frame) []line.Line {
	if len(l.rows) == 0 {
		return indent(line.Wrap([]line.Line{{}, line.New(themes.Muted, l.emptiness(f))}, f.width-2))
	}
	const stateWidth = 13
	rows := f.height - 1
	if l.filter.value() != "" && !l.filter.active {
		rows--
	}
	l.top = scrolled(l.top, l.at, rows, len(l.rows))
	visible := l.rows[l.top:min(len(l.rows), l.top+rows)]
	nameWidth, barWidth, mostWanted := len("ROLLOUT"), 4, int32(10)
	for _, v := range l.rows {
		width := len(kinds.Of(v.Kind).Prefix) + 1 + len(v.Name)
		if f.Scope.Namespace == "" {
			width += len(v.Namespace) + 1
		}
		nameWidth, mostWanted = max(nameWidth, width), max(mostWanted, v.Wanted, v.Available)
	}
	availableWidth := 2*len(fmt.Sprint(mostWanted)) + 2
	// Names get about a quarter of the width. Those that would lose much get the bars' room too.
	const bearableCut = 6
	switch share := f.width * 27 / 100; {
	case f.width < 76:
		nameWidth, barWidth = min(nameWidth, share), 0
	case f.width >= 110:
		nameWidth, barWidth = min(nameWidth, share), 10
	case nameWidth > share+bearableCut:
		nameWidth, barWidth = min(nameWidth, share+2*barWidth+1), 0
	default:
		nameWidth = min(nameWidth, share)
	}
	columns := func(lead, name, state, old, current, available, why line.Line) line.Line {
		row := lead.Then(name.Fit(nameWidth+1), state.Fit(stateWidth))
		if barWidth > 0 {
			row = row.Then(old.Fit(barWidth+1), current.Fit(barWidth))
		}
		return row.Then(available.Right(availableWidth), line.Space(2), why)
	}
	label := func(s string) line.Line { return line.New(themes.Muted, s) }
	lines := []line.Line{columns(line.Space(3), label("ROLLOUT"), label("STATE"), label("OLD"), label("NEW"), label("AVAIL"), label("WHY"))}
	for i, v := range visible {
		// An age is all that changes on an idle screen, and a colour would triple the bytes that it takes.
		mark, state, age, nameTone, whyTone := themes.States[v.State], string(v.State), " "+text.Age(f.now.Sub(v.Since)), themes.Plain, themes.Plain
		switch {
		case v.Visibility.Reading():
			mark, state, age, whyTone = themes.Mark{Glyph: "…", Tone: themes.Muted}, state+"?", "", themes.Muted
		case v.State == model.Progressing || v.State == model.Unknown:
			age = ""
		}
		if f.Link.State == store.Stale {
			mark.Tone = themes.Muted
		}
		lead := line.Space(1)
		if l.top+i == l.at {
			lead, nameTone = line.New(themes.Accent, "▸"), themes.Accent
		}
		old, current := bars(v, barWidth)
		lines = append(lines, columns(lead.Then(line.Mark(mark), line.Space(1)), line.New(nameTone, rowName(v, f.Scope, nameWidth)),
			line.New(mark.Tone, state).Add(themes.Plain, age), old, current, line.Plain("%d/%d", v.Available, v.Wanted), line.New(whyTone, v.Brief)))
	}
	if rows < f.height-1 {
		lines = append(fill(lines, f.width, f.height-1), line.New(themes.Muted, fmt.Sprintf(" %d of %d match /%s", len(l.rows), len(f.Verdicts), l.filter.value())))
	}
	return lines
}

func (l *list) emptiness(f frame) string {
	switch {
	case len(f.Verdicts) > 0:
		return fmt.Sprintf("Nothing matches /%s. %s clears the filter.", l.filter.value(), f.keys.Key(keymap.Back))
	case !f.Listed:
		return "Reading " + f.Context + "…"
	case len(f.Unseen) > 0:
		return fmt.Sprintf("No rollouts among the kinds that you may list here. %s picks another namespace.", f.keys.Key(keymap.Namespace))
	}
	return fmt.Sprintf("No rollouts in %s. One that starts will appear here; %s picks another namespace.", cmp.Or(f.Scope.Namespace, "any namespace"), f.keys.Key(keymap.Namespace))
}
