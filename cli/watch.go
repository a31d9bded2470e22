package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

// searchGap is how often a cluster among several is searched again for a target that -A has not found.
const searchGap = 5 * time.Second

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func canDraw() bool { return isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" }

var _ ui.BatchFeed = (*kube.Session)(nil)

// A watcher keeps the sessions of the full-screen interface.
type watcher struct {
	// flags is the app as the command line made it. It is never connected.
	flags    *app
	scope    store.Scope
	settings *settings
	screen   screen
	ctx      context.Context
	crashed  context.CancelCauseFunc

	mu   sync.Mutex
	runs []*run
	// unlogged are the errors of sessions that were left, which wait until the terminal is free.
	unlogged []error
}

// watch is the full-screen interface on live clusters.
func (a *app) watch(command *cobra.Command, arguments []string) error {
	if !canDraw() {
		return a.status(command, arguments, statusOptions{output: textOutput})
	}
	scope, err := a.selection(arguments)
	if err != nil {
		return err
	}
	w := &watcher{flags: new(*a), scope: scope}
	w.ctx, w.crashed = context.WithCancelCause(command.Context())
	defer w.crashed(nil)
	if !a.several() {
		return w.watchOne(a)
	}
	names, err := a.findContexts(a.contexts)
	switch {
	case err != nil:
		return err
	case len(names) == 1:
		return w.watchOne(a.in(names[0]))
	}
	return w.watchSeveral(a, names)
}

func (w *watcher) watchOne(a *app) (err error) {
	w.settings, err = a.loadPolicy()
	if err != nil {
		return err
	}
	if err := a.connect(w.screen.lend); err != nil {
		return err
	}
	if a.config.MayPrompt() { // logging in is calmer before the screen is taken
		if err := a.client.Connect(w.ctx); err != nil {
			return unknown(err)
		}
	}
	scope, err := a.place(w.ctx, w.scope)
	if err != nil {
		return err
	}
	defer w.close()
	options, err := w.start(a, scope)
	if err != nil {
		return err
	}
	options.Protected, options.Notice = w.settings.policy.protected, w.settings.policy.reason
	options.Missing = func(snapshot *store.Snapshot) error {
		if len(scope.Releases) > 0 {
			return a.missingRelease(w.ctx, snapshot, scope.Releases[0]).Err
		}
		target := model.Ref{Namespace: scope.Namespace, Kind: scope.Kind}
		if len(scope.Targets) > 0 {
			target = scope.Targets[0]
		}
		return a.client.Missing(w.ctx, snapshot, target)
	}
	return w.screen.show(w.ctx, w.settings, options)
}

func (w *watcher) watchSeveral(a *app, names []string) (err error) {
	w.settings, err = a.settings()
	if err != nil {
		return err
	}
	clusters, err := a.connectEach(names, w.guard)
	if err != nil {
		return err
	}
	finishRecording, err := a.recordTogether(clusters)
	if err != nil {
		return err
	}
	defer finishRecording()
	defer w.close()
	options, err := w.startEach(clusters, w.scope, strings.Join(a.contexts, ","))
	if err != nil {
		return err
	}
	return w.screen.show(w.ctx, w.settings, options...)
}

// guard goes by the name alone, since --cluster and --server are refused wherever it is used.
func (w *watcher) guard(c *app) {
	c.readOnly = c.readOnly || w.settings.readOnly.match(c.contextName())
}

// start begins the session of a cluster that is connected.
func (w *watcher) start(c *app, scope store.Scope) (ui.Options, error) {
	r, err := c.start(w.ctx, scope, store.Focus{})
	if err != nil {
		return ui.Options{}, err
	}
	w.runs = append(w.runs, r)
	context.AfterFunc(r.ctx, func() {
		if cause := context.Cause(r.ctx); !errors.Is(cause, context.Canceled) {
			w.crashed(cause)
		}
	})
	return w.options(c, r.Session, &store.Snapshot{Context: c.contextName(), Scope: scope}), nil
}

func (w *watcher) options(c *app, feed ui.Feed, initial *store.Snapshot) ui.Options {
	return ui.Options{
		Feed: feed, Initial: initial, Switcher: w, WritesRecording: c.record != "",
		ReadOnly: c.readOnly, Protected: w.settings.protected.match(c.contextName()),
	}
}

// startEach waits for no cluster.
func (w *watcher) startEach(clusters []*app, scope store.Scope, pattern string) (all []ui.Options, err error) {
	for _, c := range clusters {
		options, err := w.startWithoutWaiting(c, scope)
		if err != nil {
			return nil, err
		}
		options.Pattern = pattern
		all = append(all, options)
	}
	return all, nil
}

func (w *watcher) startWithoutWaiting(c *app, scope store.Scope) (ui.Options, error) {
	if c.unusable != nil {
		return w.options(c, noFeed{}, c.neverOpened(scope, c.unusable)), nil
	}
	if !c.allNamespaces || len(scope.Targets) == 0 {
		placed, err := c.place(w.ctx, scope)
		if err != nil {
			return ui.Options{}, err
		}
		return w.start(c, placed)
	}
	options, err := w.start(c, scope)
	if err != nil {
		return options, err
	}
	options.Feed = c.searchFor(scope, w.runs[len(w.runs)-1])
	return options, nil
}

// A searchingSession waits to learn its targets' namespaces, unless the user has asked for something else by then.
type searchingSession struct {
	*kube.Session
	giveUp context.CancelFunc
}

func (s searchingSession) SetScope(scope store.Scope) {
	s.giveUp()
	s.Session.SetScope(scope)
}

func (a *app) searchFor(scope store.Scope, r *run) searchingSession {
	ctx, giveUp := context.WithCancel(r.ctx)
	session := searchingSession{r.Session, giveUp}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		placed, err := a.place(ctx, scope)
		if err == nil && ctx.Err() == nil {
			session.SetScope(placed)
		}
	}, searchGap)
	return session
}

