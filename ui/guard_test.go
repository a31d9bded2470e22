package ui

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
)

func TestOnlyADeliberateKeyConfirms(t *testing.T) {
	snapshot := incident(t)
	// A story is keys, pauses, a paste, and the terminal's answer that shows the dialog to have arrived.
	for story, applied := range map[string]int{
		"u 500ms y":                      1,
		"u 400ms y":                      0,
		"u 400ms y 600ms y":              1,
		"u 400ms j 400ms y":              0,
		"u 600ms paste":                  0,
		"u 600ms paste 100ms y":          0,
		"u 600ms y e s":                  0,
		"u y 660ms y 40ms y 40ms y":      0, // held from the start, through the keyboard's first delay
		"u 600ms esc 600ms y":            0,
		"answer u 900ms y":               0, // typed ahead, over a slow link
		"answer u 900ms y answer 40ms y": 0,
		"answer u 900ms answer 500ms y":  1,
		"u 600ms shrink y":               0,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := showing(t, snapshot, 80, 24)
			for step := range strings.FieldsSeq(story + " 1s") {
				pause, err := time.ParseDuration(step)
				switch {
				case step == "paste":
					s.Update(tea.PasteMsg{Content: "y"})
				case step == "answer":
					s.Update(tea.CursorPositionMsg{})
				case step == "shrink":
					s.Update(tea.WindowSizeMsg{Width: 20, Height: 5})
				case err != nil:
					s.press(step)
				default:
					time.Sleep(pause) // on the test's own clock
					if _, apply := s.Update(guardMsg{}); apply != nil {
						apply()
					}
				}
			}
			if s.feed.applied != applied {
				t.Errorf("%q applies it %d times", story, s.feed.applied)
			}
		})
	}
}
