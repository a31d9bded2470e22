package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

// A stack is the open screens, from the list at the bottom to the one that takes keys.
type stack []screen.Screen

func (s stack) top() screen.Screen { return s[len(s)-1] }

// current returns the topmost screen of one rollout or release, with those above it. With none, it returns them all.
func (s stack) current() (stack, screen.Role) {
	for i, candidate := range slices.Backward(s) {
		if its := candidate.Role(); its.Verdict != nil || its.Release != nil {
			return s[i:], its
		}
	}
	return s, screen.Role{}
}

func (s stack) verdict() *model.Verdict {
	_, shown := s.current()
	return shown.Verdict
}

// visible returns the topmost whole screen, with the boxes over it.
func (s stack) visible() stack {
	i := len(s) - 1
	for s[i].Role().Box {
		i--
	}
	return s[i:]
}

// focus is what the screens want read. Those under the current one want nothing.
func (s stack) focus(f screen.Frame) (focus store.Focus) {
	screens, shown := s.current()
	if shown.Verdict != nil {
		focus.Rollout = shown.Verdict.Ref
	}
	for _, each := range screens {
		focus.Needs = append(focus.Needs, each.Needs(f)...)
		focus.Several = append(focus.Several, each.Role().Detailed...)
	}
	focus.Several = slices.DeleteFunc(focus.Several, func(ref model.Ref) bool { return ref == focus.Rollout })
	return focus
}

// send gives a message to the screen at a level of the stack, and does what that replies.
func (m *Model) send(level int, msg tea.Msg) tea.Cmd {
	r := m.screens[level].Update(m.frame(), msg)
	commands, next := []tea.Cmd{r.Command}, level-1
	if r.Writes {
		m.writing++
	}
	if r.Close {
		m.screens = m.screens[:level]
	}
	if r.Open != nil {
		m.current = cmp.Or(r.In, m.current)
		next = len(m.screens)
		commands = append(commands, m.open(r.Open))
	}
	if r.Notice.Text != "" {
		m.notice = r.Notice
	}
	if r.PassOn != nil && next >= 0 && next < len(m.screens) {
		commands = append(commands, m.send(next, r.PassOn))
	}
	return tea.Batch(commands...)
}

func (m *Model) sendToTop(msg tea.Msg) tea.Cmd { return m.send(len(m.screens)-1, msg) }

// sendToAll goes from the bottom up, so that a pane sees the verdict that its rollout has just taken.
func (m *Model) sendToAll(msg tea.Msg) tea.Cmd {
	var commands []tea.Cmd
	for level := 0; level < len(m.screens); level++ {
		commands = append(commands, m.send(level, msg))
	}
	return tea.Batch(commands...)
}

func (m *Model) open(s screen.Screen) tea.Cmd {
	m.screens = append(m.screens, s)
	m.notice = screen.Notice{} // it was about the screen before
	return m.sendToTop(screen.OpenedMsg{})
}

// aboutOneCluster is true once a rollout, a release or a dialog is open.
func (s stack) aboutOneCluster() bool {
	return slices.ContainsFunc(s, func(each screen.Screen) bool {
		its := each.Role()
		return its.Verdict != nil || its.Release != nil || its.Place == keymap.Dialog
	})
}
