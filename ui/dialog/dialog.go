package dialog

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
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A dialog shows the plans for an order, and waits for their confirmation.
type dialog struct {
	order Order
	batch *plan.Batch
	// checks has a list for each plan, with a place for each inquiry that has no grade until it is answered.
	checks       [][]model.Check
	cancelChecks context.CancelFunc
	confirmation confirmation
	// name is where the name of what it acts on is typed. It is nil if one key confirms.
	name *screen.Prompt
	// top is the first row in view.
	top int
}

type (
	checkMsg struct {
		dialog      *dialog
		plan, index int
		check       model.Check
	}
)

func (d *dialog) Role() screen.Role {
	return screen.Role{Place: keymap.Dialog, Box: true, Detailed: d.order.rollouts}
}

func (*dialog) Needs(screen.Frame) []model.Need { return nil }

func (d *dialog) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	r := d.respond(f, msg)
	if !r.Close && d.confirmation.stage == confirmed && !d.hasCheck("") {
		r = d.apply(f)
	}
	if r.Close {
		d.cancelChecks()
	}
	return r
}

func (d *dialog) respond(f screen.Frame, msg tea.Msg) screen.Reply {
	switch msg := msg.(type) {
	case screen.OpenedMsg:
		return screen.Reply{Command: d.start(f)}
	case screen.KeyMsg:
		return d.press(f, msg)
	case tea.PasteMsg:
		return screen.Reply{Command: d.confirmation.otherInput()}
	case tea.WindowSizeMsg, screen.Lend, screen.ReturnedMsg:
		return screen.Reply{Command: d.confirmation.restart(f)}
	case screen.SuspendMsg:
		return screen.Reply{Close: true}
	case checkMsg:
		return screen.Reply{Command: d.takeCheck(f, msg)}
	}
	return screen.Reply{Command: d.confirmation.advance(f, msg)}
}

func (d *dialog) start(f screen.Frame) tea.Cmd {
	ctx, cancel := context.WithCancel(f.Ctx)
	d.cancelChecks = cancel
	commands := []tea.Cmd{d.confirmation.restart(f)}
	d.checks = make([][]model.Check, len(d.batch.Plans))
	for i, p := range d.batch.Plans {
		for j, inquiry := range f.Options.Feed.Checks(p) {
			d.checks[i] = append(d.checks[i], model.Check{Text: inquiry.About})
			commands = append(commands, func() tea.Msg { return checkMsg{d, i, j, inquiry.Ask(ctx)} })
		}
	}
	d.askForNameIfNeeded(f)
	return tea.Batch(commands...)
}

func (d *dialog) isBlocked() bool { return d.batch.Blocker(d.checks) != "" }

func (d *dialog) askForNameIfNeeded(f screen.Frame) {
	if d.name == nil && (f.Options.Protected || d.isBlocked()) {
		d.name = new(screen.NewPrompt())
	}
}

