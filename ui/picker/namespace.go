package picker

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
	"github.com/rolltop/rolltop/ui/screen"
)

var namespaces = model.NeedObjects(model.Ref{Kind: model.Namespace})

// A namespacePicker chooses for every cluster. A user who may not list namespaces can still type one.
type namespacePicker struct{ picker }

// NewNamespace returns the box that chooses a namespace. It passes on a ScopeMsg.
func NewNamespace() screen.Screen { return &namespacePicker{picker{prompt: screen.NewPrompt()}} }

func (*namespacePicker) Needs(screen.Frame) []model.Need { return []model.Need{namespaces} }

func (p *namespacePicker) choices(f screen.Frame) []string {
	var names []string
	allSeen := true
	for _, each := range f.EveryCluster() {
		answer := each.Answer(namespaces.Query)
		allSeen = allSeen && answer.Status.Seen()
		for _, namespace := range answer.Objects {
			names = append(names, namespace.GetName())
		}
	}
	slices.Sort(names)
	typed := strings.ToLower(p.prompt.Value())
	mayExist := !allSeen && len(validation.IsDNS1123Label(typed)) == 0
	return narrow(slices.Insert(slices.Compact(names), 0, screen.AllNamespaces), typed, mayExist)
}

func (p *namespacePicker) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	chosen, cancelled := p.take(f, msg, p.choices(f))
	if chosen == "" {
		return screen.Reply{Close: cancelled}
	}
	scope := ScopeMsg{Selector: f.Scope.Selector, Kind: f.Scope.Kind}
	if chosen != screen.AllNamespaces {
		scope.Namespace = chosen
	}
	return screen.Reply{Close: true, PassOn: scope}
}

func (p *namespacePicker) View(f screen.Frame) screen.Drawing {
	return p.view(f, "Namespace", p.choices(f), whyNoNamespaces(f))
}

// whyNoNamespaces is empty if any cluster has listed them.
func whyNoNamespaces(f screen.Frame) line.Line {
	listed := func(each screen.Frame) bool { return each.Answer(namespaces.Query).Status.Seen() }
	switch answer := f.Answer(namespaces.Query); {
	case slices.ContainsFunc(f.EveryCluster(), listed):
		return line.Line{}
	case answer.Status == model.Forbidden:
		return line.New(themes.Warning, "You may not list namespaces: type a name.")
	default:
		return line.New(themes.Muted, wording.UnavailableReason(answer))
	}
}

// A ScopeMsg asks the list to show something else.
type ScopeMsg store.Scope
