package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store"
)

// parseTargets reads every way in which kubectl names workloads, and bare names. A kind alone means all of that kind.
func parseTargets(arguments []string) (targets []model.Ref, only model.Kind, err error) {
	if len(arguments) > 0 {
		if kind, ok := kinds.Parse(arguments[0]); ok && !isLikelyName(kind, arguments) {
			only, arguments = kind, arguments[1:]
		}
	}
	for _, argument := range arguments {
		target := model.Ref{Kind: only, Name: argument}
		if word, name, ok := strings.Cut(argument, "/"); ok {
			kind, known := kinds.Parse(word)
			if !known {
				return nil, "", usage("%q is not a kind that has rollouts.\nUse deployment, statefulset, daemonset, "+
					"replicationcontroller, rollout, canary or release; a namespace goes after -n", word)
			}
			target = model.Ref{Kind: kind, Name: name}
		}
		// Names are always lower case, so nothing is lost by taking one that is not.
		target.Name = strings.ToLower(target.Name)
		if len(validation.IsDNS1123Subdomain(target.Name)) > 0 {
			return nil, "", usage("%q is not the name of a workload.\nWrite it as deployment/web, or just web",
				argument)
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	if len(targets) > 0 {
		only = ""
	}
	return targets, only, nil
}

// isLikelyName is true of the singular of a custom kind on its own. Workloads are called rollout or canary too.
func isLikelyName(kind model.Kind, arguments []string) bool {
	return kinds.Of(kind).Optional && len(arguments) == 1 && arguments[0] == kind.Lower()
}

// selection checks what was asked for, before anything is connected to.
func (a *app) selection(arguments []string) (scope store.Scope, err error) {
	scope.Releases, arguments, err = parseReleases(arguments)
	if err != nil {
		return scope, err
	}
	if len(scope.Releases) > 0 && (len(arguments) > 0 || a.selector != "") {
		return scope, errReleaseAndMore
	}
	scope.Targets, scope.Kind, err = parseTargets(arguments)
	if err != nil {
		return scope, err
	}
	if _, err := labels.Parse(a.selector); err != nil {
		return scope, usage("%q is not a label selector: %w.\nWrite it as app=web or 'tier in (a,b)'", a.selector, err)
	}
	scope.Selector = a.selector
	return scope, nil
}

// place gives a selection its namespaces.
func (a *app) place(ctx context.Context, scope store.Scope) (store.Scope, error) {
	if len(validation.IsDNS1123Label(a.config.Namespace)) > 0 {
		return scope, usage("%q is not the name of a namespace.\n"+
			"Names have only lower-case letters, digits and hyphens", a.config.Namespace)
	}
	if !a.allNamespaces {
		scope.Namespace = a.config.Namespace
	}
	var placed []model.Ref
	for _, target := range scope.Targets {
		switch {
		case target.Namespace != "" && a.config.NamespaceGiven && target.Namespace != a.config.Namespace:
			return scope, usage("the manifest puts %s in namespace %s, but -n says %s.\n"+
				"Leave out -n, or make them agree", target, target.Namespace, a.config.Namespace)
		case target.Namespace != "":
			placed = append(placed, target)
		case a.allNamespaces:
			if err := a.client.Connect(ctx); err != nil {
				return scope, unknown(err)
			}
			found := a.client.Find(ctx, target)
			if len(found) == 0 {
				return scope, unknown(fmt.Errorf("%s was not found in any namespace, or you may not list them all.\n"+
					"Name its namespace with -n, or see what there is with %s -A", target, a.name))
			}
			placed = append(placed, found...)
		default:
			target.Namespace = a.config.Namespace
			placed = append(placed, target)
		}
	}
	slices.SortFunc(placed, model.Ref.Compare)
	scope.Targets = slices.Compact(placed)
	return scope, nil
}

// open connects and places a selection, for a command that has no full-screen interface.
func (a *app) open(ctx context.Context, scope store.Scope) (*run, error) {
	if err := a.connect(nil); err != nil {
		return nil, err
	}
	scope, err := a.place(ctx, scope)
	if err != nil {
		return nil, err
	}
	return a.start(ctx, scope, store.Focus{Everything: true, OneLook: true})
}
