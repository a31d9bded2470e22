package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
)

// actionKeys are the keys that act, in the order of the footer.
var actionKeys = []struct {
	name   keymap.Name
	action model.Action
}{{keymap.Undo, model.Undo}, {keymap.Restart, model.Restart}, {keymap.Pause, model.Pause}}

// requestFor is what a key asks for. ok is false if the key does not act.
func requestFor(key keyMsg, v *model.Verdict) (request plan.Request, ok bool) {
	for _, each := range actionKeys {
		switch {
		case each.name != key.name:
		case each.action == model.Undo: // planning decides whether that is a step back or what is left of one
			return plan.Request{Action: model.Undo, Revision: key.revision}, true
		default:
			return plan.Request{Action: plan.Meant(each.action, v)}, true
		}
	}
	return request, false
}

// actionHints offer the actions that the open rollout can take now.
func actionHints(f frame) (offered []hint) {
	if f.options.ReadOnly {
		return nil
	}
	for _, each := range actionKeys {
		if action := plan.Meant(each.action, f.verdict); plan.Disabled(action, f.verdict) == nil {
			offered = append(offered, hint{each.name, string(action)})
		}
	}
	return offered
}

func planFor(f frame, v *model.Verdict, request plan.Request) (*plan.Plan, error) {
	p, err := plan.For(request, v, f.Now)
	if err != nil {
		return nil, err
	}
	return p, f.options.Feed.Permits(p)
}

// propose opens the confirmation, or says why there can be none.
func propose(f frame, v *model.Verdict, request plan.Request, warning string) reply {
	p, err := planFor(f, v, request)
	if err != nil {
		return reply{notice: newNotice(model.Fails, err.Error())}
	}
	return reply{open: &dialog{request: request, plan: p, warning: warning}}
}

// An appliedMsg says what came of a confirmed plan.
type appliedMsg struct {
	record model.ActionRecord
	// again plans the same request anew, if the plan turned out to be outdated.
	again screen
}

func (m *Model) applied(msg appliedMsg) tea.Cmd {
	record, open := msg.record, m.screens.verdict()
	watching := open != nil && open.Is(record.Target)
	m.notice = notice{}
	switch {
	case record.Outcome == model.Outdated && watching && !m.screens.top().Role().box:
		return m.open(msg.again)
	case record.Outcome != model.Applied:
		m.notice = newNotice(model.Fails, record.String())
	case !watching || record.Detail != "": // otherwise the summary follows it from here
		m.notice = newNotice(model.Passed, record.Target.String()+": "+record.String())
	}
	return nil
}
