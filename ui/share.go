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
