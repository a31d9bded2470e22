package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// A dialogMsg means nothing once the dialog has closed.
type dialogMsg interface{ forDialog() }

type checkMsg struct {
	dialog *dialog
	index  int
	check  model.Check
}

func (checkMsg) forDialog() {}

type appliedMsg struct {
	dialog *dialog
	record model.ActionRecord
}

// propose opens the confirmation, or says why there can be none.
func (m *Model) propose(request plan.Request) tea.Cmd {
	m.closeDialog()
	p, err := plan.For(request, m.rollout.verdict, m.snapshot.Now)
	if err == nil {
		err = m.Feed.Permits(p)
	}
	if err != nil {
		m.notice = newNotice(model.Fails, err.Error())
		return nil
	}
	ctx, cancel := context.WithCancel(m.ctx)
	d := &dialog{request: request, plan: p, cancel: cancel}
	if m.Protected {
		d.name = new(newPrompt())
	}
	commands := []tea.Cmd{d.guard.open(m.echoes)}
	for i, inquiry := range m.Feed.Checks(p) {
		d.checks = append(d.checks, model.Check{Text: inquiry.About})
		commands = append(commands, func() tea.Msg { return checkMsg{d, i, inquiry.Ask(ctx)} })
	}
	m.dialog = d
	return tea.Batch(commands...)
}

func (m *Model) closeDialog() {
	if m.dialog != nil {
		m.dialog.cancel()
		m.dialog = nil
	}
}

func (m *Model) pressInDialog(name keymap.Name, msg tea.KeyPressMsg) tea.Cmd {
	d := m.dialog
	switch {
	case msg.Code == tea.KeyEscape || name == keymap.Back && d.name == nil:
		m.closeDialog()
		return nil
	case d.outdated:
		return nil
	case d.name != nil:
		return d.typeName(msg)
	case name == keymap.Confirm:
		inTime, command := d.guard.press()
		d.hasty = !inTime
		return command
	case name == keymap.Quit:
		return tea.Quit
	case name == keymap.Revisions && d.plan.Action == model.Undo:
		m.closeDialog()
		m.pane = newPane(name, panes[name](m.subject()))
		return nil
	}
	d.top, _ = moved(name, d.top, d.top+2, 1)
	return d.guard.disturb()
}

// typeName takes the place of the confirming key. Typing a name takes long enough to need no pause before enter.
func (d *dialog) typeName(msg tea.KeyPressMsg) tea.Cmd {
	switch {
	case msg.Code == tea.KeyEnter && d.name.value() == d.plan.From.Name:
		_, command := d.guard.press()
		return command
	case msg.Code == tea.KeyUp:
		d.top--
	case msg.Code == tea.KeyDown:
		d.top++
	default:
		d.name.edit(msg)
	}
	if !d.guard.armed() || !d.guard.confirming.IsZero() {
		return d.guard.disturb()
	}
	return nil
}

func (m *Model) continueDialog(msg dialogMsg) tea.Cmd {
	d := m.dialog
	if answer, ok := msg.(checkMsg); ok {
		answer.dialog.checks[answer.index] = answer.check
	}
	if d == nil || !d.guard.confirmed() {
		return nil
	}
	m.closeDialog()
	m.pane, m.notice = nil, newNotice(model.Caution, d.plan.Summary+": sending…")
	if d.plan.Walk != nil {
		m.notice = newNotice(model.Caution, d.plan.Summary+": rolltop drives this, so keep it open until it is done")
	}
	answered := slices.DeleteFunc(slices.Clone(d.checks), func(c model.Check) bool { return c.Grade == "" })
	return func() tea.Msg { return appliedMsg{d, m.Feed.Apply(m.ctx, d.plan, answered)} }
}

func (m *Model) applied(msg appliedMsg) tea.Cmd {
	watching := m.rollout != nil && m.rollout.verdict.Is(msg.record.Target)
	switch {
	case msg.record.Outcome == model.Outdated && watching && m.dialog == nil:
		m.notice, m.dialog = notice{}, msg.dialog
		m.dialog.outdated, m.dialog.guard = true, guard{}
		return m.replan()
	case msg.record.Outcome != model.Applied:
		m.notice = newNotice(model.Fails, msg.record.String())
	case watching && msg.record.Detail == "":
		m.notice = notice{} // the summary follows it from here
	default:
		m.notice = newNotice(model.Passed, msg.record.Target.String()+": "+msg.record.String())
	}
	return nil
}

// replan shows the new plan as soon as the watch has brought the change that outdated the old one.
func (m *Model) replan() tea.Cmd {
	d, v := m.dialog, m.rollout.verdict
	if m.rollout.gone {
		m.closeDialog()
		m.notice = newNotice(model.Fails, "it has been deleted; nothing was written")
		return nil
	}
	if v.Rollout == d.plan.From || !v.Observed && v.State != model.Stuck || v.Visibility.Reading() {
		return nil
	}
	command := m.propose(d.request)
	if m.dialog != nil {
		m.dialog.replaced = true
	} else {
		m.notice = newNotice(model.Fails, "it changed before you confirmed, so nothing was written: "+m.notice.text)
	}
	return command
}
