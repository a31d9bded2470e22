package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	// readingTime is how long a dialog must have been on screen, with no input, before it takes a confirmation.
	readingTime = 500 * time.Millisecond
	// loneKeyTime is how long the confirming key must stay the last one. It outlasts the gap between repeats of a held key.
	loneKeyTime = 150 * time.Millisecond
)

// A guard tells a deliberate confirmation from a paste, a held key and type-ahead.
type guard struct {
	quietSince time.Time
	// unseen is true until the terminal has answered a question sent with the dialog. Over a slow link, keys that
	// were typed before the dialog appeared arrive before that answer.
	unseen bool
	// confirming is when the key was pressed, or zero.
	confirming time.Time
}

type guardMsg struct{}

func (guardMsg) forDialog() {}

func after(d time.Duration) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return guardMsg{} })
}

func (g *guard) open(terminalAnswers bool) tea.Cmd {
	g.unseen = terminalAnswers
	return tea.Batch(g.disturb(), tea.RequestCursorPosition)
}

func (g *guard) shown() tea.Cmd {
	if !g.unseen {
		return nil
	}
	g.unseen = false
	return g.disturb()
}

// disturb notes any other input.
func (g *guard) disturb() tea.Cmd {
	g.quietSince, g.confirming = time.Now(), time.Time{}
	return after(readingTime)
}

func (g *guard) armed() bool { return !g.unseen && time.Since(g.quietSince) >= readingTime }

// press takes the confirming key, and reports whether it came in good time.
func (g *guard) press() (bool, tea.Cmd) {
	if !g.armed() || !g.confirming.IsZero() {
		return false, g.disturb()
	}
	g.confirming = time.Now()
	return true, after(loneKeyTime)
}

func (g *guard) confirmed() bool {
	return !g.confirming.IsZero() && time.Since(g.confirming) >= loneKeyTime
}
