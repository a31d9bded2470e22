package ui

import (
	"slices"
	"strings"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A program runs a session's commands on a test's own clock, behind a terminal and a link.
type program struct {
	session
	// mute says that the terminal answers no queries. lag is how long one takes to get there and back.
	mute bool
	lag  time.Duration
	// stalled says that the process reads nothing. Afterwards it reads its timers first, which is the worst order.
	stalled bool
	ended   bool
	results chan tea.Msg
	input   []tea.Msg
}

func running(s session, mute bool) *program {
	p := &program{session: s, mute: mute, results: make(chan tea.Msg, 1000)}
	s.t.Cleanup(func() { time.Sleep(time.Minute) }) // until the last timer has ended
	if !mute {
		p.Update(tea.CursorPositionMsg{})
	}
	return p
}

func (p *program) run(command tea.Cmd) {
	if command == nil {
		return
	}
	lag := p.lag
	go func() {
		switch msg := command(); {
		case msg == nil:
		case !isQuery(msg):
			p.results <- msg
		case !p.mute:
			select {
			case <-time.After(lag):
				p.results <- tea.CursorPositionMsg{}
			case <-p.ctx.Done():
			}
		}
	}()
}

func isQuery(msg tea.Msg) bool { return msg == tea.RequestCursorPosition() }

// settle reads messages until there are none. The terminal's answers wait in line behind the keys.
func (p *program) settle() {
	for !p.stalled {
		synctest.Wait()
		var msg tea.Msg
		switch {
		case len(p.results) > 0:
			msg = <-p.results
			if _, answer := msg.(tea.CursorPositionMsg); answer {
				p.input = append(p.input, msg)
				continue
			}
		case len(p.input) > 0:
			msg, p.input = p.input[0], p.input[1:]
		default:
			return
		}
		if _, quits := msg.(tea.QuitMsg); quits {
			p.ended = true
		}
		commands, isBatch := msg.(tea.BatchMsg)
		if !isBatch {
			_, command := p.Update(msg)
			commands = tea.BatchMsg{command}
		}
		for _, command := range commands {
			p.run(command)
		}
	}
}

func (p *program) wait(d time.Duration) {
	const tick = 5 * time.Millisecond
	for range d / tick {
		time.Sleep(tick)
		p.settle()
	}
}

func (p *program) sends(messages ...tea.Msg) {
	p.input = slices.Concat(p.input, messages)
	p.settle()
}

// lives plays a story: keys, pauses such as 600ms, and the happenings that are named here.
func (p *program) lives(story string) *program {
	for step := range strings.FieldsSeq(story) {
		verb, object, _ := strings.Cut(step, ":")
		pause, notPause := time.ParseDuration(step)
		switch {
		case notPause == nil:
			p.wait(pause)
		case verb == "lag":
			p.lag, _ = time.ParseDuration(object)
		case verb == "stall" || verb == "resume":
			p.stalled = verb == "stall"
			p.settle()
		case verb == "shrink":
			p.sends(tea.WindowSizeMsg{Width: 20, Height: 5})
		case verb == "enlarge":
			p.sends(tea.WindowSizeMsg{Width: 80, Height: 24})
		case verb == "paste":
			p.sends(tea.PasteMsg{Content: object})
		case verb == "burst": // a paste without brackets
			for _, letter := range object {
				p.sends(keyPress(string(letter)))
			}
		case verb == "type":
			for _, letter := range object {
				p.lives(string(letter) + " 80ms")
			}
		case verb == "repeat":
			p.lives(strings.Repeat(object+" 30ms ", 20))
		default:
			p.sends(keyPress(step))
		}
	}
	return p
}
