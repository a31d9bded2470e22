package ui

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// A dialog shows the plans for an order, and waits for their confirmation.
type dialog struct {
	order order
	batch *plan.Batch
	// checks has a list for each plan, with a place for each inquiry that has no grade until it is answered.
	checks       [][]model.Check
	cancelChecks context.CancelFunc
	confirmation confirmation
	// name is where the name of what it acts on is typed. It is nil if one key confirms.
	name *prompt
	// top is the first row in view.
	top int
}

type (
	checkMsg struct {
		dialog      *dialog
		plan, index int
		check       model.Check
	}
	// confirmedMsg and otherRevisionMsg are what a dialog leaves to the screen below it.
	confirmedMsg     struct{}
	otherRevisionMsg struct{}
)

func (d *dialog) Role() role {
	return role{place: keymap.Dialog, box: true, detailed: d.order.rollouts}
}

func (*dialog) Needs(frame) []model.Need { return nil }

func (d *dialog) Update(f frame, msg tea.Msg) reply {
	r := d.respond(f, msg)
	if !r.close && d.confirmation.stage == confirmed && !d.hasCheck("") {
		r = d.apply(f)
	}
	if r.close {
		d.cancelChecks()
	}
	return r
}

func (d *dialog) respond(f frame, msg tea.Msg) reply {
	switch msg := msg.(type) {
	case openedMsg:
		return reply{command: d.start(f)}
	case keyMsg:
		return d.press(f, msg)
	case tea.PasteMsg:
		return reply{command: d.confirmation.otherInput()}
	case tea.WindowSizeMsg, Lend, returnedMsg:
		return reply{command: d.confirmation.restart(f)}
	case suspendMsg:
		return reply{close: true}
	case checkMsg:
		return reply{command: d.takeCheck(f, msg)}
	}
	return reply{command: d.confirmation.advance(f, msg)}
}

func (d *dialog) start(f frame) tea.Cmd {
	ctx, cancel := context.WithCancel(f.ctx)
	d.cancelChecks = cancel
	commands := []tea.Cmd{d.confirmation.restart(f)}
	d.checks = make([][]model.Check, len(d.batch.Plans))
	for i, p := range d.batch.Plans {
		for j, inquiry := range f.options.Feed.Checks(p) {
			d.checks[i] = append(d.checks[i], model.Check{Text: inquiry.About})
			commands = append(commands, func() tea.Msg { return checkMsg{d, i, j, inquiry.Ask(ctx)} })
		}
	}
	d.askForNameIfNeeded(f)
	return tea.Batch(commands...)
}

func (d *dialog) doomed() bool { return d.batch.Doom(d.checks) != "" }

func (d *dialog) askForNameIfNeeded(f frame) {
	if d.name == nil && (f.options.Protected || d.doomed()) {
		d.name = new(newPrompt())
	}
}

// takeCheck gives the user time to read a failure, and takes back a key that was pressed without sight of it.
func (d *dialog) takeCheck(f frame, msg checkMsg) tea.Cmd {
	if msg.dialog != d {
		return nil
	}
	d.checks[msg.plan][msg.index] = msg.check
	d.askForNameIfNeeded(f)
	if msg.check.Grade == model.Fails || msg.check.Dooms {
		return d.confirmation.restart(f)
	}
	return nil
}

func (d *dialog) hasCheck(grade model.Grade) bool {
	return slices.ContainsFunc(slices.Concat(d.checks...), func(c model.Check) bool { return c.Grade == grade })
}

// mayBeLetterOfName is true of any key that types, once typing has begun or if the name starts with it.
func (d *dialog) mayBeLetterOfName(typed string) bool {
	if d.name == nil || d.confirmation.stage >= pressed || utf8.RuneCountInString(typed) != 1 {
		return false
	}
	return d.name.value() != "" || strings.HasPrefix(d.batch.Name, typed)
}

func (d *dialog) confirms(key keyMsg) bool {
	if d.name != nil {
		return key.Code == tea.KeyEnter && d.nameIsTyped()
	}
	return key.name == keymap.Confirm
}

