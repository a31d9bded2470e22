package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A picker is a prompt over a list of names, which is narrowed as the user types.
type picker struct {
	prompt prompt
	cursor cursor
}

func (*picker) Role() role { return role{place: keymap.List, box: true} }

func (*picker) Hints(frame) []hint { return nil }

func (*picker) height(f frame) int { return min(f.height-4, 10) }

// narrow returns the names that hold what was typed. That itself comes first, if it is one of them or may be.
func narrow(names []string, typed string, mayExist bool) []string {
	choices := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return name == typed || !strings.Contains(strings.ToLower(name), strings.ToLower(typed))
	})
	if mayExist || slices.Contains(names, typed) {
		return slices.Insert(choices, 0, typed)
	}
	return choices
}

// take edits or moves. It returns a choice once enter has made one.
func (p *picker) take(f frame, msg tea.Msg, choices []string) (chosen string, cancelled bool) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.edit(msg)
	case keyMsg:
		switch msg.Code {
		case tea.KeyEscape:
			return "", true
		case tea.KeyUp:
			p.cursor.move(-1, len(choices), p.height(f))
		case tea.KeyDown, tea.KeyTab:
			p.cursor.move(1, len(choices), p.height(f))
		case tea.KeyEnter:
			if p.cursor.at < len(choices) {
				return choices[p.cursor.at], false
			}
		default:
			p.edit(msg.KeyPressMsg)
		}
	}
	return "", false
}

func (p *picker) edit(msg tea.Msg) {
	p.prompt.edit(msg)
	p.cursor = cursor{}
}

// view puts a remark, which may be empty, under the choices.
func (p *picker) view(f frame, title string, choices []string, remark line.Line) picture {
	rows := []line.Line{p.prompt.view(" › ")}
	from, to := p.cursor.window(len(choices), p.height(f))
	for i := from; i < to; i++ {
		lead, tone := pointer(i == p.cursor.at)
		rows = append(rows, line.Space(1).Then(lead).Add(tone, " "+line.Name(choices[i], f.width-6)))
	}
	rows = append(rows, indent(remark.Wrap(f.width-4))...)
	caption := line.New(themes.Muted, "type to filter  ↑↓ move  enter choose  esc cancel")
	rows = fill(rows, f.width, p.height(f)+2)
	return picture{rows: box(line.New(themes.Strong, title), caption, rows, f.width, themes.Accent)}
}
