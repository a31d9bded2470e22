// Package share gets text out of the interface: to the clipboard, or to a file.
package share

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// clipboardLimit stays under what terminals and tmux accept in one sequence.
const clipboardLimit = 50 << 10

// Copy sends as much of the end of some lines as a clipboard takes.
func Copy(what string, lines []line.Line) screen.Reply {
	size := 0
	for i, l := range slices.Backward(lines) {
		size += len(l.String()) + 1
		if size > clipboardLimit {
			what, lines = "the end of "+what, lines[i+1:]
			break
		}
	}
	return screen.Reply{
		Notice:  screen.NewNotice(model.Passed, "sent "+what+" to the terminal's clipboard"),
		Command: tea.SetClipboard(line.Paint(lines, themes.Uncolored(false))),
	}
}
