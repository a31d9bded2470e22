package dialog

import (
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/rolltop/rolltop/ui/screen"
)

const (
	// readingTime is how long a dialog must have been on screen, with no input, before it takes a confirmation.
	readingTime = 500 * time.Millisecond
	// repeatDelay outlasts the time before a held key starts to repeat, which is 250 to 660 ms on most keyboards.
	repeatDelay = 700 * time.Millisecond
	// loneKeyTime is how long the confirming key must stay the last one. A key within it is part of a word.
	loneKeyTime = 150 * time.Millisecond
	// pasteGap is less than a person takes between two keys.
	pasteGap = 20 * time.Millisecond
	// inputTime is enough to read the keys that are waiting, where the terminal cannot be asked to mark their end.
	inputTime = 25 * time.Millisecond
)

// The stages of a confirmation, in their order.
type stage int

const (
	arriving stage = iota // the dialog is on its way to the terminal
	reading               // it is on screen, and the user has not had time to read it
	ready                 // the confirming key counts
	pressed               // it has been pressed, and may yet turn out to be held, or pasted
	confirmed
)

// A confirmation tells a deliberate key from a paste, a held key and type-ahead.
//
// A clock alone cannot, since keys can wait unread on a slow link or in a stalled process. So each stage ends with a
// query to the terminal, whose answer comes after every key that was typed before it.
type confirmation struct {
	stage stage
	// tooQuick says that the confirming key came too soon, or came again.
	tooQuick bool
	lastKey  time.Time
	// timer is the one that is running. asked says that the stage ends with the terminal's answer.
	timer *timerMsg
	asked bool
}

// A timerMsg is told from those before it by its address.
type timerMsg struct{ endsStage bool }

func (c *confirmation) after(d time.Duration, timer *timerMsg) tea.Cmd {
	c.timer, c.asked = timer, false
	return tea.Tick(d, func(time.Time) tea.Msg { return timer })
}

func (c *confirmation) wait(in stage, d time.Duration) tea.Cmd {
	c.stage = in
	return c.after(d, &timerMsg{})
}

// endStage moves on once every key that has been typed so far has been read.
func (c *confirmation) endStage(f screen.Frame) tea.Cmd {
	if !f.TerminalAnswers {
		return c.after(inputTime, &timerMsg{endsStage: true})
	}
	c.timer, c.asked = nil, true
	return tea.RequestCursorPosition
}

func (c *confirmation) nextStage() tea.Cmd {
	if c.stage == arriving {
		return c.wait(reading, readingTime)
	}
	*c = confirmation{stage: c.stage + 1, lastKey: c.lastKey}
	return nil
}

// restart is for a dialog that is drawn anew, so that what was on screen before does not count.
func (c *confirmation) restart(f screen.Frame) tea.Cmd {
	c.stage = arriving
	return c.endStage(f)
}

// advance takes timers and the terminal's answers.
func (c *confirmation) advance(f screen.Frame, msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.CursorPositionMsg:
		if c.asked {
			return c.nextStage()
		}
	case *timerMsg:
		if msg == c.timer && msg.endsStage {
			return c.nextStage()
		} else if msg == c.timer {
			return c.endStage(f)
		}
	}
	return nil
}

// confirmKey takes the key that confirms. One that does not count must be let go of before another can.
func (c *confirmation) confirmKey() tea.Cmd {
	counts := c.stage == ready && time.Since(c.lastKey) >= pasteGap
	c.lastKey, c.tooQuick = time.Now(), !counts
	if counts {
		return c.wait(pressed, repeatDelay)
	}
	return c.waitForQuiet(repeatDelay)
}

// otherInput takes any other key, or a paste.
func (c *confirmation) otherInput() tea.Cmd {
	c.lastKey = time.Now()
	return c.waitForQuiet(readingTime)
}

// letter takes a key that types a name. Typing is no reason to wait, but a paste is.
func (c *confirmation) letter() tea.Cmd {
	if c.stage == ready && time.Since(c.lastKey) >= pasteGap {
		c.lastKey = time.Now()
		return nil
	}
	return c.otherInput()
}

func (c *confirmation) waitForQuiet(d time.Duration) tea.Cmd {
	if c.stage == arriving {
		return nil
	}
	return c.wait(reading, d)
}

// decided reports whether the confirming key stood alone. From then on, only its repeat or a cancel takes it back.
func (c *confirmation) decided() bool {
	return c.stage >= pressed && time.Since(c.lastKey) >= loneKeyTime
}
