package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/ui/screen"
)

var playerControls = map[keymap.Name]func(screen.Player){
	keymap.Play:               screen.Player.TogglePause,
	keymap.Faster:             screen.Player.Faster,
	keymap.Slower:             screen.Player.Slower,
	keymap.NextTransition:     screen.Player.NextTransition,
	keymap.PreviousTransition: screen.Player.PreviousTransition,
}

// press takes the keys that mean the same everywhere, and gives the rest to the screen on top.
func (m *Model) press(pressed tea.KeyPressMsg) tea.Cmd {
	askedBefore := m.quitting
	m.notice, m.quitting = screen.Notice{}, false
	top := m.screens.top().Role()
	key := screen.KeyMsg{KeyPressMsg: pressed, Name: m.current.Keys.Lookup(top.Place, pressed.String())}
	if key.Name == keymap.Revisions && top.Place != keymap.Dialog {
		key.Name = keymap.History
	}
	switch {
	case pressed.String() == keymap.Interrupt:
		return tea.Quit
	case pressed.String() == keymap.Suspend:
		m.current.Suspend()
		return m.sendToAll(screen.SuspendMsg{})
	case m.tooSmall() && key.Name == keymap.Quit:
		return tea.Quit
	case m.tooSmall(): // nothing is done that cannot be seen
		return nil
	case top.Box || top.Typing != nil:
		return m.sendToTop(key)
	case key.Name == keymap.Quit && m.writing > 0 && !askedBefore:
		m.quitting = true
		again := pressed.String() + " again breaks it off"
		m.notice = screen.NewNotice(model.Caution, "quitting once the change is through; "+again)
		return nil
	case key.Name == keymap.Quit:
		return tea.Quit
	case playerControls[key.Name] != nil:
		if player, ok := m.current.Feed.(screen.Player); ok {
			playerControls[key.Name](player)
		}
		return nil
	}
	return m.sendToTop(key)
}
