package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// Missing explains why a listed snapshot lacks a target, or with a target that has no name, why it is empty.
// It returns nil for a namespace that merely has no rollouts.
func (c *Client) Missing(ctx context.Context, snapshot *store.Snapshot, target model.Ref) error {
	const suggestionPatience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, suggestionPatience)
	defer cancel()
	where := "namespace " + target.Namespace
	if target.Namespace == "" {
		where = "all namespaces"
	} else if _, err := c.get(ctx, model.Ref{Kind: model.Namespace, Name: target.Namespace}); apierrors.IsNotFound(err) {
		return fmt.Errorf("there is no namespace %q in context %s.\n%s", target.Namespace, c.config.Context,
			suggest(target.Namespace, c.Names(ctx, model.Namespace, ""), "-n "))
	}
	if err := c.unavailableKind(snapshot, target.Kind); err != nil {
		return err
	}
	possible := slices.DeleteFunc(kinds.Matching(target.Kind), func(kind model.Kind) bool {
		return kinds.Of(kind).Optional && kind != target.Kind
	})
	var unseen []string
	for _, kind := range possible {
		if slices.Contains(snapshot.Unseen, kind) {
			unseen = append(unseen, kinds.Of(kind).Resource)
		}
	}
	switch {
	case len(unseen) == len(possible):
		return fmt.Errorf("forbidden: you may not list %s in %s.\nName a namespace that you have rights in with -n, or ask for the view role there", strings.Join(unseen, ", "), where)
	case target.Name == "":
		return nil
	case len(unseen) > 0:
		where += " (you may not list " + strings.Join(unseen, ", ") + ")"
	}
	return fmt.Errorf("%s was not found in %s.\n%s", target, where, c.alternatives(ctx, target))
}

// unavailableKind explains a custom kind that the cluster lacks or fails to list. It returns nil for any other.
func (c *Client) unavailableKind(snapshot *store.Snapshot, kind model.Kind) error {
	definition := kinds.Of(kind)
	resource := definition.Resource + "." + definition.Version.Group
	for query, answer := range snapshot.Answers {
		switch {
		case !definition.Optional || query.Source != model.IndexWatch || query.Kind != kind:
		case answer.Status == model.Absent:
			return fmt.Errorf("context %s has no %s: its controller is not installed there.\n"+
				"Check the context, or name a workload of another kind, as in deploy/web", c.config.Context, resource)
		case answer.Status == model.Failed:
			return fmt.Errorf("%s could not be listed: %s.\nTry again", resource, answer.Error)
		}
	}
	return nil
}

func (c *Client) alternatives(ctx context.Context, target model.Ref) string {
	var here, near, elsewhere []string
	for _, kind := range kinds.Workloads() {
		names := c.Names(ctx, kind, target.Namespace)
		for _, name := range text.Nearest(target.Name, names) {
			near = append(near, model.Ref{Kind: kind, Name: name}.String())
		}
		for _, name := range names {
			here = append(here, model.Ref{Kind: kind, Name: name}.String())
		}
	}
	for _, ref := range c.Find(ctx, model.Ref{Name: target.Name}) {
		if ref.Namespace != target.Namespace {
			elsewhere = append(elsewhere, fmt.Sprintf("%s -n %s", ref, ref.Namespace))
		}
	}
	switch guesses := slices.Concat(near, elsewhere); {
	case len(guesses) > 0:
		return "Did you mean " + strings.Join(guesses[:min(4, len(guesses))], " or ") + "?"
	case len(here) > 0:
		return "There is " + text.List(here, 8) + "."
	}
	return "That namespace has no rollouts: choose another with -n, or list all with -A."
}
