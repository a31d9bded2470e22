package ui

import (
	"fmt"
	"regexp"
	"slices"

	"charm.land/bubbles/v2/viewport"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A paneSource is what one kind of pane shows. The pane itself scrolls, searches and wraps.
type paneSource interface {
	// show is called for every snapshot.
	show(f frame, secrecy podspec.Secrecy) (title line.Line, body []line.Line)
	needs(frame) []model.Need
	hints(frame) []hint
	// do reports whether the key meant something here.
	do(keymap.Name, frame) bool
}

// panes are opened by their keys.
var panes = map[keymap.Name]func(subject) paneSource{
	keymap.Why:          func(s subject) paneSource { return &whyPane{subject: s} },
	keymap.Events:       func(s subject) paneSource { return &eventsPane{subject: s} },
	keymap.Describe:     func(s subject) paneSource { return &objectPane{subject: s} },
	keymap.YAML:         func(s subject) paneSource { return &objectPane{subject: s, raw: true} },
	keymap.Termination:  func(s subject) paneSource { return &terminationPane{subject: s} },
	keymap.Logs:         func(s subject) paneSource { return &logPane{subject: s, source: model.LogStream} },
	keymap.PreviousLogs: func(s subject) paneSource { return &logPane{subject: s, source: model.ExitLog} },
	keymap.Revisions:    func(s subject) paneSource { return &revisionsPane{subject: s} },
}

type pane struct {
	key      keymap.Name
	source   paneSource
	secrecy  podspec.Secrecy
	search   prompt
	viewport viewport.Model
	title    line.Line
	body     []line.Line
	// matches are the rows that the search finds, and match is the one last gone to.
	matches []int
	match   int
	drawn   paneInputs
}

// paneInputs are what a pane's rows depend on, so that scrolling does not lay them out again.
type paneInputs struct {
	snapshot      *store.Snapshot
	theme         *themes.Theme
	width, height int
	search        string
}

func newPane(key keymap.Name, source paneSource) *pane {
	return &pane{key: key, source: source, search: newPrompt(), viewport: viewport.New()}
}

func (p *pane) refresh(f frame) {
	inputs := paneInputs{f.Snapshot, f.theme, f.width, f.height, p.search.value()}
	if inputs == p.drawn {
		return
	}
	_, tails := p.source.(*logPane)
	following, seeking := tails && p.viewport.AtBottom(), inputs.search != p.drawn.search || len(p.matches) == 0
	p.drawn = inputs
	p.title, p.body = p.source.show(f, p.secrecy)
	pattern := regexp.MustCompile("(?i)" + regexp.QuoteMeta(inputs.search))
	var rows []string
	p.matches = nil
	for _, l := range p.body {
		if inputs.search != "" {
			var found bool
			if l, found = l.Highlight(pattern); found {
				p.matches = append(p.matches, len(rows))
			}
		}
		for _, row := range l.Wrap(f.width - 2) {
			rows = append(rows, " "+row.Paint(f.theme))
		}
	}
	p.viewport.SetWidth(f.width)
	p.viewport.SetHeight(f.height - 1)
	p.viewport.SetContentLines(rows)
	if seeking && len(p.matches) > 0 {
		p.goToMatch(max(0, slices.IndexFunc(p.matches, func(row int) bool { return row >= p.viewport.YOffset() })))
	} else if following {
		p.viewport.GotoBottom()
	}
}

func (p *pane) goToMatch(i int) {
	if len(p.matches) > 0 {
		p.match = (i + len(p.matches)) % len(p.matches)
		p.viewport.SetYOffset(p.matches[p.match] - p.viewport.Height()/3)
	}
}

func (p *pane) do(name keymap.Name, f frame) bool {
	if p.source.do(name, f) {
		p.drawn = paneInputs{search: p.drawn.search}
		p.viewport.SetContentLines(nil)
		p.viewport.GotoTop()
		return true
	}
	switch name {
	case keymap.Search:
		p.search.clear()
		p.search.active = true
	case keymap.NextMatch:
		p.goToMatch(p.match + 1)
	case keymap.LastMatch:
		p.goToMatch(p.match - 1)
	case keymap.Reveal:
		p.secrecy, p.drawn.snapshot = !p.secrecy, nil
	case keymap.Switch, keymap.Compare:
	default:
		offset, ok := moved(name, p.viewport.YOffset(), p.viewport.TotalLineCount(), p.viewport.Height()-1)
		p.viewport.SetYOffset(offset)
		return ok
	}
	return true
}

// view is the title bar. The rows below it come from the viewport, already painted.
func (p *pane) view(f frame) []line.Line {
	var state line.Line
	if p.secrecy == podspec.Revealed {
		state = state.Add(themes.Bad, " revealed ")
	}
	switch search := p.search.value(); {
	case search != "" && len(p.matches) == 0:
		state = state.Add(themes.Warning, " no match for /"+search+" ")
	case search != "":
		state = state.Add(themes.Muted, fmt.Sprintf(" /%s %d of %d ", search, min(p.match+1, len(p.matches)), len(p.matches)))
	}
	if p.viewport.TotalLineCount() > p.viewport.Height() {
		state = state.Add(themes.Muted, fmt.Sprintf(" %.0f%% ", 100*p.viewport.ScrollPercent()))
	}
	title := line.New(themes.Border, "─ ").Then(p.title.Cut(f.width-state.Width()-5), line.Space(1))
	bar := title.Then(line.Repeat(themes.Border, "─", f.width-title.Width()-state.Width()-1), state).Add(themes.Border, "─")
	return append([]line.Line{bar}, line.Painted(p.viewport.View(), f.width)...)
}
