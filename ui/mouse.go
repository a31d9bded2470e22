package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/ui/screen"
)

// takesMouse is false over a dialog, so that nothing but a key can answer one.
func (m *Model) takesMouse() bool {
	top := m.screens.top().Role()
	return !m.tooSmall() && !top.Box && top.Typing == nil
}

// scroll turns the wheel into the keys that move: three lines in a text, and one row elsewhere.
func (m *Model) scroll(wheel tea.MouseWheelMsg) tea.Cmd {
	name := map[tea.MouseButton]keymap.Name{tea.MouseWheelUp: keymap.Up, tea.MouseWheelDown: keymap.Down}[wheel.Button]
	if name == "" || !m.takesMouse() {
		return nil
	}
	steps := 1
	if m.screens.top().Role().Place == keymap.Pane {
		steps = 3
	}
	var commands []tea.Cmd
	for range steps {
		commands = append(commands, m.sendToTop(screen.KeyMsg{Name: name}))
	}
	return tea.Batch(commands...)
}

func (m *Model) click(click tea.MouseClickMsg) tea.Cmd {
	if click.Button != tea.MouseLeft || !m.takesMouse() {
		return nil
	}
	const footer = 1
	return m.sendToTop(screen.ClickMsg{X: click.X, Y: click.Y - (m.height - footer - m.frame().Height)})
}
