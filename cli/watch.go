package cli

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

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
	if err := a.openLog(); err != nil { // once, for every context that is switched to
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
	options.Protected, options.Notice = w.settings.guard.Protected, w.settings.guard.Reason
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
		ReadOnly: c.readOnly, Protected: w.settings.GuardFor(c.contextName(), nil).Protected,
	}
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
