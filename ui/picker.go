package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

const allNamespaces = "all namespaces"

var namespaces = model.NeedObjects(model.Ref{Kind: model.Namespace})

// A picker chooses a namespace. A user who may not list them can still type one.
type picker struct {
	prompt  prompt
	at, top int
}

func (m *Model) openPicker() {
	if _, ok := m.Feed.(Cluster); ok {
		m.picker = &picker{prompt: newPrompt()}
	} else {
		m.notice = newNotice(model.Caution, "a recording has only the namespaces that were watched")
	}
}

func (p *picker) choices(s *store.Snapshot) []string {
	typed, answer := strings.ToLower(p.prompt.value()), s.Answer(namespaces.Query)
	choices := []string{allNamespaces}
	for _, namespace := range answer.Objects {
		choices = append(choices, namespace.GetName())
	}
	choices = slices.DeleteFunc(choices, func(name string) bool { return !strings.Contains(name, typed) })
	exact := slices.Index(choices, typed)
	if exact > 0 {
		choices = slices.Delete(choices, exact, exact+1)
	}
	if exact > 0 || !answer.Status.Seen() && len(validation.IsDNS1123Label(typed)) == 0 {
		choices = slices.Insert(choices, 0, typed)
	}
	return choices
}

func (m *Model) pressInPicker(msg tea.KeyPressMsg) {
	p := m.picker
	choices := p.choices(m.snapshot)
	switch msg.Code {
	case tea.KeyEscape:
		m.picker = nil
	case tea.KeyUp:
		p.at = max(0, p.at-1)
	case tea.KeyDown, tea.KeyTab:
		p.at = max(0, min(p.at+1, len(choices)-1))
	case tea.KeyEnter:
		if cluster, ok := m.Feed.(Cluster); ok && p.at < len(choices) {
			scope := store.Scope{Selector: m.snapshot.Scope.Selector, Kind: m.snapshot.Scope.Kind}
			if choices[p.at] != allNamespaces {
				scope.Namespace = choices[p.at]
			}
			cluster.SetScope(scope)
			m.picker, m.list = nil, newList()
		}
	default:
		p.prompt.edit(msg)
		p.at = 0
	}
}

func (p *picker) view(f frame) []line.Line {
	choices, height := p.choices(f.Snapshot), min(f.height-4, 10)
	p.top = scrolled(p.top, p.at, height, len(choices))
	rows := []line.Line{p.prompt.view(" › ")}
	for i := p.top; i < min(len(choices), p.top+height); i++ {
		if i == p.at {
			rows = append(rows, line.New(themes.Accent, " ▸ "+choices[i]))
		} else {
			rows = append(rows, line.Plain("   %s", choices[i]))
		}
	}
	if answer := f.Answer(namespaces.Query); answer.Status == model.Forbidden {
		rows = append(rows, line.New(themes.Warning, " You may not list namespaces: type a name."))
	} else if !answer.Status.Seen() {
		rows = append(rows, line.New(themes.Muted, " "+wording.UnavailableReason(answer)))
	}
	caption := line.New(themes.Muted, "type to filter  ↑↓ move  enter choose  esc cancel")
	return box(line.New(themes.Strong, "Namespace"), caption, fill(rows, f.width, height+2), f.width, themes.Accent)
}
