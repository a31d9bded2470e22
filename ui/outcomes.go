package ui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// An outcomeBox says what was and was not done, after an order for several workloads has failed part of the way.
type outcomeBox struct {
	title string
	lines []line.Line
	text  pager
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

func (*outcomeBox) Role() role { return role{place: keymap.Dialog, box: true} }

func (*outcomeBox) Needs(frame) []model.Need { return nil }

func (b *outcomeBox) Hints(frame) []hint {
	if _, scrolls := b.text.progress(); scrolls {
		return []hint{{keymap.Down, "more"}, {keymap.Back, "close"}}
	}
	return []hint{{keymap.Back, "close"}}
}

func (b *outcomeBox) Update(f frame, msg tea.Msg) reply {
	key, isKey := msg.(keyMsg)
	switch {
	case !isKey:
		b.text.show(b.lines, min(f.width, widestDialog)-4, f.height-2, false)
	case key.name == keymap.Quit:
		return reply{command: tea.Quit}
	case dismisses(key):
		return reply{close: true}
	default:
		b.text.scroll(key.name)
	}
	return reply{}
}

func (b *outcomeBox) View(f frame) picture {
	title, caption := line.New(themes.Bad, b.title), hints(f.keys, b.Hints(f)...)
	return picture{rows: box(title, caption, indent(b.text.view()), min(f.width, widestDialog), themes.Bad)}
}
