package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

const minWidth, minHeight = 60, 15

func (m *Model) frame() screen.Frame {
	const headerAndFooter = 2
	_, shown := m.screens.current()
	f := screen.Frame{
		Verdict: shown.Verdict, Release: shown.Release,
		Width: max(m.width, minWidth), Height: max(m.height, minHeight),
		Theme: m.theme, Keys: m.current.Keys, Ctx: m.ctx, TerminalAnswers: m.terminalAnswers, Clusters: m.clusters,
		HasColors: m.hasColors,
	}.In(m.current)
	f.Height -= headerAndFooter + len(m.bannerRows(f))
	return f
}

func (m *Model) bannerRows(f screen.Frame) []line.Line {
	_, open := m.screens.current()
	return fitBanners(banners(f.ShownClusters(), open), f.Width-1, max(m.height, minHeight)/5)
}

func (m *Model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// View implements tea.Model.
func (m *Model) View() tea.View {
	view := tea.NewView(line.Paint(m.lines(), m.theme))
	view.AltScreen, view.ReportFocus = true, m.current.Bell
	if m.current.Mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	view.WindowTitle = line.New(themes.Plain, windowTitle(m.frame())).Paint(themes.Uncolored(m.current.Theme.ASCII))
	return view
}

func (m *Model) lines() []line.Line {
	if m.tooSmall() {
		rows := line.Plain("Too small: rolltop needs %d×%d.", minWidth, minHeight).Wrap(m.width)
		return widget.Fill(rows, m.width, min(len(rows), m.height))
	}
	f := m.frame()
	rows := slices.Concat([]line.Line{header(f)}, m.bannerRows(f), m.body(f))
	// A long notice takes rows from the body rather than lose its end.
	footer := m.footer(f)
	return widget.Fill(append(rows[:m.height-len(footer)], footer...), m.width, m.height)
}

// body puts a box just below the answer of the screen under it, so that the verdict stays in view.
func (m *Model) body(f screen.Frame) []line.Line {
	visible := m.screens.visible()
	under := visible[0].View(f)
	body := widget.Fill(under.Rows, f.Width, f.Height)
	for _, over := range visible[1:] {
		box := over.View(f).Rows
		top := max(0, len(body)-len(box))
		if under.AnswerHeight > 0 {
			top = min(top, under.AnswerHeight)
		}
		clear(body[top:])
		copy(body[top:], box)
	}
	return body
}
