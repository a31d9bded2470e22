package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// clipboardLimit stays under what terminals and tmux accept in one sequence.
const clipboardLimit = 50 << 10

func reportOn(s *store.Snapshot, verdicts ...*model.Verdict) report.Report {
	return report.Report{Snapshot: s, Verdicts: verdicts, Context: s.CommandContext()}
}

// copyLines sends as much of the end of some lines as a clipboard takes.
func copyLines(what string, lines []line.Line) reply {
	size := 0
	for i, l := range slices.Backward(lines) {
		size += len(l.String()) + 1
		if size > clipboardLimit {
			what, lines = "the end of "+what, lines[i+1:]
			break
		}
	}
	return reply{
		notice:  newNotice(model.Passed, "sent "+what+" to the terminal's clipboard"),
		command: tea.SetClipboard(line.Paint(lines, themes.Uncolored(false))),
	}
}

func (m *Model) farewellOfOne() []line.Line {
	s, width := m.snapshot, max(m.width, minWidth)
	switch _, shown := m.screens.current(); {
	case shown.verdict != nil:
		return line.Wrap(reportOn(s).Verdict(shown.verdict), width)
	case shown.release != nil:
		return line.Wrap(reportOn(s).Release(shown.release), width)
	}
	entries := report.Outline(s.Verdicts, s.Releases, report.NeverFolds)
	if len(entries) == 0 {
		return nil
	}
	const most = 5
	troubled := slices.DeleteFunc(entries, func(e report.Entry) bool {
		state, _ := e.State()
		return state == model.Complete
	})
	head := line.New(themes.Strong, s.Context+"  ").Then(tally(s, minWidth)).Add(themes.Warning, reportOn(s).Caveat())
	lines := append([]line.Line{head}, reportOn(s).TableOf(troubled[:min(len(troubled), most)])...)
	return fill(lines, width, len(lines))
}