// takeCheck gives the user time to read a failure, and takes back a key that was pressed without sight of it.
func (d *dialog) takeCheck(f screen.Frame, msg checkMsg) tea.Cmd {
	if msg.dialog != d {
		return nil
	}
	d.checks[msg.plan][msg.index] = msg.check
	d.askForNameIfNeeded(f)
	if msg.check.Grade == model.Fails || msg.check.Blocks {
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
	return d.name.Value() != "" || strings.HasPrefix(d.batch.Name, typed)
}

func (d *dialog) confirms(key screen.KeyMsg) bool {
	if d.name != nil {
		return key.Code == tea.KeyEnter && d.nameIsTyped()
	}
	return key.Name == keymap.Confirm
}

func (d *dialog) nameIsTyped() bool { return d.name.Value() == d.batch.Name }

// Hints are the other ways to go, which follow the key that confirms in the dialog's own edge.
func (d *dialog) Hints(f screen.Frame) (offered []screen.Hint) {
	request := d.order.request
	switch {
	case d.batch.Narrowable && request.OnlyFailing && d.order.Release.Exists():
		offered = append(offered, screen.Offer(keymap.OnlyFailing, "all that it changed"))
	case d.batch.Narrowable && request.OnlyFailing:
		offered = append(offered, screen.Offer(keymap.OnlyFailing, "all that are marked"))
	case d.batch.NarrowingIsSafe:
		offered = append(offered, screen.Offer(keymap.OnlyFailing, "only the failing, which loses nothing"))
	case d.batch.Narrowable:
		offered = append(offered, screen.Offer(keymap.OnlyFailing, "only the failing"))
	}
	if i := slices.IndexFunc(d.batch.Plans, func(p *plan.Plan) bool { return p.Holdable }); i >= 0 && d.holds() {
		offered = append(offered, screen.Offer(keymap.Hold, "do not hold"))
	} else if i >= 0 {
		offered = append(offered, screen.Offer(keymap.Hold, "hold "+d.batch.Plans[i].From.Owner().Tool.Maker()+" off"))
	}
	if f.Verdict != nil && d.batch.Plans[0].Choosable {
		offered = append(offered, screen.Offer(keymap.Revisions, "other revision"))
	}
	return slices.DeleteFunc(offered, func(h screen.Hint) bool { return d.mayBeLetterOfName(f.Keys.Key(h.Name)) })
}

func (d *dialog) holds() bool {
	for i, answers := range d.checks {
		if d.batch.Plans[i].Holds(answers) {
			return true
		}
	}
	return false
}

func (d *dialog) press(f screen.Frame, key screen.KeyMsg) screen.Reply {
	isLetter := d.mayBeLetterOfName(key.Text)
	offered := slices.ContainsFunc(d.Hints(f), func(h screen.Hint) bool { return h.Name == key.Name })
	switch {
	case dismisses(key) && !isLetter:
		return screen.Reply{Close: true}
	case d.confirms(key):
		return screen.Reply{Command: d.confirmation.confirmKey()}
	case d.confirmation.decided():
		return screen.Reply{}
	case offered && !isLetter:
		return d.goAnotherWay(key.Name)
	case d.name != nil:
		return d.typeName(f, key)
	case key.Name == keymap.Quit:
		return screen.Reply{Command: tea.Quit}
	}
	rows, _ := widget.Step(key.Name, 0, 0)
	d.scroll(f, rows)
	return screen.Reply{Command: d.confirmation.otherInput()}
}

func (d *dialog) goAnotherWay(key keymap.Name) screen.Reply {
	next := d.order
	switch key {
	case keymap.OnlyFailing:
		next.request.OnlyFailing = !next.request.OnlyFailing
	case keymap.Hold:
		if next.request.Hold = plan.AlwaysHold; d.holds() {
			next.request.Hold = plan.NoHold
		}
	default:
		return screen.Reply{Close: true, PassOn: screen.OtherRevisionMsg{}}
	}
	return screen.Reply{Close: true, Open: &planner{order: next}}
}

func (d *dialog) typeName(f screen.Frame, key screen.KeyMsg) screen.Reply {
	switch key.Code {
	case tea.KeyUp:
		d.scroll(f, -1)
	case tea.KeyDown:
		d.scroll(f, 1)
	default:
		d.name.Edit(key.KeyPressMsg)
	}
	return screen.Reply{Command: d.confirmation.letter()}
}

func (d *dialog) apply(f screen.Frame) screen.Reply {
	progress := screen.NewNotice(model.Caution, d.batch.Summary()+": sending…")
	if slices.ContainsFunc(d.batch.Plans, func(p *plan.Plan) bool { return p.Driven }) {
		progress = screen.NewNotice(model.Caution, d.batch.Summary()+": rolltop drives this, so keep it open until it is done")
	}
	progress.Until = progress.Until.Add(time.Hour) // the outcome replaces it
	return screen.Reply{Close: true, PassOn: screen.ConfirmedMsg{}, Notice: progress, Writes: true, Command: func() tea.Msg {
		done := AppliedMsg{Context: f.Context, order: d.order, batch: d.batch}
		if feed, ok := f.Options.Feed.(screen.BatchFeed); ok {
			done.records = feed.ApplyAll(f.Ctx, d.batch, d.checks)
		} else {
			done.records = []model.ActionRecord{f.Options.Feed.Apply(f.Ctx, d.batch.Plans[0], d.checks[0])}
		}
		return done
	}}
}
