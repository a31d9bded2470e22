package live

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
)

// An informer is client-go's reflector writing straight to its handlers. A SharedInformer would keep a second
// copy of every pod, and would hide the failures that tell a stale picture from a live one.
type informer struct {
	client *kube.Client
	query  model.Query
	put    func(model.Object)
	remove func(types.UID)
	// listed gets the objects that exist; any others are gone.
	listed func(present map[types.UID]bool)
	// progress may be nil.
	progress progress

	// pageLimit is zero until a list has been cut off.
	pageLimit  int64
	watchError error
}

// progress is told how an informer is doing while it runs.
type progress interface {
	// heard says that a list is arriving.
	heard()
	// inStep says that a throttled watch has gone on.
	inStep()
	// throttled says that the server is too busy for the watch, which will go on from where it was.
	throttled(error)
}

var errWatchRefused = errors.New("the watch could not be opened")

// run lists, and then watches until it has to list again. watching says that an error came after the list.
func (i *informer) run(ctx context.Context) (watching bool, err error) {
	i.watchError = nil
	err = cache.NewReflector(i, nil, i, 0).ListAndWatchWithContext(ctx)
	if i.watchError != nil {
		return true, i.watchError
	}
	return false, err
}

// IsWatchListSemanticsUnSupported keeps the reflector to lists, which sync in half the time of a stream.
func (*informer) IsWatchListSemanticsUnSupported() bool { return true }

// ListWithContext hands over each page as it comes, and so leaves the reflector only the version to watch from.
func (i *informer) ListWithContext(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	for {
		present := map[types.UID]bool{}
		limit := cmp.Or(i.pageLimit, i.client.PageSize(i.query.Kind))
		version, err := i.client.ListInPages(ctx, i.query, limit, func(object model.Object) {
			if len(present) == 0 && i.progress != nil {
				i.progress.heard()
			}
			present[object.GetUID()] = true
			i.put(object)
		})
		if smaller, mayHelp := kube.SmallerPage(err, limit, len(present)); mayHelp && ctx.Err() == nil {
			i.pageLimit = smaller
			continue
		}
		if err != nil {
			return nil, err
		}
		i.listed(present)
		return &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}, nil
	}
}

// WatchWithContext waits out a 429, since another list is the last thing that an overloaded server needs.
func (i *informer) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	for refusals := 0; ; refusals++ {
		stream, err := i.client.Collection(i.query, options).Watch(ctx)
		if apierrors.IsTooManyRequests(err) && ctx.Err() == nil && i.progress != nil {
			i.progress.throttled(err)
			kube.Sleep(ctx, backOff(refusals+1, err))
			continue
		}
		i.watchError = err
		if err != nil {
			return nil, errWatchRefused // the reflector would retry the real error in silence
		}
		if refusals > 0 {
			i.progress.inStep()
		}
		if limit := options.TimeoutSeconds; limit != nil { // the server's own end of it may never arrive
			return timedWatch{stream, time.AfterFunc(time.Duration(*limit)*time.Second+time.Minute, stream.Stop)}, nil
		}
		return stream, nil
	}
}

// A timedWatch is stopped by a timer at the latest.
type timedWatch struct {
	watch.Interface
	timer *time.Timer
}

// Stop ends the timer too, which would otherwise keep a dead connection's buffers for minutes.
func (w timedWatch) Stop() {
	w.timer.Stop()
	w.Interface.Stop()
}

func (i *informer) List(options metav1.ListOptions) (runtime.Object, error) {
	return i.ListWithContext(context.Background(), options)
}

func (i *informer) Watch(options metav1.ListOptions) (watch.Interface, error) {
	return i.WatchWithContext(context.Background(), options)
}

func (i *informer) Add(item any) error {
	if object, ok := item.(model.Object); ok {
		i.put(kube.Trimmed(i.query.Kind, object))
	}
	return nil
}

func (i *informer) Update(item any) error { return i.Add(item) }

func (i *informer) Delete(item any) error {
	if object, ok := item.(model.Object); ok {
		i.remove(object.GetUID())
	}
	return nil
}

func (*informer) Replace([]any, string) error { return nil }

func (*informer) Resync() error { return nil }
