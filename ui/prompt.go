package ui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A prompt is a line of text that the user edits.
type prompt struct {
	input  textinput.Model
	active bool
}

func newPrompt() prompt {
	input := textinput.New()
	input.CharLimit = 253 // the longest name that Kubernetes allows
	input.KeyMap.Paste.SetEnabled(false)
	input.SetVirtualCursor(false)
	input.Focus()
	return prompt{input: input}
}

func (p *prompt) value() string { return strings.TrimSpace(p.input.Value()) }

func (p *prompt) clear() {
	p.input.Reset()
	p.active = false
}

func (p *prompt) edit(msg tea.Msg) { p.input, _ = p.input.Update(msg) }

// press edits; enter keeps the text, and esc drops it.
func (p *prompt) press(msg tea.KeyPressMsg) {
	switch msg.Code {
	case tea.KeyEnter:
		p.active = false
	case tea.KeyEscape:
		p.clear()
	default:
		p.edit(msg)
	}
}

func (p *prompt) view(label string) line.Line {
	typed := append([]rune(p.input.Value()), ' ')
	at := p.input.Position()
	return line.New(themes.Accent, label).Add(themes.Plain, string(typed[:at])).Add(themes.Match, string(typed[at])).Add(themes.Plain, string(typed[at+1:]))
}
