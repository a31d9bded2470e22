// Package picker has the boxes that choose a namespace or a context.
package picker

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A picker is a prompt over a list of names, which is narrowed as the user types.
type picker struct {
	prompt screen.Prompt
	cursor widget.Cursor
}

func (*picker) Role() screen.Role { return screen.Role{Place: keymap.List, Box: true} }

func (*picker) Hints(screen.Frame) []screen.Hint { return nil }

func (*picker) height(f screen.Frame) int { return min(f.Height-4, 10) }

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
func (p *picker) take(f screen.Frame, msg tea.Msg, choices []string) (chosen string, cancelled bool) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.edit(msg)
	case screen.KeyMsg:
		switch msg.Code {
		case tea.KeyEscape:
			return "", true
		case tea.KeyUp:
			p.cursor.Move(-1, len(choices), p.height(f))
		case tea.KeyDown, tea.KeyTab:
			p.cursor.Move(1, len(choices), p.height(f))
		case tea.KeyEnter:
			if p.cursor.At < len(choices) {
				return choices[p.cursor.At], false
			}
		default:
			p.edit(msg.KeyPressMsg)
		}
	}
	return "", false
}

func (p *picker) edit(msg tea.Msg) {
	p.prompt.Edit(msg)
	p.cursor = widget.Cursor{}
}

// view puts a remark, which may be empty, under the choices.
func (p *picker) view(f screen.Frame, title string, choices []string, remark line.Line) screen.Drawing {
	rows := []line.Line{p.prompt.View(" › ")}
	from, to := p.cursor.Window(len(choices), p.height(f))
	for i := from; i < to; i++ {
		lead, tone := widget.Pointer(i == p.cursor.At)
		rows = append(rows, line.Space(1).Then(lead).Add(tone, " "+line.Name(choices[i], f.Width-6)))
	}
	rows = append(rows, widget.Indent(remark.Wrap(f.Width-4))...)
	caption := line.New(themes.Muted, "type to filter  ↑↓ move  enter choose  esc cancel")
	rows = widget.Fill(rows, f.Width, p.height(f)+2)
	return screen.Drawing{Rows: widget.Box(line.New(themes.Strong, title), caption, rows, f.Width, themes.Accent)}
}
