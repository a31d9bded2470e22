package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/rolltop/rolltop/cli/config"
	"github.com/rolltop/rolltop/kube/live"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func canDraw() bool { return isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" }

var _ screen.BatchFeed = (*live.Session)(nil)

// watchOptions are those of the full-screen interface on live clusters.
type watchOptions struct {
	global    *globalFlags
	selection selection
	record    string
	bell      bool
}

func (o *watchOptions) bind(flags *pflag.FlagSet) {
	o.selection.bind(flags)
	bindRecord(flags, &o.record)
	flags.BoolVar(&o.bell, "bell", false, "Ring the bell when a watched rollout finishes or gets stuck")
}

func (o *watchOptions) run(command *cobra.Command, arguments []string) error {
	if !canDraw() {
		status := statusOptions{global: o.global, selection: o.selection, record: o.record, output: textOutput}
		return status.run(command, arguments)
	}
	scope, err := o.selection.scope(arguments)
	if err != nil {
		return err
	}
	settings, err := o.global.settings()
	if err != nil {
		return err
	}
	settings.Bell = settings.Bell || o.bell
	clusters, err := o.global.clusters()
	if err != nil {
		return err
	}
	w := &watcher{options: o, scope: scope, settings: settings}
	w.ctx, w.crashed = context.WithCancelCause(command.Context())
	defer w.crashed(nil)
	return w.watch(clusters)
}

// A watcher keeps the sessions of the full-screen interface.
type watcher struct {
	options  *watchOptions
	scope    store.Scope
	settings *config.Config
	screen   fullScreen
	ctx      context.Context
	crashed  context.CancelCauseFunc

	mu       sync.Mutex
	sessions []*session
	// unlogged are the errors of sessions that were left, which wait until the terminal is free.
	unlogged []error
}

func (w *watcher) watch(clusters []*cluster) error {
	if err := w.connect(clusters); err != nil {
		return unknown(err)
	}
	if first := clusters[0]; !first.hasPeers && first.config.MayPrompt() {
		if err := first.client.Connect(w.ctx); err != nil { // logging in is calmer before the screen is taken
			return unknown(err)
		}
	}
	finishRecording, err := record(w.options.record, clusters)
	if err != nil {
		return err
	}
	defer finishRecording()
	defer w.close()
	pattern := strings.Join(w.options.global.contexts, ",")
	shown, err := w.startEach(clusters, w.scope, w.options.selection.allNamespaces, pattern)
	if err != nil {
		return err
	}
	return w.screen.show(w.ctx, w.settings, shown...)
}

// connect fails only if there would be nothing to show. Beside others, a cluster that cannot be used gets a banner.
func (w *watcher) connect(clusters []*cluster) error {
	for _, c := range clusters {
		c.applyGuard(w.settings)
		if c.connect(w.screen.lend); c.unusable != nil && !c.hasPeers {
			return c.unusable
		}
	}
	return nil
}

func (w *watcher) startEach(
	clusters []*cluster, scope store.Scope, allNamespaces bool, pattern string,
) (all []screen.Options, err error) {
	for _, c := range clusters {
		placed, err := c.place(scope, allNamespaces)
		if err != nil {
			return nil, err
		}
		if !c.hasPeers { // among several, the search goes on behind the screen
			if placed, err = c.search(w.ctx, placed); err != nil {
				return nil, unknown(err)
			}
		}
		feed, initial := w.start(c, placed)
		all = append(all, screen.Options{
			Feed: feed, Initial: initial, Pattern: pattern, Switcher: w, WritesRecording: c.recorder != nil,
			ReadOnly: c.isReadOnly(), Protected: c.guard.Protected, Notice: c.guard.Reason,
			Missing: func(s *store.Snapshot) error { return c.whyEmpty(w.ctx, s) },
		})
	}
	return all, nil
}

func (w *watcher) start(c *cluster, scope store.Scope) (feed screen.Feed, initial *store.Snapshot) {
	if c.unusable != nil {
		return noFeed{}, c.neverOpened(scope, c.unusable)
	}
	s := c.start(w.ctx, scope, store.Focus{}, w.crashed)
	w.sessions = append(w.sessions, s)
	initial = &store.Snapshot{Context: c.name(), Scope: scope}
	if slices.ContainsFunc(scope.Targets, lacksNamespace) {
		return c.keepSearching(scope, s), initial
	}
	return s.Session, initial
}

// whyEmpty explains a first listing in which nothing matched. It returns nil for a namespace with no rollouts.
func (c *cluster) whyEmpty(ctx context.Context, s *store.Snapshot) error {
	switch scope := s.Scope; {
	case len(scope.Releases) > 0:
		return c.missingRelease(ctx, s, scope.Releases[0])
	case len(scope.Targets) > 0:
		return c.client.Missing(ctx, s, scope.Targets[0])
	default:
		return c.client.Missing(ctx, s, model.Ref{Namespace: scope.Namespace, Kind: scope.Kind})
	}
}

// leave ends a range of the sessions.
func (w *watcher) leave(from, to int) {
	for _, s := range w.sessions[from:to] {
		if err := s.close(); err != nil {
			w.unlogged = append(w.unlogged, err)
		}
	}
	w.sessions = slices.Delete(w.sessions, from, to)
}

func (w *watcher) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leave(0, len(w.sessions))
	for _, err := range w.unlogged {
		complain(err)
	}
}