func (d *dialog) nameIsTyped() bool { return d.name.value() == d.batch.Name }

// Hints are the other ways to go, which follow the key that confirms in the dialog's own edge.
func (d *dialog) Hints(f frame) (offered []hint) {
	request := d.order.request
	switch {
	case d.batch.Narrowable && request.OnlyFailing && d.order.release.Exists():
		offered = append(offered, hint{keymap.OnlyFailing, "all that it changed"})
	case d.batch.Narrowable && request.OnlyFailing:
		offered = append(offered, hint{keymap.OnlyFailing, "all that are marked"})
	case d.batch.NarrowingIsSafe:
		offered = append(offered, hint{keymap.OnlyFailing, "only the failing, which loses nothing"})
	case d.batch.Narrowable:
		offered = append(offered, hint{keymap.OnlyFailing, "only the failing"})
	}
	switch holdable := slices.ContainsFunc(d.batch.Plans, func(p *plan.Plan) bool { return p.Holdable }); {
	case holdable && request.Hold:
		offered = append(offered, hint{keymap.Hold, "do not hold"})
	case holdable:
		offered = append(offered, hint{keymap.Hold, "hold Flux off"})
	}
	if f.verdict != nil && d.batch.Plans[0].Choosable {
		offered = append(offered, hint{keymap.Revisions, "other revision"})
	}
	return slices.DeleteFunc(offered, func(h hint) bool { return d.mayBeLetterOfName(f.keys.Key(h.name)) })
}

func (d *dialog) press(f frame, key keyMsg) reply {
	isLetter := d.mayBeLetterOfName(key.Text)
	offered := slices.ContainsFunc(d.Hints(f), func(h hint) bool { return h.name == key.name })
	switch {
	case dismisses(key) && !isLetter:
		return reply{close: true}
	case d.confirms(key):
		return reply{command: d.confirmation.confirmKey()}
	case d.confirmation.decided():
		return reply{}
	case offered && !isLetter:
		return d.goAnotherWay(key.name)
	case d.name != nil:
		return d.typeName(f, key)
	case key.name == keymap.Quit:
		return reply{command: tea.Quit}
	}
	rows, _ := step(key.name, 0, 0)
	d.scroll(f, rows)
	return reply{command: d.confirmation.otherInput()}
}

func (d *dialog) goAnotherWay(key keymap.Name) reply {
	next := d.order
	switch key {
	case keymap.OnlyFailing:
		next.request.OnlyFailing = !next.request.OnlyFailing
	case keymap.Hold:
		next.request.Hold = !next.request.Hold
	default:
		return reply{close: true, passOn: otherRevisionMsg{}}
	}
	return reply{close: true, open: &planner{order: next}}
}

func (d *dialog) typeName(f frame, key keyMsg) reply {
	switch key.Code {
	case tea.KeyUp:
		d.scroll(f, -1)
	case tea.KeyDown:
		d.scroll(f, 1)
	default:
		d.name.edit(key.KeyPressMsg)
	}
	return reply{command: d.confirmation.letter()}
}

func (d *dialog) apply(f frame) reply {
	progress := newNotice(model.Caution, d.batch.Summary()+": sending…")
	if slices.ContainsFunc(d.batch.Plans, func(p *plan.Plan) bool { return p.Driven }) {
		progress = newNotice(model.Caution, d.batch.Summary()+": rolltop drives this, so keep it open until it is done")
	}
	progress.until = progress.until.Add(time.Hour) // the outcome replaces it
	return reply{close: true, passOn: confirmedMsg{}, notice: progress, writes: true, command: func() tea.Msg {
		done := appliedMsg{context: f.Context, order: d.order, batch: d.batch}
		if feed, ok := f.options.Feed.(BatchFeed); ok {
			done.records = feed.ApplyAll(f.ctx, d.batch, d.checks)
		} else {
			done.records = []model.ActionRecord{f.options.Feed.Apply(f.ctx, d.batch.Plans[0], d.checks[0])}
		}
		return done
	}}
}
