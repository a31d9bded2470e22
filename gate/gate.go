// Package gate decides when a wait is over, and with which exit code. It serves status, the actions and the recovery
// after an undo, for one cluster or many. It prints nothing.
package gate

import (
	"context"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

// A Feed is one cluster.
type Feed interface {
	// Initial names the cluster and the scope. It stands for the cluster until that has answered.
	Initial() *store.Snapshot
	// Watch sets the focus and returns the snapshots, of which one follows at once and then about one a second. It may
	// block, as for a login, until ctx ends. A cluster that cannot be used gives one snapshot with a stale link.
	Watch(ctx context.Context, focus store.Focus) <-chan *store.Snapshot
	// Focus changes the focus of a feed that is being watched.
	Focus(store.Focus)
	// Relist has everything listed again. A snapshot's ListedAt then shows when that is done.
	Relist()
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
	// FailAfter is how long a failure must last, and Settle how long each new pod must have been ready.
	FailAfter, Settle time.Duration
	// SettleFromNow counts none of the time before the wait saw the rollout finished, and needs its logs to be read.
	SettleFromNow bool
	// Strict fails what is complete, and not verified.
	Strict bool
	// Revision, unless it is zero, is the one that must be rolling out.
	Revision int64
	// Commit, unless it is empty, is the one that Argo CD or Flux must have deployed.
	Commit model.Commit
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
	// followsAction says that the wait is for what rolltop itself has just written.
	followsAction bool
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
		return store.Focus{Everything: true, Waiting: o.Settle > 0 || o.ComparesLogs || o.Strict}
	}
	return store.Focus{Everything: true, OnlyOnce: true, Waiting: o.Strict}
}

// Wait follows clusters until all have reached the goal at the same time, one has failed, or time has run out.
func Wait(ctx context.Context, feeds []Feed, options Options) Result {
	w := startWaiter(ctx, watchEach(feeds, options), options)
	defer w.stop()
	return w.finish()
}

// Resume waits on a cluster that has answered already, as after an action. It goes on from the snapshot seen.
func Resume(ctx context.Context, feed Feed, seen *store.Snapshot, options Options) Result {
	options.followsAction = true
	clusters := watchEach([]Feed{feed}, options)
	clusters[0].follow(seen)
	w := startWaiter(ctx, clusters, options)
	defer w.stop()
	return w.finish()
}
