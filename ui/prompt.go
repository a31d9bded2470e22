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

// ifActive returns the prompt while it takes text, and otherwise nil.
func (p *prompt) ifActive() *prompt {
	if p.active {
		return p
	}
	return nil
}

// take reports whether a message was text for the prompt. Enter keeps the text, and esc drops it.
func (p *prompt) take(msg tea.Msg) bool {
	if !p.active {
		return false
	}
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.edit(msg)
	case keyMsg:
		switch msg.Code {
		case tea.KeyEnter:
			p.active = false
		case tea.KeyEscape:
			p.clear()
		default:
			p.edit(msg.KeyPressMsg)
		}
	default:
		return false
	}
	return true
}

func (p *prompt) view(label string) line.Line {
	typed := append([]rune(p.input.Value()), ' ')
	at := p.input.Position()
	before, under, after := string(typed[:at]), string(typed[at]), string(typed[at+1:])
	return line.New(themes.Accent, label).Add(themes.Plain, before).Add(themes.Match, under).Add(themes.Plain, after)
}