// A noFeed is that of a context which cannot be used. It has no rollouts, so nothing is ever planned on it.
type noFeed struct{ ui.Feed }

func (noFeed) Snapshots() <-chan *store.Snapshot { return nil }

func (noFeed) Focus(store.Focus) {}

// Contexts implements ui.Switcher.
func (w *watcher) Contexts() ([]string, error) {
	if w.flags.record != "" {
		return nil, errors.New("a recording keeps the contexts that it began with; --contexts records several")
	}
	if flag := w.flags.connection.ForOneCluster(); flag != "" {
		return nil, errors.New(flag + " is for this cluster alone, so start again without it for another context")
	}
	names := w.flags.connection.Contexts()
	if len(names) == 0 {
		return nil, errors.New("the kubeconfig has no contexts")
	}
	if pattern := strings.Join(w.flags.contexts, ","); pattern != "" && !slices.Contains(names, pattern) {
		names = slices.Insert(names, 0, pattern)
	}
	return names, nil
}

// Switch implements ui.Switcher.
func (w *watcher) Switch(pattern string, namespace *string) ([]ui.Options, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	a := *w.flags
	if namespace != nil {
		a.allNamespaces, a.connection = *namespace == "", a.connection.InNamespace(*namespace)
	}
	clusters, err := w.connect(&a, pattern)
	if err != nil {
		return nil, err
	}
	before := len(w.runs)
	options, err := w.startEach(clusters, store.Scope{Selector: w.scope.Selector, Kind: w.scope.Kind}, pattern)
	if err != nil {
		w.leave(before, len(w.runs))
		return nil, err
	}
	w.leave(0, before)
	return w.settings.dress(options), nil
}

func (w *watcher) connect(a *app, pattern string) ([]*app, error) {
	names, err := a.findContexts([]string{pattern})
	switch {
	case err != nil:
		return nil, err
	case len(names) > 1:
		return a.connectEach(names, w.guard)
	}
	only := a.in(names[0])
	w.guard(only)
	return []*app{only}, only.connect(w.screen.lend)
}

// leave ends a range of the runs.
func (w *watcher) leave(from, to int) {
	for _, r := range w.runs[from:to] {
		r.stop(nil)
		if err := r.Finish(); err != nil {
			w.unlogged = append(w.unlogged, err)
		}
	}
	w.runs = slices.Delete(w.runs, from, to)
}

func (w *watcher) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, err := range w.unlogged {
		complain(err)
	}
	for _, r := range w.runs {
		r.close()
	}
}
