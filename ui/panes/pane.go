package panes

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/share"
	"github.com/rolltop/rolltop/ui/widget"
)

// A pane is a screen of text.
type pane struct {
	// key opened it, and closes it again.
	key     keymap.Name
	source  source
	secrecy podspec.Secrecy
	search  screen.Prompt
	title   line.Line
	text    widget.Pager
	grows   bool
}

func (p *pane) Role() screen.Role {
	return screen.Role{Place: keymap.Pane, Typing: p.search.IfActive()}
}

func (p *pane) Needs(f screen.Frame) []model.Need {
	return append(f.PermissionFor(f.Verdict), p.source.needs(f)...)
}

func (p *pane) Hints(f screen.Frame) []screen.Hint {
	inEveryPane := []screen.Hint{
		screen.Offer(keymap.Search, "search"),
		screen.Offer(keymap.Copy, "copy"),
		screen.Offer(keymap.Back, "back"),
	}
	if chosen, ok := p.chosen(f); ok {
		return append([]screen.Hint{screen.Offer(keymap.Open, chosen.Help)}, inEveryPane...)
	}
	return append(p.source.hints(f), inEveryPane...)
}

func (p *pane) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	if p.search.Take(msg) {
		p.text.Find(p.search.Value())
		return screen.Reply{}
	}
	switch msg := msg.(type) {
	case screen.KeyMsg:
		return p.press(f, msg)
	case screen.OpenedMsg, tea.WindowSizeMsg:
		p.load(f)
	case screen.SnapshotMsg:
		p.source.follow(f)
		if p.paused() {
			p.text.Show(p.text.Lines, f.Width-2, f.Height-1, false)
		} else {
			p.load(f)
		}
	case screen.ConfirmedMsg:
		return screen.Reply{Close: true}
	case screen.OtherRevisionMsg:
		return screen.Reply{Close: true, PassOn: msg}
	}
	return screen.Reply{}
}

// paused is true while the user reads further up in a log, whose lines would otherwise run away.
func (p *pane) paused() bool { return p.grows && !p.text.AtEnd() }

func (p *pane) load(f screen.Frame) {
	p.source.follow(f)
	content := p.source.content(f, p.secrecy)
	p.title, p.grows = content.title, content.grows
	p.text.Show(content.body, f.Width-2, f.Height-1, content.fromEnd)
}

func (p *pane) press(f screen.Frame, key screen.KeyMsg) screen.Reply {
	if chosen, ok := p.chosen(f); ok && key.Code == tea.KeyEnter {
		return screen.Reply{Close: true, PassOn: screen.KeyMsg{Name: chosen.Name}}
	}
	if p.source.press(f, key.Name) {
		p.text.Clear()
		p.load(f)
		return screen.Reply{}
	}
	wasPaused := p.paused()
	if p.text.Scroll(key.Name) {
		if wasPaused && !p.paused() {
			p.load(f)
		}
		return screen.Reply{}
	}
	switch key.Name {
	case p.key:
		return screen.Reply{Close: true}
	case keymap.Back:
		if p.search.Value() == "" {
			return screen.Reply{Close: true}
		}
		p.clearSearch()
	case keymap.Search:
		p.clearSearch()
		p.search.Active = true
	case keymap.NextMatch:
		p.text.NextMatch(1)
	case keymap.PreviousMatch:
		p.text.NextMatch(-1)
	case keymap.Reveal:
		p.secrecy = !p.secrecy
		p.load(f)
	case keymap.Copy:
		return share.Copy("this pane", p.text.Lines)
	case "", keymap.Switch, keymap.Compare, keymap.RawLines: // not for the screen below, where they would act unseen
	default:
		return p.passOn(f, key)
	}
	return screen.Reply{}
}

// chosen returns the line of the help that the search has come to.
func (p *pane) chosen(f screen.Frame) (keymap.Binding, bool) {
	if p.key != keymap.Help {
		return keymap.Binding{}, false
	}
	current, _ := p.text.MatchCount()
	return chosenBinding(f, p.search.Value(), current-1)
}

// passOn leaves a key to the screen below. The pane stays open under a dialog, but makes way for any other screen.
func (p *pane) passOn(f screen.Frame, key screen.KeyMsg) screen.Reply {
	if f.Verdict == nil {
		return screen.Reply{Close: true, PassOn: key}
	}
	p.source.addSubject(f, &key)
	return screen.Reply{Close: Has(key.Name) || key.Name == keymap.Dependency, PassOn: key}
}

func (p *pane) clearSearch() {
	p.search.Clear()
	p.text.Find("")
}

func (p *pane) View(f screen.Frame) screen.Drawing {
	state := p.state()
	title := line.New(themes.Border, "─ ").Then(p.title.Cut(f.Width-state.Width()-5), line.Space(1))
	rule := line.Repeat(themes.Border, "─", f.Width-title.Width()-state.Width()-1)
	bar := title.Then(rule, state).Add(themes.Border, "─")
	return screen.Drawing{Rows: append([]line.Line{bar}, widget.Indent(p.text.View())...)}
}

// state is the right end of the title bar.
func (p *pane) state() (state line.Line) {
	if p.secrecy == podspec.Revealed {
		state = state.Add(themes.Bad, " revealed ")
	}
	if search := p.search.Value(); search != "" {
		if current, count := p.text.MatchCount(); count == 0 {
			state = state.Add(themes.Warning, " no match for /"+search+" ")
		} else {
			state = state.Add(themes.Muted, fmt.Sprintf(" /%s %d of %d ", search, current, count))
		}
	}
	if p.paused() {
		state = state.Add(themes.Warning, " paused ")
	}
	if percent, scrolls := p.text.Progress(); scrolls {
		state = state.Add(themes.Muted, fmt.Sprintf(" %d%% ", percent))
	}
	return state
}
