package ui

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

const widestDialog = 120

// A dialogLayout is a dialog's text, wrapped. The rows scroll; the prompt stays in view.
type dialogLayout struct {
	title        line.Line
	rows, prompt []line.Line
	// room counts the rows that fit, and hidden those that do not.
	width, room, hidden int
}

func (d *dialog) layOut(f frame) dialogLayout {
	p := d.plan
	l := dialogLayout{title: line.New(themes.Strong, wording.Title(p, f.Context)), width: min(f.width, widestDialog)}
	wrap := func(lines ...[]line.Line) []line.Line { return indent(line.Wrap(slices.Concat(lines...), l.width-4)) }
	var head []line.Line
	if l.title.Width() > l.width-4 { // it names where the change goes, so none of it may be cut
		head = append(head, l.title)
		l.title = line.New(themes.Strong, "Confirm")
	}
	if d.warning != "" {
		head = append(head, line.New(themes.Warning, d.warning))
	}
	head = append(head, line.New(themes.Strong, p.Effect))
	if d.name != nil {
		l.prompt = wrap([]line.Line{d.name.view("Protected context. Type " + p.From.Name + " and press enter: ")})
	}
	l.room = max(1, f.height-2-len(l.prompt))
	changes, checks, sameAs := wording.Changes(p.Changes), d.checkLines(), wording.SameAs(p, f.CommandContext())
	l.rows = wrap(head, changes, checks, sameAs)
	if len(l.rows) > l.room { // a long diff must not push the warnings out of sight
		l.rows = wrap(head, checks, changes, sameAs)
		l.room-- // for the row that says how to scroll
		l.hidden = len(l.rows) - l.room
	}
	return l
}

func (d *dialog) checkLines() (lines []line.Line) {
	for _, check := range d.plan.Findings(d.checks) {
		if check.Grade == "" {
			lines = append(lines, line.New(themes.Muted, "… checking "+check.Text))
		} else {
			lines = append(lines, wording.Check(check))
		}
	}
	return lines
}

func (d *dialog) scroll(f frame, rows int) { d.top = max(0, min(d.top+rows, d.layOut(f).hidden)) }

func (d *dialog) View(f frame) picture {
	l := d.layOut(f)
	rows := l.rows
	if l.hidden > 0 {
		down, up := f.keys.Key(keymap.Down), f.keys.Key(keymap.Up)
		if d.name != nil {
			down, up = "↓", "↑"
		}
		top := min(d.top, l.hidden)
		more := fmt.Sprintf(" … %d more lines: %s and %s scroll", l.hidden, down, up)
		rows = append(rows[top:top+l.room], line.New(themes.Muted, more))
	}
	return picture{rows: box(l.title, d.caption(f), append(rows, l.prompt...), l.width, themes.Accent)}
}

// Hints follow the key that confirms, in the dialog's own edge.
func (d *dialog) Hints(frame) []hint {
	if d.plan.Choosable {
		return []hint{{keymap.Revisions, "other revision"}, {keymap.Back, "cancel"}}
	}
	return []hint{{keymap.Back, "cancel"}}
}

func (d *dialog) caption(f frame) line.Line {
	fixedKey := func(key, label string) line.Line { return line.New(themes.Accent, key).Add(themes.Muted, " "+label) }
	verb := string(d.plan.Action)
	if slices.ContainsFunc(d.checks, func(c model.Check) bool { return c.Grade == model.Fails }) {
		verb += " anyway"
	}
	confirm, others := hints(f.keys, hint{keymap.Confirm, verb}), hints(f.keys, d.Hints(f)...)
	if d.name != nil {
		confirm, others = fixedKey("enter", verb), fixedKey("esc", "cancel")
	}
	switch c := d.confirmation; {
	case d.outdated:
		return line.New(themes.Warning, "it has changed; planning again…")
	case c.stage >= pressed:
		confirm, others = line.New(themes.Warning, "about to "+verb+"…"), fixedKey("esc", "cancel")
	case c.stage < ready && c.hasty:
		confirm = line.New(themes.Warning, "too quick: read it first")
	case d.name != nil && (c.stage < ready || !d.nameIsTyped()):
		return others
	case c.stage < ready:
		confirm = line.New(themes.Border, "…").Fit(confirm.Width())
	}
	return confirm.Then(line.Space(2), others)
}
