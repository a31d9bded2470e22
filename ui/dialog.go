package ui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// A dialog shows a plan and waits for its confirmation.
type dialog struct {
	request plan.Request
	plan    *plan.Plan
	// warning is about how the dialog came to be open, and stands first in it.
	warning string
	// outdated says that the plan was confirmed too late, and that the dialog is waiting to plan again.
	outdated bool
	// checks has a place for each inquiry, with no grade until it is answered.
	checks       []model.Check
	cancelChecks context.CancelFunc
	confirmation confirmation
	// name is where the workload's name is typed. It is nil if one key confirms.
	name *prompt
	// top is the first row in view.
	top int
}

type (
	checkMsg struct {
		dialog *dialog
		index  int
		check  model.Check
	}
	// confirmedMsg and otherRevisionMsg are what a dialog leaves to the screens below it.
	confirmedMsg     struct{}
	otherRevisionMsg struct{}
)

func (*dialog) Role() role { return role{place: keymap.Dialog, box: true} }

func (*dialog) Needs(frame) []model.Need { return nil }

func (d *dialog) Update(f frame, msg tea.Msg) reply {
	r := d.respond(f, msg)
	if r.close && d.cancelChecks != nil {
		d.cancelChecks()
	}
	return r
}

func (d *dialog) respond(f frame, msg tea.Msg) reply {
	if d.outdated {
		return d.awaitNewPlan(f, msg)
	}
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
		if msg.dialog == d {
			d.checks[msg.index] = msg.check
		}
	}
	command := d.confirmation.advance(f, msg)
	if d.confirmation.stage == confirmed {
		return d.apply(f)
	}
	return reply{command: command}
}

func (d *dialog) start(f frame) tea.Cmd {
	ctx, cancel := context.WithCancel(f.ctx)
	d.cancelChecks = cancel
	if f.options.Protected {
		d.name = new(newPrompt())
	}
	commands := []tea.Cmd{d.confirmation.restart(f)}
	for i, inquiry := range f.options.Feed.Checks(d.plan) {
		d.checks = append(d.checks, model.Check{Text: inquiry.About})
		commands = append(commands, func() tea.Msg { return checkMsg{d, i, inquiry.Ask(ctx)} })
	}
	return tea.Batch(commands...)
}

func (d *dialog) cancels(key keyMsg) bool {
	bound := key.name == keymap.Back || key.name == keymap.Cancel
	return key.Code == tea.KeyEscape || bound && !d.mayBeLetterOfName(key)
}

func (d *dialog) mayBeLetterOfName(key keyMsg) bool {
	if d.name == nil || d.confirmation.stage >= pressed || key.Text == "" {
		return false
	}
	return d.name.value() != "" || strings.HasPrefix(d.plan.From.Name, key.Text)
}

func (d *dialog) confirms(key keyMsg) bool {
	if d.name != nil {
		return key.Code == tea.KeyEnter && d.nameIsTyped()
	}
	return key.name == keymap.Confirm
}

func (d *dialog) nameIsTyped() bool { return d.name.value() == d.plan.From.Name }

func (d *dialog) press(f frame, key keyMsg) reply {
	switch {
	case d.cancels(key):
		return reply{close: true}
	case d.confirms(key):
		return reply{command: d.confirmation.confirmKey()}
	case d.confirmation.decided():
		return reply{}
	case d.name != nil:
		return d.typeName(f, key)
	case key.name == keymap.Quit:
		return reply{command: tea.Quit}
	case key.name == keymap.Revisions && d.plan.Choosable:
		return reply{close: true, passOn: otherRevisionMsg{}}
	}
	rows, _ := step(key.name, 0, 0)
	d.scroll(f, rows)
	return reply{command: d.confirmation.otherInput()}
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
	progress := ": sending…"
	if d.plan.Driven {
		progress = ": rolltop drives this, so keep it open until it is done"
	}
	answered := slices.DeleteFunc(slices.Clone(d.checks), func(c model.Check) bool { return c.Grade == "" })
	again := &dialog{request: d.request, plan: d.plan, checks: answered, outdated: true}
	return reply{
		close: true, passOn: confirmedMsg{}, notice: newNotice(model.Caution, d.plan.Summary+progress),
		command: func() tea.Msg { return appliedMsg{f.options.Feed.Apply(f.ctx, d.plan, answered), again} },
	}
}

// awaitNewPlan makes way for a new dialog once the watch has brought the change that outdated the plan.
func (d *dialog) awaitNewPlan(f frame, msg tea.Msg) reply {
	if key, ok := msg.(keyMsg); ok {
		return reply{close: d.cancels(key)}
	}
	v := f.verdict
	if f.Listed && f.Find(v.Ref) == nil {
		return reply{close: true, notice: newNotice(model.Fails, "it has been deleted; nothing was written")}
	}
	controllerIsBehind := !v.Observed && v.State != model.Stuck
	if v.Rollout == d.plan.From || controllerIsBehind || v.Visibility.Reading() {
		return reply{}
	}
	const tooLate = "It changed before you confirmed, so nothing was written"
	p, err := planFor(f, v, d.request)
	if err != nil {
		return reply{close: true, notice: newNotice(model.Fails, tooLate+": "+err.Error())}
	}
	return reply{close: true, open: &dialog{request: d.request, plan: p, warning: tooLate + ". This is the new plan."}}
}
