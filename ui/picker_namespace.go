package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

const allNamespaces = "all namespaces"

var namespaces = model.NeedObjects(model.Ref{Kind: model.Namespace})

// A namespacePicker chooses for every cluster. A user who may not list namespaces can still type one.
type namespacePicker struct{ picker }

func newNamespacePicker() *namespacePicker { return &namespacePicker{picker{prompt: newPrompt()}} }

func (*namespacePicker) Needs(frame) []model.Need { return []model.Need{namespaces} }

func (p *namespacePicker) choices(f frame) []string {
	var names []string
	allSeen := true
	for _, each := range f.everyCluster() {
		answer := each.Answer(namespaces.Query)
		allSeen = allSeen && answer.Status.Seen()
		for _, namespace := range answer.Objects {
			names = append(names, namespace.GetName())
		}
	}
	slices.Sort(names)
	typed := strings.ToLower(p.prompt.value())
	mayExist := !allSeen && len(validation.IsDNS1123Label(typed)) == 0
	return narrow(slices.Insert(slices.Compact(names), 0, allNamespaces), typed, mayExist)
}

func (p *namespacePicker) Update(f frame, msg tea.Msg) reply {
	chosen, cancelled := p.take(f, msg, p.choices(f))
	if chosen == "" {
		return reply{close: cancelled}
	}
	scope := scopeMsg{Selector: f.Scope.Selector, Kind: f.Scope.Kind}
	if chosen != allNamespaces {
		scope.Namespace = chosen
	}
	return reply{close: true, passOn: scope}
}

func (p *namespacePicker) View(f frame) picture {
	return p.view(f, "Namespace", p.choices(f), whyNoNamespaces(f))
}

// whyNoNamespaces is empty if any cluster has listed them.
func whyNoNamespaces(f frame) line.Line {
	listed := func(each frame) bool { return each.Answer(namespaces.Query).Status.Seen() }
	switch answer := f.Answer(namespaces.Query); {
	case slices.ContainsFunc(f.everyCluster(), listed):
		return line.Line{}
	case answer.Status == model.Forbidden:
		return line.New(themes.Warning, "You may not list namespaces: type a name.")
	default:
		return line.New(themes.Muted, wording.UnavailableReason(answer))
	}
}
