package dialog

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// An outcomeBox says what was and was not done, after an order for several workloads has failed part of the way.
type outcomeBox struct {
	title string
	lines []line.Line
	text  widget.Pager
}

func newOutcomeBox(records []model.ActionRecord, context string) *outcomeBox {
	b, done := &outcomeBox{}, 0
	for _, record := range records {
		b.lines = append(b.lines, wording.Check(wording.Outcome(record)))
		if record.Outcome.Succeeded() {
			done++
		}
	}
	b.title = fmt.Sprintf("It failed: %d of %d done on %s", done, len(records), context)
	return b
}

func (*outcomeBox) Role() screen.Role { return screen.Role{Place: keymap.Dialog, Box: true} }

func (*outcomeBox) Needs(screen.Frame) []model.Need { return nil }

func (b *outcomeBox) Hints(screen.Frame) []screen.Hint {
	if _, scrolls := b.text.Progress(); scrolls {
		return []screen.Hint{screen.Offer(keymap.Down, "more"), screen.Offer(keymap.Back, "close")}
	}
	return []screen.Hint{screen.Offer(keymap.Back, "close")}
}

func (b *outcomeBox) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	key, isKey := msg.(screen.KeyMsg)
	switch {
	case !isKey:
		b.text.Show(b.lines, min(f.Width, widestDialog)-4, f.Height-2, false)
	case key.Name == keymap.Quit:
		return screen.Reply{Command: tea.Quit}
	case dismisses(key):
		return screen.Reply{Close: true}
	default:
		b.text.Scroll(key.Name)
	}
	return screen.Reply{}
}

func (b *outcomeBox) View(f screen.Frame) screen.Drawing {
	title, caption := line.New(themes.Bad, b.title), screen.HintLine(f.Keys, b.Hints(f)...)
	rows := widget.Indent(b.text.View())
	return screen.Drawing{Rows: widget.Box(title, caption, rows, min(f.Width, widestDialog), themes.Bad)}
}
