// Package gate decides when a wait is over, and with which exit code. It serves status, the actions and the recovery
// after an undo, for one cluster or many. It prints nothing.
package gate

import (
	"context"
	"sync"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/problem"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// A Feed is one cluster.
type Feed interface {
	// Initial names the cluster and the scope. It stands for the cluster until that has answered.
	Initial() *store.Snapshot
	// Watch sets the focus and returns the snapshots, of which one follows at once and then about one a second. It may
	// block, as for a login, until ctx ends. A cluster that cannot be used gives one snapshot with a stale link.
	Watch(ctx context.Context, focus store.Focus) <-chan *store.Snapshot
	// Missing says why a snapshot lacks a target. For a target with no name, it may return nil: the namespace is empty.
	Missing(ctx context.Context, s *store.Snapshot, target model.Ref) error
	// MissingRelease says why a snapshot lacks a release.
	MissingRelease(ctx context.Context, s *store.Snapshot, name string) error
}

// A Goal is what a wait lasts until.
type Goal int

const (
	// Seen is the first whole snapshot. It is for a command that has something else to do, such as an action.
	Seen Goal = iota
	// Judged also gives a provisional complete verdict the time to become final. It is a plain status.
	Judged
	// Finished is when every rollout is complete or held, or one has failed.
	Finished
)

// Options say what to wait for.
type Options struct {
	Until Goal
	// Timeout is zero for no limit.
	Timeout time.Duration
	// FailAfter is how long a failure must last, and Settle how long a success must.
	FailAfter, Settle time.Duration
	// Revision, unless it is zero, is the one that must be rolling out.
	Revision int64
	// Manifests are what the clusters should hold. A difference is only noted, unless Match is set.
	Manifests Manifests
	Match     bool
	// Aborted are the rollouts that an action has aborted, which is then how they are meant to end.
	Aborted []model.Ref
	// ComparesLogs samples old pods' and new pods' logs even with no Settle, as an undo after a migration needs.
	ComparesLogs bool
	// WithEvents also waits for the events that no cause rests on, which a report or a recording shows.
	WithEvents bool
	// Progress is told each change while a wait lasts. It may be nil.
	Progress func(Progress)
}

// Progress is a line of a wait's log.
type Progress struct {
	Time time.Time
	// Context is empty for a line about the whole wait.
	Context string
	Text    string
}

func (o Options) tell(p Progress) {
	if o.Progress != nil {
		o.Progress(p)
	}
}

func (o Options) focus() store.Focus {
	if o.Until == Finished {
		return store.Focus{Everything: true, Waiting: o.Settle > 0 || o.ComparesLogs}
	}
	return store.Focus{Everything: true, OneLook: true}
}

// Wait follows clusters until all have reached the goal at the same time, one has failed, or time has run out.
func Wait(ctx context.Context, feeds []Feed, options Options) Result {
	var clusters []*watchedCluster
	for _, feed := range feeds {
		c := newWatchedCluster(feed, options)
		c.hasPeers = len(feeds) > 1
		clusters = append(clusters, c)
	}
	return wait(ctx, clusters, options)
}

// Resume waits on a cluster that has answered already, as after an action. It goes on from the snapshot seen.
func Resume(ctx context.Context, feed Feed, seen *store.Snapshot, options Options) Result {
	c := newWatchedCluster(feed, options)
	c.follow(seen)
	return wait(ctx, []*watchedCluster{c}, options)
}

// An update is a cluster's next snapshot.
type update struct {
	cluster  *watchedCluster
	snapshot *store.Snapshot
}

func wait(ctx context.Context, clusters []*watchedCluster, options Options) Result {
	var readers sync.WaitGroup
	defer readers.Wait()
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	updates := make(chan update)
	for _, c := range clusters {
		readers.Go(func() { forward(reading, c, updates) })
	}
	var timeout <-chan time.Time
	if options.Timeout > 0 {
		timeout = time.After(options.Timeout)
	}
	for !isOver(clusters) {
		select {
		case u := <-updates:
			u.cluster.take(u.snapshot)
		case <-ctx.Done():
			return Result{Err: problem.New("stopped waiting: %w", context.Cause(ctx)), code: ExitUnknown}
		case <-timeout:
			options.tell(Progress{Time: latestTime(clusters), Text: "timed out after " + text.Span(options.Timeout)})
			return conclude(ctx, clusters)
		}
	}
	return conclude(ctx, clusters)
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

// isOver waits for every cluster's first answer even after a failure, so that the result covers them all.
func isOver(clusters []*watchedCluster) bool {
	whole := settled
	for _, c := range clusters {
		if !c.answered {
			return false
		}
		whole = max(whole, c.outcome)
	}
	return whole != unsettled
}

// latestTime goes by the servers' clocks, as the other lines of the log do, unless none has been heard.
func latestTime(clusters []*watchedCluster) (latest time.Time) {
	for _, c := range clusters {
		latest = model.Latest(latest, c.snapshot.Now)
	}
	if latest.IsZero() {
		return time.Now()
	}
	return latest
}
