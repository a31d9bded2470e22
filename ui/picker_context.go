package ui

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A Switcher puts other clusters in the place of those that are watched. Both methods may wait for I/O.
type Switcher interface {
	// Contexts lists what there is to choose, or says why there can be no switch.
	Contexts() ([]string, error)
	// Switch ends the present feeds unless it fails. namespace is nil if the user has picked none, and empty for all.
	Switch(pattern string, namespace *string) ([]Options, error)
}

// A contextPicker chooses a context, or several by a pattern.
type contextPicker struct {
	picker
	contexts []string
	// switching says that the choice is made. The picker stays until it has taken effect, so that no key is for the
	// cluster that is being left.
	switching bool
}

type (
	contextsMsg struct {
		names []string
		err   error
	}
	switchMsg   struct{ pattern string }
	switchedMsg struct {
		clusters []Options
		err      error
	}
)

func newContextPicker() *contextPicker { return &contextPicker{picker: picker{prompt: newPrompt()}} }

func (*contextPicker) Needs(frame) []model.Need { return nil }

func (p *contextPicker) choices() []string {
	typed := p.prompt.value()
	return narrow(p.contexts, typed, strings.ContainsAny(typed, "*?,"))
}

func (p *contextPicker) Update(f frame, msg tea.Msg) reply {
	switch msg := msg.(type) {
	case openedMsg:
		return reply{command: func() tea.Msg {
			names, err := f.options.Switcher.Contexts()
			return contextsMsg{names, err}
		}}
	case contextsMsg:
		if msg.err != nil {
			return reply{close: true, notice: newNotice(model.Caution, msg.err.Error())}
		}
		p.contexts = msg.names
	case switchedMsg:
		cause, _, _ := strings.Cut(msg.err.Error(), "\n")
		return reply{close: true, notice: newNotice(model.Fails, cause)}
	}
	if p.switching {
		return reply{}
	}
	chosen, cancelled := p.take(f, msg, p.choices())
	if chosen == "" {
		return reply{close: cancelled}
	}
	p.switching = true
	return reply{command: func() tea.Msg { return switchMsg{chosen} }}
}

func (p *contextPicker) View(f frame) picture {
	remark := line.New(themes.Muted, "A pattern, such as prod-*, shows several at once.")
	return p.view(f, "Context", p.choices(), remark)
}

func (m *Model) switchTo(pattern string) tea.Cmd {
	if m.writing > 0 {
		return m.sendToTop(switchedMsg{err: errors.New("a change is still being made here; switch once it is through")})
	}
	switcher, namespace := m.Switcher, m.pickedNamespace()
	return func() tea.Msg {
		clusters, err := switcher.Switch(pattern, namespace)
		return switchedMsg{clusters, err}
	}
}

func (m *Model) pickedNamespace() *string { return m.screens[0].(*list).pickedNamespace }

func (m *Model) switched(msg switchedMsg) tea.Cmd {
	if msg.err != nil {
		return m.sendToTop(msg)
	}
	close(m.watching)
	m.watch(msg.clusters)
	fresh := newList()
	fresh.pickedNamespace = m.pickedNamespace()
	m.screens, m.listed = stack{fresh}, true // a dead cluster is now shown as such, and does not end the program
	return m.awaitAll()
}
