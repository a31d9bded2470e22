package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/keymap"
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
	prompt prompt
	cursor cursor
}

func newPicker() *picker { return &picker{prompt: newPrompt()} }

func (*picker) Role() role { return role{place: keymap.List, box: true} }

func (*picker) Needs(frame) []model.Need { return []model.Need{namespaces} }

func (*picker) Hints(frame) []hint { return nil }

func (*picker) height(f frame) int { return min(f.height-4, 10) }

// choices are the names that hold what was typed, with an exact match first.
func (p *picker) choices(s *store.Snapshot) []string {
	typed, answer := strings.ToLower(p.prompt.value()), s.Answer(namespaces.Query)
	choices := []string{allNamespaces}
	for _, namespace := range answer.Objects {
		choices = append(choices, namespace.GetName())
	}
	listed := slices.Contains(choices, typed)
	mayExist := !answer.Status.Seen() && len(validation.IsDNS1123Label(typed)) == 0
	choices = slices.DeleteFunc(choices, func(name string) bool {
		return name == typed || !strings.Contains(name, typed)
	})
	if listed || mayExist {
		return slices.Insert(choices, 0, typed)
	}
	return choices
}

func (p *picker) Update(f frame, msg tea.Msg) reply {
	switch msg := msg.(type) {
	case keyMsg:
		return p.press(f, msg.KeyPressMsg)
	case tea.PasteMsg:
		p.edit(msg)
	}
	return reply{}
}

func (p *picker) edit(msg tea.Msg) {
	p.prompt.edit(msg)
	p.cursor = cursor{}
}

func (p *picker) press(f frame, key tea.KeyPressMsg) reply {
	choices := p.choices(f.Snapshot)
	switch key.Code {
	case tea.KeyEscape:
		return reply{close: true}
	case tea.KeyUp:
		p.cursor.move(-1, len(choices), p.height(f))
	case tea.KeyDown, tea.KeyTab:
		p.cursor.move(1, len(choices), p.height(f))
	case tea.KeyEnter:
		if p.cursor.at >= len(choices) {
			break
		}
		scope := scopeMsg{Selector: f.Scope.Selector, Kind: f.Scope.Kind}
		if choice := choices[p.cursor.at]; choice != allNamespaces {
			scope.Namespace = choice
		}
		return reply{close: true, passOn: scope}
	default:
		p.edit(key)
	}
	return reply{}
}

func (p *picker) View(f frame) picture {
	choices := p.choices(f.Snapshot)
	rows := []line.Line{p.prompt.view(" › ")}
	from, to := p.cursor.window(len(choices), p.height(f))
	for i := from; i < to; i++ {
		lead, tone := pointer(i == p.cursor.at)
		rows = append(rows, line.Space(1).Then(lead).Add(tone, " "+choices[i]))
	}
	if answer := f.Answer(namespaces.Query); answer.Status == model.Forbidden {
		rows = append(rows, line.New(themes.Warning, " You may not list namespaces: type a name."))
	} else if !answer.Status.Seen() {
		rows = append(rows, line.New(themes.Muted, " "+wording.UnavailableReason(answer)))
	}
	title := line.New(themes.Strong, "Namespace")
	caption := line.New(themes.Muted, "type to filter  ↑↓ move  enter choose  esc cancel")
	return picture{rows: box(title, caption, fill(rows, f.width, p.height(f)+2), f.width, themes.Accent)}
}
