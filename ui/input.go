package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
)

// suspendMsg says that the user is leaving for the shell.
type suspendMsg struct{}

var playerControls = map[keymap.Name]func(Player){
	keymap.Play:               Player.TogglePause,
	keymap.Faster:             Player.Faster,
	keymap.Slower:             Player.Slower,
	keymap.NextTransition:     Player.NextTransition,
	keymap.PreviousTransition: Player.PreviousTransition,
}

// press takes the keys that mean the same everywhere, and gives the rest to the screen on top.
func (m *Model) press(pressed tea.KeyPressMsg) tea.Cmd {
	askedBefore := m.quitting
	m.notice, m.quitting = notice{}, false
	top := m.screens.top().Role()
	key := keyMsg{KeyPressMsg: pressed, name: m.Keys.Lookup(top.place, pressed.String())}
	switch {
	case pressed.String() == keymap.Interrupt:
		return tea.Quit
	case pressed.String() == keymap.Suspend:
		m.Suspend()
		return m.sendToAll(suspendMsg{})
	case m.tooSmall() && key.name == keymap.Quit:
		return tea.Quit
	case m.tooSmall(): // nothing is done that cannot be seen
		return nil
	case top.box || top.typing != nil:
		return m.sendToTop(key)
	case key.name == keymap.Quit && m.writing > 0 && !askedBefore:
		m.quitting = true
		again := pressed.String() + " again breaks it off"
		m.notice = newNotice(model.Caution, "quitting once the change is through; "+again)
		return nil
	case key.name == keymap.Quit:
		return tea.Quit
	case playerControls[key.name] != nil:
		if player, ok := m.Feed.(Player); ok {
			playerControls[key.name](player)
		}
		return nil
	}
	return m.sendToTop(key)
}
