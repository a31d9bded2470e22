package ui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

const (
	minWidth, minHeight = 60, 15
	noticeTime          = 8 * time.Second
)

// A frame is what a screen needs in order to draw itself, between the header and the footer.
type frame struct {
	*store.Snapshot
	// verdict is that of the open rollout, or nil.
	verdict       *model.Verdict
	now           time.Time
	width, height int
	keys          keymap.Map
	theme         *themes.Theme
	voice         wording.Hints
}

func (m *Model) frame() frame {
	f := frame{
		Snapshot: m.snapshot, now: m.snapshot.AsOf().In(m.Zone), keys: m.Keys, theme: m.theme,
		width: max(m.width, minWidth), height: max(m.height, minHeight) - 2 - len(m.banners()),
	}
	if m.rollout != nil {
		f.verdict = m.rollout.verdict
	}
	f.voice = wording.Hints{TerminationKey: m.Keys.Key(keymap.Termination), SaveKey: m.Keys.Key(keymap.Save)}
	if !m.ReadOnly {
		f.voice.UndoKey, f.voice.ResumeKey = m.Keys.Key(keymap.Undo), m.Keys.Key(keymap.Pause)
	}
	return f
}

func (m *Model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// View implements tea.Model.
func (m *Model) View() tea.View {
	view := tea.NewView(line.Paint(m.lines(), m.theme))
	view.AltScreen, view.WindowTitle = true, line.Plain("%s", m.title()).Paint(themes.Uncolored(m.Theme.ASCII))
	return view
}

func (m *Model) lines() []line.Line {
	if m.tooSmall() {
		rows := line.Plain("Too small: rolltop needs %d×%d.", minWidth, minHeight).Wrap(m.width)
		return fill(rows, m.width, min(len(rows), m.height))
	}
	f := m.frame()
	var body []line.Line
	switch {
	case m.pane != nil:
		body = m.pane.view(f)
	case m.rollout != nil:
		body = m.rollout.view(f)
	default:
		body = m.list.view(f)
	}
	body = fill(body, f.width, f.height)
	if m.picker != nil {
		body = overlay(body, m.picker.view(f))
	}
	if m.dialog != nil {
		body = overlay(body, m.dialog.view(f))
	}
	rows := slices.Concat([]line.Line{m.header(f)}, m.banners(), body)
	// A long notice takes rows from the body rather than lose its end.
	footer := m.footer(f)
	return fill(append(rows[:m.height-len(footer)], footer...), m.width, m.height)
}
