package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

func (m *Model) place() keymap.Place {
	switch {
	case m.dialog != nil:
		return keymap.Dialog
	case m.pane != nil:
		return keymap.Pane
	case m.rollout != nil:
		return keymap.Rollout
	}
	return keymap.List
}

// typing returns the prompt that takes text now, or nil.
func (m *Model) typing() *prompt {
	switch {
	case m.dialog != nil:
		return nil
	case m.picker != nil:
		return &m.picker.prompt
	case m.pane != nil && m.pane.search.active:
		return &m.pane.search
	case m.place() == keymap.List && m.list.filter.active:
		return &m.list.filter
	}
	return nil
}

// paste is text for a prompt, and never keys.
func (m *Model) paste(msg tea.PasteMsg) {
	if p := m.typing(); p != nil {
		p.edit(msg)
		m.list.follow(m.snapshot)
	} else if m.dialog != nil {
		m.dialog.guard.disturb()
	}
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice, m.deferred = notice{}, ""
	name := m.Keys.Lookup(m.place(), msg.String())
	if m.place() == keymap.Rollout && name == "" && m.Keys.Lookup(keymap.Pane, msg.String()) == keymap.Search {
		m.notice = newNotice(model.Caution, "search works in a pane, and in the list")
	}
	switch {
	case msg.String() == keymap.Interrupt:
		return tea.Quit
	case msg.String() == keymap.Suspend:
		m.dialog = nil
		return tea.Suspend
	case m.tooSmall() && name != keymap.Quit: // nothing is confirmed that cannot be seen
		return nil
	case m.dialog != nil:
		return m.pressInDialog(name, msg)
	case m.picker != nil:
		m.pressInPicker(msg)
		return nil
	case m.typing() != nil:
		m.typing().press(msg)
		m.list.follow(m.snapshot)
		return nil
	}
	return m.do(name)
}

func (m *Model) do(name keymap.Name) tea.Cmd {
	switch name {
	case "":
	case keymap.Quit:
		return tea.Quit
	case keymap.Back:
		m.back()
	case keymap.Help:
		m.toggle(name, func() paneSource { return helpPane{} })
	case keymap.Play, keymap.Faster, keymap.Slower, keymap.NextTransition, keymap.PreviousTransition:
		m.control(name)
	case keymap.Namespace:
		m.openPicker()
	default:
		if m.pane != nil && m.pane.do(name, m.frame()) || m.place() == keymap.List && m.list.do(name, m.frame()) ||
			m.place() == keymap.Rollout && m.rollout.do(name, m.frame()) {
			return nil
		}
		return m.onRollout(name)
	}
	return nil
}

// onRollout does what needs a rollout's whole verdict. From the list, it opens the one under the cursor first.
func (m *Model) onRollout(name keymap.Name) tea.Cmd {
	if m.rollout == nil {
		v := m.list.selected()
		if v == nil {
			return nil
		}
		if m.rollout, m.pane = newRolloutScreen(v), nil; name == keymap.Open {
			return nil
		}
	}
	v := m.rollout.verdict
	if m.deferred = ""; !v.Detailed && m.snapshot.Link.State != store.Stale && !m.rollout.gone {
		m.deferred = name
		return nil
	}
	switch name {
	case keymap.Undo:
		request := plan.Request{Action: model.Undo}
		if m.pane != nil {
			if history, ok := m.pane.source.(*revisionsPane); ok && history.chosen(v) != nil {
				request.Revision = history.chosen(v).Number
			}
		}
		return m.propose(request)
	case keymap.Restart:
		return m.propose(plan.Request{Action: model.Restart})
	case keymap.Pause:
		if v.Paused {
			return m.propose(plan.Request{Action: model.Resume})
		}
		return m.propose(plan.Request{Action: model.Pause})
	case keymap.Copy:
		return m.copy()
	case keymap.Save:
		return m.save()
	case keymap.Open:
		name = keymap.Describe
	default:
	}
	if open, ok := panes[name]; ok {
		m.toggle(name, func() paneSource { return open(m.subject()) })
	}
	return nil
}

// subject is what a new pane is about: whatever the open one is about, or else what is under the cursor.
func (m *Model) subject() subject {
	if m.pane != nil {
		if about, ok := m.pane.source.(interface{ about() subject }); ok {
			return about.about()
		}
	}
	return m.rollout.subject()
}

func (m *Model) toggle(name keymap.Name, open func() paneSource) {
	if m.pane != nil && m.pane.key == name {
		m.pane = nil
	} else {
		m.pane = newPane(name, open())
	}
}

func (m *Model) back() {
	switch {
	case m.pane != nil && m.pane.search.value() != "":
		m.pane.search.clear()
	case m.pane != nil:
		m.pane = nil
	case m.rollout == nil && m.list.filter.value() != "":
		m.list.filter.clear()
		m.list.follow(m.snapshot)
	case m.rollout != nil:
		left := m.rollout.verdict.Ref
		m.rollout, m.list.cursor = nil, left
		m.list.follow(m.snapshot)
		if cluster, ok := m.Feed.(Cluster); ok && len(m.snapshot.Scope.Targets) == 1 && len(m.snapshot.Verdicts) <= 1 {
			cluster.SetScope(store.Scope{Namespace: left.Namespace})
		}
	}
}

func (m *Model) control(name keymap.Name) {
	if recording, ok := m.Feed.(Recording); ok {
		map[keymap.Name]func(){
			keymap.Play: recording.TogglePause, keymap.Faster: recording.Faster, keymap.Slower: recording.Slower,
			keymap.NextTransition: recording.NextTransition, keymap.PreviousTransition: recording.PreviousTransition,
		}[name]()
	}
}
