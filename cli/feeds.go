package cli

import (
	"context"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

// A feed is a cluster as the gate reads it. Its session begins when it is first watched.
type feed struct {
	cluster *cluster
	scope   store.Scope
	// ctx outlasts any one wait, since an action goes on with the session. crashed ends it.
	ctx     context.Context
	crashed func(error)
	// session stays nil for a cluster that cannot be used.
	session *session
	// view is nil unless a screen shares the session.
	view *deployView
}

// Initial implements gate.Feed.
func (f *feed) Initial() *store.Snapshot {
	return &store.Snapshot{Context: f.cluster.name(), Scope: f.scope}
}

// Watch implements gate.Feed.
func (f *feed) Watch(ctx context.Context, focus store.Focus) <-chan *store.Snapshot {
	if f.session != nil {
		f.Focus(focus)
		return f.session.Snapshots()
	}
	scope, err := f.scope, f.cluster.unusable
	if err == nil {
		scope, err = f.cluster.search(ctx, scope)
	}
	if err != nil {
		only := make(chan *store.Snapshot, 1)
		only <- f.cluster.neverOpened(f.scope, err)
		return only
	}
	f.session = f.cluster.start(f.ctx, scope, focus, f.crashed)
	if f.view != nil {
		f.Focus(focus)
		return f.view.share(ctx, f.session.Snapshots())
	}
	return f.session.Snapshots()
}

// Focus implements gate.Feed.
func (f *feed) Focus(focus store.Focus) {
	if f.view != nil {
		f.view.refocus(&f.view.waitsFocus, focus)
	} else {
		f.session.Focus(focus)
	}
}

// Relist implements gate.Feed.
func (f *feed) Relist() { f.session.Relist() }

// Missing implements gate.Feed.
func (f *feed) Missing(ctx context.Context, s *store.Snapshot, target model.Ref) error {
	return f.cluster.client.Missing(ctx, s, target)
}

// MissingRelease implements gate.Feed.
func (f *feed) MissingRelease(ctx context.Context, s *store.Snapshot, name string) error {
	return f.cluster.missingRelease(ctx, s, name)
}

// hints are for the commands that a report suggests, which must reach the same cluster as the same user.
func (c *cluster) hints() wording.Hints {
	return wording.Hints{Command: c.global.program, Flags: c.connection.Repeat()}
}

// feeds are the clusters of a command that has no full-screen interface.
type feeds struct {
	each []*feed
	// ctx ends when rolltop is interrupted or a session crashes.
	ctx             context.Context
	stop            context.CancelCauseFunc
	finishRecording func()
}

// openFeeds makes no request, so its error is always one of usage. recordTo is empty for no recording.
func openFeeds(
	ctx context.Context, clusters []*cluster, scope store.Scope, allNamespaces bool, recordTo string,
) (_ *feeds, err error) {
	scopes := make([]store.Scope, len(clusters))
	for i, c := range clusters {
		c.connect(nil)
		if scopes[i], err = c.place(scope, allNamespaces); err != nil {
			return nil, err
		}
	}
	all := &feeds{}
	if all.finishRecording, err = record(recordTo, clusters); err != nil {
		return nil, err
	}
	all.ctx, all.stop = context.WithCancelCause(ctx)
	for i, c := range clusters {
		all.each = append(all.each, &feed{cluster: c, scope: scopes[i], ctx: all.ctx, crashed: all.stop})
	}
	return all, nil
}

func (all *feeds) wait(options gate.Options) gate.Result {
	return gate.Wait(all.ctx, all.forGate(), options)
}

func (all *feeds) forGate() (each []gate.Feed) {
	for _, f := range all.each {
		each = append(each, f)
	}
	return each
}

// status is the report on what wait returned.
func (all *feeds) status(result gate.Result) (status report.Status) {
	for i, c := range result.Clusters {
		status.Clusters = append(status.Clusters, report.OnCluster(c, all.each[i].cluster.hints()))
	}
	return status
}

func (all *feeds) close() {
	all.stop(nil)
	for _, f := range all.each {
		if f.session == nil {
			continue
		}
		if err := f.session.close(); err != nil {
			complain(err)
		}
	}
	all.finishRecording()
}
