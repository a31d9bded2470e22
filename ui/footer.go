package ui

import (
	"time"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A notice answers a key press, in the footer, until the next key or a few seconds.
type notice struct {
	grade model.Grade
	text  string
	until time.Time
}

func newNotice(grade model.Grade, words string) notice {
	return notice{grade, text.Capital(words), time.Now().Add(noticeTime)}
}

// A hint offers a key in the footer.
type hint struct {
	name  keymap.Name
	label string
}

func hints(keys keymap.Map, offered ...hint) (l line.Line) {
	for _, h := range offered {
		if l.Width() > 0 {
			l = l.Then(line.Space(2))
		}
		l = l.Add(themes.Accent, keys.Key(h.name)).Add(themes.Muted, " "+h.label)
	}
	return l
}

func (m *Model) footer(f frame) []line.Line {
	switch {
	case time.Now().Before(m.notice.until):
		rows := line.Mark(themes.Grades[m.notice.grade]).Add(themes.Plain, " ").Hang().Add(themes.Strong, m.notice.text).Wrap(f.width - 2)
		return indent(rows[:min(len(rows), 3)])
	case m.dialog != nil || m.picker != nil:
		return []line.Line{{}}
	case m.typing() != nil:
		return indent([]line.Line{m.typing().view("/")})
	}
	offered := m.offered(f)
	help := hint{keymap.Help, "help"}
	for len(offered) > 0 && hints(m.Keys, append(offered, help)...).Width() > f.width-1 {
		offered = offered[:len(offered)-1]
	}
	return indent([]line.Line{hints(m.Keys, append(offered, help)...)})
}

// offered lists the keys that matter most here first.
func (m *Model) offered(f frame) (offered []hint) {
	if m.pane != nil {
		return append(m.pane.source.hints(f), hint{keymap.Search, "search"}, hint{keymap.Copy, "copy"}, hint{keymap.Back, "back"})
	}
	if f.Playback != nil && !f.Playback.Demo {
		offered = []hint{{keymap.Play, "pause"}, {keymap.Faster, "faster"}, {keymap.NextTransition, "next change"}, {keymap.PreviousTransition, "previous"}}
	}
	if m.rollout == nil {
		offered = append(offered, hint{keymap.Open, "open"}, hint{keymap.Why, "why"}, hint{keymap.Search, "filter"})
		if f.Playback == nil {
			offered = append(offered, hint{keymap.Namespace, "namespace"})
		}
		return append(offered, hint{keymap.Quit, "quit"})
	}
	offered = append(offered, hint{keymap.Describe, "describe"}, hint{keymap.Termination, "last exit"}, hint{keymap.Events, "events"}, hint{keymap.Logs, "logs"})
	if !m.ReadOnly {
		undo := hint{keymap.Undo, "undo"}
		if f.verdict.Undo.Blocker != nil {
			undo.label = string(model.DeletePod)
		}
		offered = append(offered, undo)
		switch v := f.verdict; {
		case v.Paused:
			offered = append(offered, hint{keymap.Pause, "resume"})
		case v.Pausable:
			offered = append(offered, hint{keymap.Restart, "restart"}, hint{keymap.Pause, "pause"})
		case !v.EditedInPlace:
			offered = append(offered, hint{keymap.Restart, "restart"})
		}
	}
	return append(offered, hint{keymap.Why, "why"}, hint{keymap.Revisions, "revisions"}, hint{keymap.YAML, "yaml"}, hint{keymap.Save, "save"}, hint{keymap.Back, "list"}, hint{keymap.Quit, "quit"})
}
