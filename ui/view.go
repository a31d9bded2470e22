package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

const minWidth, minHeight = 60, 15

func (m *Model) frame() frame {
	const headerAndFooter = 2
	_, shown := m.screens.current()
	f := frame{
		verdict: shown.verdict, release: shown.release,
		width: max(m.width, minWidth), height: max(m.height, minHeight),
		theme: m.theme, keys: m.Keys, ctx: m.ctx, terminalAnswers: m.terminalAnswers, clusters: m.clusters,
	}.in(m.cluster)
	f.height -= headerAndFooter + len(m.bannerRows(f))
	return f
}

func (m *Model) bannerRows(f frame) []line.Line {
	_, open := m.screens.current()
	return fitBanners(banners(f.shownClusters(), open), f.width-1, max(m.height, minHeight)/5)
}

func (m *Model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// View implements tea.Model.
func (m *Model) View() tea.View {
	view := tea.NewView(line.Paint(m.lines(), m.theme))
	view.AltScreen = true
	view.WindowTitle = line.New(themes.Plain, windowTitle(m.frame())).Paint(themes.Uncolored(m.Theme.ASCII))
	return view
}

func (m *Model) lines() []line.Line {
	if m.tooSmall() {
		rows := line.Plain("Too small: rolltop needs %d×%d.", minWidth, minHeight).Wrap(m.width)
		return fill(rows, m.width, min(len(rows), m.height))
	}
	f := m.frame()
	rows := slices.Concat([]line.Line{header(f)}, m.bannerRows(f), m.body(f))
	// A long notice takes rows from the body rather than lose its end.
	footer := m.footer(f)
	return fill(append(rows[:m.height-len(footer)], footer...), m.width, m.height)
}

// body puts a box just below the answer of the screen under it, so that the verdict stays in view.
func (m *Model) body(f frame) []line.Line {
	visible := m.screens.visible()
	under := visible[0].View(f)
	body := fill(under.rows, f.width, f.height)
	for _, over := range visible[1:] {
		box := over.View(f).rows
		top := max(0, len(body)-len(box))
		if under.answerHeight > 0 {
			top = min(top, under.answerHeight)
		}
		clear(body[top:])
		copy(body[top:], box)
	}
	return body
}
