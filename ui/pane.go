package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A paneSource is what one kind of pane shows. The pane itself scrolls, searches and wraps.
type paneSource interface {
	// follow brings the source up to date. It is called before any of the others, and again for every snapshot.
	follow(frame)
	content(frame, podspec.Secrecy) paneContent
	needs(frame) []model.Need
	hints(frame) []hint
	// press reports whether the key meant something here.
	press(frame, keymap.Name) bool
	// explain adds what the pane is about to a key that goes on to the rollout's screen.
	explain(frame, *keyMsg)
}

type paneContent struct {
	title line.Line
	body  []line.Line
	// fromEnd says that the end is kept in view. grows says that lines are still being added there.
	fromEnd, grows bool
}

func remark(words string) []line.Line { return []line.Line{line.New(themes.Muted, words)} }

// paneDefaults is embedded in every source, which then writes only the methods in which it differs.
type paneDefaults struct{ selection }

func (d *paneDefaults) follow(f frame)               { d.refresh(f.verdict) }
func (*paneDefaults) needs(frame) []model.Need       { return nil }
func (*paneDefaults) hints(frame) []hint             { return nil }
func (*paneDefaults) press(frame, keymap.Name) bool  { return false }
func (d *paneDefaults) explain(_ frame, key *keyMsg) { key.selection = &d.selection }

// panes are opened by their keys.
var panes = map[keymap.Name]func(paneDefaults) paneSource{
	keymap.Help:          func(d paneDefaults) paneSource { return &helpPane{d} },
	keymap.Why:           func(d paneDefaults) paneSource { return &whyPane{d} },
	keymap.Events:        func(d paneDefaults) paneSource { return &eventsPane{d} },
	keymap.Describe:      func(d paneDefaults) paneSource { return &objectPane{paneDefaults: d} },
	keymap.YAML:          func(d paneDefaults) paneSource { return &objectPane{paneDefaults: d, asYAML: true} },
	keymap.Termination:   func(d paneDefaults) paneSource { return &terminationPane{paneDefaults: d} },
	keymap.Logs:          func(d paneDefaults) paneSource { return &logPane{paneDefaults: d, source: model.LogStream} },
	keymap.PreviousLogs:  func(d paneDefaults) paneSource { return &logPane{paneDefaults: d, source: model.ExitLog} },
	keymap.SideLogs:      func(d paneDefaults) paneSource { return &sideLogPane{paneDefaults: d} },
	keymap.OldAgainstNew: func(d paneDefaults) paneSource { return &comparisonPane{d} },
	keymap.History:       func(d paneDefaults) paneSource { return &historyPane{paneDefaults: d} },
	keymap.Revisions:     func(d paneDefaults) paneSource { return &revisionsPane{paneDefaults: d} },
}

// A pane is a screen of text.
type pane struct {
	// key opened it, and closes it again.
	key     keymap.Name
	source  paneSource
	secrecy podspec.Secrecy
	search  prompt
	title   line.Line
	text    pager
	grows   bool
}

func newPane(key keymap.Name, about selection) *pane {
	return &pane{key: key, source: panes[key](paneDefaults{about}), search: newPrompt()}
}

func (p *pane) Role() role { return role{place: keymap.Pane, typing: p.search.ifActive()} }

func (p *pane) Needs(f frame) []model.Need { return p.source.needs(f) }

func (p *pane) Hints(f frame) []hint {
	inEveryPane := []hint{{keymap.Search, "search"}, {keymap.Copy, "copy"}, {keymap.Back, "back"}}
	return append(p.source.hints(f), inEveryPane...)
}

func (p *pane) Update(f frame, msg tea.Msg) reply {
	if p.search.take(msg) {
		p.text.find(p.search.value())
		return reply{}
	}
	switch msg := msg.(type) {
	case keyMsg:
		return p.press(f, msg)
	case openedMsg, tea.WindowSizeMsg:
		p.load(f)
	case snapshotMsg:
		p.source.follow(f)
		if p.paused() {
			p.text.show(p.text.lines, f.width-2, f.height-1, false)
		} else {
			p.load(f)
		}
	case confirmedMsg:
		return reply{close: true}
	case otherRevisionMsg:
		return reply{close: true, passOn: msg}
	}
	return reply{}
}

// paused is true while the user reads further up in a log, whose lines would otherwise run away.
func (p *pane) paused() bool { return p.grows && !p.text.atEnd() }

func (p *pane) load(f frame) {
	p.source.follow(f)
	content := p.source.content(f, p.secrecy)
	p.title, p.grows = content.title, content.grows
	p.text.show(content.body, f.width-2, f.height-1, content.fromEnd)
}

func (p *pane) press(f frame, key keyMsg) reply {
	if p.source.press(f, key.name) {
		p.text.clear()
		p.load(f)
		return reply{}
	}
	wasPaused := p.paused()
	if p.text.scroll(key.name) {
		if wasPaused && !p.paused() {
			p.load(f)
		}
		return reply{}
	}
	switch key.name {
	case p.key:
		return reply{close: true}
	case keymap.Back:
		if p.search.value() == "" {
			return reply{close: true}
		}
		p.clearSearch()
	case keymap.Search:
		p.clearSearch()
		p.search.active = true
	case keymap.NextMatch:
		p.text.nextMatch(1)
	case keymap.PreviousMatch:
		p.text.nextMatch(-1)
	case keymap.Reveal:
		p.secrecy = !p.secrecy
		p.load(f)
	case keymap.Copy:
		return copyLines("this pane", p.text.lines)
	case "", keymap.Switch, keymap.Compare, keymap.ErrorsOnly: // not for the screen below, where they would act unseen
	default:
		return p.passOn(f, key)
	}
	return reply{}
}

// passOn leaves a key to the screen below. The pane stays open under a dialog, but makes way for any other screen.
func (p *pane) passOn(f frame, key keyMsg) reply {
	if f.verdict == nil {
		return reply{close: true, passOn: key}
	}
	p.source.explain(f, &key)
	return reply{close: panes[key.name] != nil || key.name == keymap.Dependency, passOn: key}
}

func (p *pane) clearSearch() {
	p.search.clear()
	p.text.find("")
}

func (p *pane) View(f frame) picture {
	state := p.state()
	title := line.New(themes.Border, "─ ").Then(p.title.Cut(f.width-state.Width()-5), line.Space(1))
	rule := line.Repeat(themes.Border, "─", f.width-title.Width()-state.Width()-1)
	bar := title.Then(rule, state).Add(themes.Border, "─")
	return picture{rows: append([]line.Line{bar}, indent(p.text.view())...)}
}

// state is the right end of the title bar.
func (p *pane) state() (state line.Line) {
	if p.secrecy == podspec.Revealed {
		state = state.Add(themes.Bad, " revealed ")
	}
	if search := p.search.value(); search != "" {
		if current, count := p.text.matchCount(); count == 0 {
			state = state.Add(themes.Warning, " no match for /"+search+" ")
		} else {
			state = state.Add(themes.Muted, fmt.Sprintf(" /%s %d of %d ", search, current, count))
		}
	}
	if p.paused() {
		state = state.Add(themes.Warning, " paused ")
	}
	if percent, scrolls := p.text.progress(); scrolls {
		state = state.Add(themes.Muted, fmt.Sprintf(" %d%% ", percent))
	}
	return state
}
