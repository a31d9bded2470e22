package ui

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

const noticeTime = 8 * time.Second

// A notice answers a key press, in the footer, until the next key or a few seconds.
type notice struct {
	grade model.Grade
	text  string
	until time.Time
}

func newNotice(grade model.Grade, words string) notice {
	if first, _, _ := strings.Cut(words, " "); !strings.Contains(first, "/") { // kind/name stays as it is typed
		words = text.Capital(words)
	}
	return notice{grade, words, time.Now().Add(noticeTime)}
}

func (n notice) view(width int) []line.Line {
	const mostRows = 3
	rows := line.Mark(themes.Grades[n.grade]).Add(themes.Plain, " ").Hang().Add(themes.Strong, n.text).Wrap(width)
	return rows[:min(len(rows), mostRows)]
}

// A hint offers a key in the footer.
type hint struct {
	name  keymap.Name
	label string
}

// hints leaves out a binding that has no key.
func hints(keys keymap.Map, offered ...hint) (l line.Line) {
	for _, h := range offered {
		key := keys.Key(h.name)
		if key == "" {
			continue
		}
		if l.Width() > 0 {
			l = l.Then(line.Space(2))
		}
		l = l.Add(themes.Accent, key).Add(themes.Muted, " "+h.label)
	}
	return l
}

func playbackHints(f frame) []hint {
	if f.Playback == nil || f.Playback.Demo {
		return nil
	}
	toggle := "pause"
	if f.Playback.Paused {
		toggle = "play"
	}
	return []hint{
		{keymap.Play, toggle}, {keymap.Faster, "faster"},
		{keymap.NextTransition, "next change"}, {keymap.PreviousTransition, "previous"},
	}
}

func (m *Model) footer(f frame) []line.Line {
	top := m.screens.top()
	switch its := top.Role(); {
	case time.Now().Before(m.notice.until):
		return indent(m.notice.view(f.width - 2))
	case its.box: // it has its keys in its own edge
		return []line.Line{{}}
	case its.typing != nil:
		return indent([]line.Line{its.typing.view("/")})
	}
	help := hint{keymap.Help, "help"}
	offered := top.Hints(f)
	room := f.width - 1 - hints(m.Keys, help).Width()
	for i, h := range offered {
		room -= hints(m.Keys, h).Width() + 2
		if room < 0 {
			offered = offered[:i]
			break
		}
	}
	return indent([]line.Line{hints(m.Keys, append(slices.Clip(offered), help)...)})
}
