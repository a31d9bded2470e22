package kube

import (
	"context"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store"
)

const (
	// smallPage spares a server that reads from etcd, and holds a whole reply in memory.
	smallPage = 1000
	// largePage is for one that streams from its cache, where only the pages after the first may have to go to etcd.
	largePage = 20_000
)

var streamsListsSince = utilversion.MajorMinor(1, 33)

func (c *Client) pageSize(kind model.Kind) int64 {
	if server := c.serverVersion.Load(); server != nil && server.AtLeast(streamsListsSince) && kind != model.EventKind { // events are not cached
		return largePage
	}
	return smallPage
}

// list reads the present state, never a cache that may be behind, and returns the version to watch from.
// The next page is asked for while this one is being read.
func (c *Client) list(ctx context.Context, query model.Query, each func(model.Object)) (version string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for next := c.askForPage(ctx, query, ""); next != nil; {
		reply := <-next
		if next = nil; reply.err != nil {
			return "", reply.err
		}
		err := readPage(reply.body, query.Kind, func(position metav1.ListMeta) {
			if version = position.ResourceVersion; position.Continue != "" {
				next = c.askForPage(ctx, query, position.Continue)
			}
		}, func(object model.Object) {
			store.Trim(object)
			each(object)
		})
		if reply.body.Close(); err != nil {
			return "", fmt.Errorf("reading the list of %s: %w", kinds.Of(query.Kind).Resource, err)
		}
	}
	return version, nil
}

type pageReply struct {
	body io.ReadCloser
	err  error
}

// askForPage sends the request at once. A reply that nobody takes is let go when ctx ends.
func (c *Client) askForPage(ctx context.Context, query model.Query, token string) <-chan pageReply {
	reply := make(chan pageReply, 1)
	go func() {
		body, err := c.collection(query, metav1.ListOptions{Limit: c.pageSize(query.Kind), Continue: token}).Stream(ctx)
		reply <- pageReply{body, err}
	}()
	return reply
}

// Find returns the workloads in any namespace that a target could mean, as far as the user may list them.
func (c *Client) Find(ctx context.Context, target model.Ref) (found []model.Ref) {
	for _, kind := range kinds.Matching(target.Kind) {
		_, _ = c.list(ctx, model.Query{Ref: model.Ref{Kind: kind, Name: target.Name}}, func(object model.Object) { // finding none is reported
			found = append(found, model.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()})
		})
	}
	return found
}

// Names lists the objects of a kind, as far as the user may.
func (c *Client) Names(ctx context.Context, kind model.Kind, namespace string) (names []string) {
	_, _ = c.list(ctx, model.Query{Ref: model.Ref{Kind: kind, Namespace: namespace}}, func(object model.Object) { // names are only suggestions
		names = append(names, object.GetName())
	})
	return names
}
