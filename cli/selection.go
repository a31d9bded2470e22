package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A selection is the flags that say, with the arguments, which workloads a command is about.
type selection struct {
	allNamespaces bool
	selector      string
	files         []string
	recursive     bool
}

func (s *selection) bind(flags *pflag.FlagSet) {
	flags.BoolVarP(&s.allNamespaces, "all-namespaces", "A", false, "Look in every namespace")
	flags.StringVarP(&s.selector, "selector", "l", "", "Only workloads whose labels match, such as app=web")
}

func (s *selection) bindFiles(flags *pflag.FlagSet) {
	flags.StringSliceVarP(&s.files, "filename", "f", nil,
		"The workloads in a manifest `FILE` or folder, or - for standard input")
	flags.BoolVarP(&s.recursive, "recursive", "R", false, "With -f, look in subfolders too")
}

// scope checks the arguments and the selector, before anything is connected to.
func (s *selection) scope(arguments []string) (scope store.Scope, err error) {
	scope.Releases, arguments, err = parseReleases(arguments)
	if err != nil {
		return scope, err
	}
	if len(scope.Releases) > 0 && (len(arguments) > 0 || s.selector != "") {
		return scope, errReleaseAndMore
	}
	scope.Targets, scope.Kind, err = parseTargets(arguments)
	if err != nil {
		return scope, err
	}
	if _, err := labels.Parse(s.selector); err != nil {
		return scope, usage("%q is not a label selector: %w.\nWrite it as app=web or 'tier in (a,b)'", s.selector, err)
	}
	scope.Selector = s.selector
	return scope, nil
}

// scopeWithFiles adds the workloads of -f to the scope, and returns what their manifests say.
func (s *selection) scopeWithFiles(arguments []string, stdin io.Reader) (store.Scope, gate.Manifests, error) {
	scope, err := s.scope(arguments)
	switch {
	case err != nil || len(s.files) == 0:
		return scope, nil, err
	case len(scope.Releases) > 0:
		return scope, nil, errReleaseAndMore
	}
	workloads, err := readWorkloads(s.files, s.recursive, stdin)
	var manifests gate.Manifests
	for _, workload := range workloads {
		scope.Targets = append(scope.Targets, workload.Ref)
		manifests = append(manifests, gate.Manifest{Ref: workload.Ref, Template: workload.Template})
	}
	return scope, manifests, err
}

// namesWorkloads reports whether a scope is narrower than everything in a namespace.
func namesWorkloads(scope store.Scope) bool {
	return len(scope.Targets)+len(scope.Releases) > 0 || scope.Selector != ""
}

// place gives a scope and its targets the cluster's namespace. With allNamespaces, that is left to search.
func (c *cluster) place(scope store.Scope, allNamespaces bool) (store.Scope, error) {
	if c.config == nil {
		return scope, nil
	}
	namespace := c.config.Namespace
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return scope, usage("%q is not the name of a namespace.\n"+
			"Names have only lower-case letters, digits and hyphens", namespace)
	}
	if !allNamespaces {
		scope.Namespace = namespace
	}
	var placed []model.Ref
	for _, target := range scope.Targets {
		if target.Namespace == "" {
			target.Namespace = scope.Namespace
		} else if c.config.NamespaceGiven && target.Namespace != namespace {
			return scope, usage("the manifest puts %s in namespace %s, but -n says %s.\n"+
				"Leave out -n, or make them agree", target, target.Namespace, namespace)
		}
		placed = append(placed, target)
	}
	return withTargets(scope, placed), nil
}

func lacksNamespace(target model.Ref) bool { return target.Namespace == "" }

// search looks in every namespace for the targets that have none.
func (c *cluster) search(ctx context.Context, scope store.Scope) (store.Scope, error) {
	var placed []model.Ref
	for _, target := range scope.Targets {
		if !lacksNamespace(target) {
			placed = append(placed, target)
			continue
		}
		if err := c.client.Connect(ctx); err != nil {
			return scope, err
		}
		found := c.client.Find(ctx, target)
		if len(found) == 0 {
			return scope, fmt.Errorf("%s was not found in any namespace, or you may not list them all.\n"+
				"Name its namespace with -n, or see what there is with %s -A", target, c.global.program)
		}
		placed = append(placed, found...)
	}
	return withTargets(scope, placed), nil
}

func withTargets(scope store.Scope, targets []model.Ref) store.Scope {
	slices.SortFunc(targets, model.Ref.Compare)
	scope.Targets = slices.Compact(targets)
	return scope
}
