package ui

import (
	"context"
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A dialog shows a plan and waits for its confirmation.
type dialog struct {
	request plan.Request
	plan    *plan.Plan
	guard   guard
	// checks has a place for each inquiry, with no grade until it is answered.
	checks []model.Check
	cancel context.CancelFunc
	// name is where the workload's name is typed, in a protected context.
	name *prompt
	// replaced says that an earlier plan was confirmed too late. outdated says that this one was, and awaits its successor.
	replaced, outdated, hasty bool
	top                       int
}

func (d *dialog) view(f frame) []line.Line {
	p, width := d.plan, min(f.width, 120)
	var head, checks []line.Line
	if d.replaced {
		head = append(head, line.New(themes.Warning, "It changed before you confirmed, so nothing was written. This is the new plan."))
	}
	head = append(head, line.New(themes.Strong, p.Effect))
	for _, check := range p.Findings(d.checks) {
		if check.Grade == "" {
			checks = append(checks, line.New(themes.Muted, "… checking "+check.Text))
		} else {
			checks = append(checks, wording.Check(check))
		}
	}
	title := line.New(themes.Strong, wording.Title(p, f.Context))
	if title.Width() > width-4 { // it names where the change goes, so none of it may be cut
		head, title = append([]line.Line{title}, head...), line.New(themes.Strong, "Confirm")
	}
	wrap := func(lines ...[]line.Line) []line.Line { return indent(line.Wrap(slices.Concat(lines...), width-4)) }
	var prompt []line.Line
	if d.name != nil {
		prompt = wrap([]line.Line{d.name.view(fmt.Sprintf("Protected context. Type %s and press enter: ", p.From.Name))})
	}
	room := max(1, f.height-2-len(prompt))
	rows := wrap(head, wording.Changes(p.Changes), checks, wording.SameAs(p, f.CommandContext()))
	if len(rows) > room { // a long diff must not push the warnings out of visibility
		rows = wrap(head, checks, wording.Changes(p.Changes), wording.SameAs(p, f.CommandContext()))
	}
	if len(rows) > room {
		d.top = max(0, min(d.top, len(rows)-room+1))
		more := line.New(themes.Muted, fmt.Sprintf(" … %d more lines: %s and %s scroll", len(rows)-room+1, f.keys.Key(keymap.Down), f.keys.Key(keymap.Up)))
		rows = append(rows[d.top:d.top+room-1], more)
	}
	return box(title, d.caption(f), append(rows, prompt...), width, themes.Accent)
}

func (d *dialog) caption(f frame) line.Line {
	verb := string(d.plan.Action)
	if slices.ContainsFunc(d.checks, func(c model.Check) bool { return c.Grade == model.Fails }) {
		verb += " anyway"
	}
	confirm := hints(f.keys, hint{keymap.Confirm, verb})
	switch {
	case d.outdated:
		return line.New(themes.Warning, "it has changed; planning again…")
	case d.name != nil && d.guard.armed() && d.name.value() == d.plan.From.Name:
		return line.New(themes.Accent, "enter").Add(themes.Muted, " "+verb+"  ").Add(themes.Accent, "esc").Add(themes.Muted, " cancel")
	case d.name != nil:
		return line.New(themes.Accent, "esc").Add(themes.Muted, " cancel")
	case !d.guard.armed() && d.hasty:
		confirm = line.New(themes.Warning, "too quick: read it first")
	case !d.guard.armed():
		confirm = line.New(themes.Border, "…").Fit(confirm.Width())
	}
	others := []hint{{keymap.Back, "cancel"}}
	if d.plan.Action == model.Undo && d.plan.Walk == nil {
		others = slices.Insert(others, 0, hint{keymap.Revisions, "other revision"})
	}
	return confirm.Then(line.Space(2), hints(f.keys, others...))
}
