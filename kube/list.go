package kube

import (
	"context"
	"errors"
	"fmt"
	"io"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/trim"
)

const (
	// smallPage spares a server that reads from etcd, and holds a whole reply in memory.
	smallPage = 1000
	// largePage is for one that streams from its cache, where only the later pages may have to go to etcd.
	largePage = 20_000
	// smallObjectPage has about as many bytes of events or Services as a small page has of pods. Events are always
	// read from etcd, and Services are asked for before the server has told its version.
	smallObjectPage = 10_000
	// smallestPage is as small as pages get on a link that cuts long replies off.
	smallestPage = 50
)

var (
	streamsListsSince = utilversion.MajorMinor(1, 33)
	errCutOff         = errors.New("the reply was cut off")
)

// PageSize is how many objects to ask for at once.
func (c *Client) PageSize(kind model.Kind) int64 {
	server := c.serverVersion.Load()
	switch {
	case kind == model.EventKind || kind == model.ServiceKind:
		return smallObjectPage
	case server != nil && server.AtLeast(streamsListsSince):
		return largePage
	}
	return smallPage
}

// SmallerPage returns a size that should get through, if a list failed by taking too long for the server or for a
// proxy on the way. arrived is how many objects had come by then.
func SmallerPage(err error, limit int64, arrived int) (size int64, mayHelp bool) {
	cutOff := errors.Is(err, errCutOff) || apierrors.IsTimeout(err) || utilnet.IsProbableEOF(err)
	switch {
	case !cutOff || limit <= smallestPage:
		return 0, false
	case arrived == 0:
		return max(limit/8, smallestPage), true
	}
	return max(min(limit, int64(arrived))/2, smallestPage), true
}

// List reads the present state, never a cache that may be behind, and returns the version to watch from.
func (c *Client) List(ctx context.Context, query model.Query, each func(model.Object)) (version string, err error) {
	return c.ListInPages(ctx, query, c.PageSize(query.Kind), each)
}

// ListInPages is List with a given page size. It asks for the next page while this one is being read.
func (c *Client) ListInPages(
	ctx context.Context, query model.Query, limit int64, each func(model.Object),
) (version string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	next := c.askForPage(ctx, query, metav1.ListOptions{Limit: limit})
	notePosition := func(position metav1.ListMeta) {
		version = position.ResourceVersion
		if position.Continue != "" {
			next = c.askForPage(ctx, query, metav1.ListOptions{Limit: limit, Continue: position.Continue})
		}
	}
	var before model.Object
	for next != nil {
		reply := <-next
		next = nil
		if reply.err != nil {
			return "", reply.err
		}
		err := readPage(reply.body, query.Kind, notePosition, func(object model.Object) {
			object = Trimmed(query.Kind, object)
			trim.Share(object, before)
			each(object)
			before = object
		})
		reply.body.Close()
		if err != nil && !errors.Is(err, errNotAList) {
			err = fmt.Errorf("%w: %w", errCutOff, err)
		}
		if err != nil {
			return "", fmt.Errorf("reading the list of %s: %w", kinds.Of(query.Kind).Resource, err)
		}
	}
	return version, nil
}

// Trimmed trims an object that has been received, in place. One of which only the metadata came gets the
// type of its kind.
func Trimmed(kind model.Kind, object model.Object) model.Object {
	if partial, ok := object.(*metav1.PartialObjectMetadata); ok {
		object, _ = kinds.NewObject(kind) // it is the kind that was asked for
		partial.ObjectMeta.DeepCopyInto(object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta))
	}
	trim.Object(object)
	return object
}

type pageReply struct {
	body io.ReadCloser
	err  error
}

// askForPage sends the request at once. A reply that nobody takes is let go when ctx ends.
func (c *Client) askForPage(ctx context.Context, query model.Query, options metav1.ListOptions) <-chan pageReply {
	reply := make(chan pageReply, 1)
	go store.CatchPanic(func(err error) { reply <- pageReply{err: err} }, func() {
		body, err := c.Collection(query, options).Stream(ctx)
		reply <- pageReply{body, err}
	})
	return reply
}
