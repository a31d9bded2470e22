package ui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A stack is the open screens, from the list at the bottom to the one that takes keys.
type stack []screen

func (s stack) top() screen { return s[len(s)-1] }

// current returns the topmost screen of one rollout or release, with those above it. With none, it returns them all.
func (s stack) current() (stack, role) {
	for i, candidate := range slices.Backward(s) {
		if its := candidate.Role(); its.verdict != nil || its.release != nil {
			return s[i:], its
		}
	}
	return s, role{}
}

func (s stack) verdict() *model.Verdict {
	_, shown := s.current()
	return shown.verdict
}

// visible returns the topmost whole screen, with the boxes over it.
func (s stack) visible() stack {
	i := len(s) - 1
	for s[i].Role().box {
		i--
	}
	return s[i:]
}

// focus is what the screens want read. Those under the current one want nothing.
func (s stack) focus(f frame) (focus store.Focus) {
	screens, shown := s.current()
	if shown.verdict != nil {
		focus.Rollout = shown.verdict.Ref
	}
	for _, each := range screens {
		focus.Needs = append(focus.Needs, each.Needs(f)...)
		focus.Several = append(focus.Several, each.Role().detailed...)
	}
	focus.Several = slices.DeleteFunc(focus.Several, func(ref model.Ref) bool { return ref == focus.Rollout })
	return focus
}

// send gives a message to the screen at a level of the stack, and does what that replies.
func (m *Model) send(level int, msg tea.Msg) tea.Cmd {
	r := m.screens[level].Update(m.frame(), msg)
	commands, next := []tea.Cmd{r.command}, level-1
	if r.writes {
		m.writing++
	}
	if r.close {
		m.screens = m.screens[:level]
	}
	if r.open != nil {
		m.cluster = cmp.Or(r.in, m.cluster)
		next = len(m.screens)
		commands = append(commands, m.open(r.open))
	}
	if r.notice.text != "" {
		m.notice = r.notice
	}
	if r.passOn != nil && next >= 0 && next < len(m.screens) {
		commands = append(commands, m.send(next, r.passOn))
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

func (m *Model) open(s screen) tea.Cmd {
	m.screens = append(m.screens, s)
	m.notice = notice{} // it was about the screen before
	return m.sendToTop(openedMsg{})
}
