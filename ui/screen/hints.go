package screen

import (
	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A Hint offers a key in the footer.
type Hint struct {
	Name  keymap.Name
	Label string
}

// Offer returns the hint for a key.
func Offer(name keymap.Name, label string) Hint { return Hint{name, label} }

// HintLine draws some hints, and leaves out a binding that has no key.
func HintLine(keys keymap.Map, offered ...Hint) (l line.Line) {
	for _, h := range offered {
		key := keys.Key(h.Name)
		if key == "" {
			continue
		}
		if l.Width() > 0 {
			l = l.Then(line.Space(2))
		}
		l = l.Add(themes.Accent, key).Add(themes.Muted, " "+h.Label)
	}
	return l
}

// PlaybackHints offer the keys of a replay. There are none on a live cluster or in the demo.
func PlaybackHints(f Frame) []Hint {
	if f.Playback == nil || f.Playback.Demo {
		return nil
	}
	toggle := "pause"
	if f.Playback.Paused {
		toggle = "play"
	}
	return []Hint{
		Offer(keymap.Play, toggle), Offer(keymap.Faster, "faster"),
		Offer(keymap.NextTransition, "next change"), Offer(keymap.PreviousTransition, "previous"),
	}
}
