package screen

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A Prompt is a line of text that the user edits.
type Prompt struct {
	input  textinput.Model
	Active bool
}

// NewPrompt returns an empty prompt that is not active.
func NewPrompt() Prompt {
	input := textinput.New()
	input.CharLimit = 253 // the longest name that Kubernetes allows
	input.KeyMap.Paste.SetEnabled(false)
	input.SetVirtualCursor(false)
	input.Focus()
	return Prompt{input: input}
}

// Value is what was typed, without spaces around it.
func (p *Prompt) Value() string { return strings.TrimSpace(p.input.Value()) }

// Clear drops the text, and takes no more.
func (p *Prompt) Clear() {
	p.input.Reset()
	p.Active = false
}

// Edit takes a key or a paste, whether or not the prompt is active.
func (p *Prompt) Edit(msg tea.Msg) { p.input, _ = p.input.Update(msg) }

// IfActive returns the prompt while it takes text, and otherwise nil.
func (p *Prompt) IfActive() *Prompt {
	if p.Active {
		return p
	}
	return nil
}

// Take reports whether a message was text for the prompt. Enter keeps the text, and esc drops it.
func (p *Prompt) Take(msg tea.Msg) bool {
	if !p.Active {
		return false
	}
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.Edit(msg)
	case KeyMsg:
		switch msg.Code {
		case tea.KeyEnter:
			p.Active = false
		case tea.KeyEscape:
			p.Clear()
		default:
			p.Edit(msg.KeyPressMsg)
		}
	default:
		return false
	}
	return true
}

// View draws the text after a label, with the cursor in it.
func (p *Prompt) View(label string) line.Line {
	typed := append([]rune(p.input.Value()), ' ')
	at := p.input.Position()
	before, under, after := string(typed[:at]), string(typed[at]), string(typed[at+1:])
	return line.New(themes.Accent, label).Add(themes.Plain, before).Add(themes.Match, under).Add(themes.Plain, after)
}
