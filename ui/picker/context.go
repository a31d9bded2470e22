package picker

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// A contextPicker chooses a context, or several by a pattern.
type contextPicker struct {
	picker
	contexts  []string
	namespace *string
	// switching says that the choice is made. The picker stays until it has taken effect, so that no key is for the
	// cluster that is being left.
	switching bool
}

type contextsMsg struct {
	names []string
	err   error
}

// A SwitchMsg asks the root to watch the contexts that match a pattern.
type SwitchMsg struct {
	Pattern string
	// Namespace is nil if the user has picked none, and empty for all.
	Namespace *string
}

// A SwitchFailedMsg is the root's answer if it could not.
type SwitchFailedMsg struct{ Err error }

// NewContext returns the box that chooses a context. namespace is passed on in its SwitchMsg.
func NewContext(namespace *string) screen.Screen {
	return &contextPicker{picker: picker{prompt: screen.NewPrompt()}, namespace: namespace}
}

func (*contextPicker) Needs(screen.Frame) []model.Need { return nil }

func (p *contextPicker) choices() []string {
	typed := p.prompt.Value()
	return narrow(p.contexts, typed, strings.ContainsAny(typed, "*?,"))
}

func (p *contextPicker) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	switch msg := msg.(type) {
	case screen.OpenedMsg:
		return screen.Reply{Command: func() tea.Msg {
			names, err := f.Options.Switcher.Contexts()
			return contextsMsg{names, err}
		}}
	case contextsMsg:
		if msg.err != nil {
			return screen.Reply{Close: true, Notice: screen.NewNotice(model.Caution, msg.err.Error())}
		}
		p.contexts = msg.names
	case SwitchFailedMsg:
		cause, _, _ := strings.Cut(msg.Err.Error(), "\n")
		return screen.Reply{Close: true, Notice: screen.NewNotice(model.Fails, cause)}
	}
	if p.switching {
		return screen.Reply{}
	}
	chosen, cancelled := p.take(f, msg, p.choices())
	if chosen == "" {
		return screen.Reply{Close: cancelled}
	}
	p.switching = true
	return screen.Reply{Command: func() tea.Msg { return SwitchMsg{chosen, p.namespace} }}
}

func (p *contextPicker) View(f screen.Frame) screen.Drawing {
	remark := line.New(themes.Muted, "A pattern, such as prod-*, shows several at once.")
	return p.view(f, "Context", p.choices(), remark)
}
