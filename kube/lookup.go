package kube

import (
	"context"
	"maps"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/release"
)

// Find returns the workloads in any namespace that a target could mean, as far as the user may list them.
func (c *Client) Find(ctx context.Context, target model.Ref) (found []model.Ref) {
	for _, kind := range kinds.Matching(target.Kind) {
		query := model.Query{Ref: model.Ref{Kind: kind, Name: target.Name}}
		_, _ = c.List(ctx, query, func(object model.Object) { // finding none is reported
			found = append(found, model.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()})
		})
	}
	return found
}

// Names lists the objects of a kind, as far as the user may.
func (c *Client) Names(ctx context.Context, kind model.Kind, namespace string) (names []string) {
	query := model.Query{Ref: model.Ref{Kind: kind, Namespace: namespace}}
	_, _ = c.List(ctx, query, func(object model.Object) { // names are only suggestions
		names = append(names, object.GetName())
	})
	return names
}

// Releases finds the releases that have workloads in a namespace, or in any, as far as the user may see them.
func (c *Client) Releases(ctx context.Context, namespace string) (namespacesOf map[string][]string) {
	namespacesOf = map[string][]string{}
	for _, kind := range kinds.Workloads() {
		query := model.Query{Ref: model.Ref{Kind: kind, Namespace: namespace}}
		_, _ = c.List(ctx, query, func(object model.Object) { // names are only suggestions
			if name := release.NameOf(kind, object); name != "" && !slices.Contains(namespacesOf[name], object.GetNamespace()) {
				namespacesOf[name] = append(namespacesOf[name], object.GetNamespace())
			}
		})
	}
	return namespacesOf
}

// ReleaseNames has only their names, in order.
func (c *Client) ReleaseNames(ctx context.Context, namespace string) []string {
	return slices.Sorted(maps.Keys(c.Releases(ctx, namespace)))
}
