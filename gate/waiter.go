package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

const (
	// DeployPatience is how long a wait with no Timeout gives a deploy to arrive. Argo CD looks at Git every 3 minutes.
	DeployPatience = 5 * time.Minute
	// freshFor is how long a cluster that has just been listed need not be listed again before a pass.
	freshFor = 3 * time.Second
)

// A waiter is the one loop that feeds snapshots to the clusters.
type waiter struct {
	ctx      context.Context
	clusters []*watchedCluster
	options  Options
	updates  chan update
	stop     func()
}

// An update is a cluster's next snapshot.
type update struct {
	cluster  *watchedCluster
	snapshot *store.Snapshot
}

func startWaiter(ctx context.Context, clusters []*watchedCluster, options Options) *waiter {
	w := &waiter{ctx: ctx, clusters: clusters, options: options, updates: make(chan update)}
	var readers sync.WaitGroup
	reading, stopReading := context.WithCancel(ctx)
	for _, c := range clusters {
		readers.Go(func() { forward(reading, c, w.updates) })
	}
	w.stop = func() {
		stopReading()
		readers.Wait()
	}
	return w
}

func forward(ctx context.Context, c *watchedCluster, updates chan<- update) {
	snapshots := c.feed.Watch(ctx, c.options.focus())
	for {
		select {
		case s := <-snapshots:
			select {
			case updates <- update{c, s}:
			case <-ctx.Done():
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// until reports whether a condition came to hold before the limit, or an interruption, did.
func (w *waiter) until(holds func() bool, limit <-chan time.Time) bool {
	for !holds() {
		select {
		case u := <-w.updates:
			u.cluster.take(u.snapshot)
		case <-w.ctx.Done():
			return false
		case <-limit:
			return false
		}
	}
	return true
}

// finish waits until all have reached the goal at the same time, one has failed, or time has run out.
func (w *waiter) finish() Result {
	limit := w.options.Timeout
	if limit == 0 {
		limit = DeployPatience
	}
	awaitsDeploy := func(c *watchedCluster) bool { return c.awaitsDeploy() }
	switch {
	case w.until(w.isOver, time.After(limit)) || w.ctx.Err() != nil:
	case w.options.Timeout > 0:
		w.options.tell(Progress{Time: w.latestTime(), Text: "timed out after " + text.Span(limit)})
	case slices.ContainsFunc(w.clusters, awaitsDeploy):
		w.options.tell(Progress{Time: w.latestTime(), Text: "no deploy has come in " + text.Span(limit) + "; --timeout waits longer"})
	default:
		w.until(w.isOver, nil)
	}
	return w.result()
}

func (w *waiter) result() Result {
	if w.ctx.Err() != nil {
		return Result{Err: problem.New("stopped waiting: %w", context.Cause(w.ctx)), code: ExitUnknown}
	}
	return conclude(w.ctx, w.clusters)
}

func all(clusters []*watchedCluster, holds func(*watchedCluster) bool) bool {
	return !slices.ContainsFunc(clusters, func(c *watchedCluster) bool { return !holds(c) })
}

// isOver waits for every cluster's first answer even after a failure, so that the result covers them all. Before a
// pass it has them listed again, since a watch can go silent with no error.
func (w *waiter) isOver() bool {
	whole := settled
	for _, c := range w.clusters {
		if !c.answered {
			return false
		}
		whole = max(whole, c.outcome)
	}
	if whole != settled {
		return whole == failed
	}
	isFresh := true
	for _, c := range w.clusters {
		isFresh = c.refresh() && isFresh
	}
	return isFresh
}

// latestTime goes by the servers' clocks, as the other lines of the log do, unless none has been heard.
func (w *waiter) latestTime() (latest time.Time) {
	for _, c := range w.clusters {
		latest = model.Latest(latest, c.snapshot.Now)
	}
	if latest.IsZero() {
		return time.Now()
	}
	return latest
}
