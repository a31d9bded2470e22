package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

func (w *watcher) whyNoSwitch() error {
	if w.flags.record != "" {
		return errors.New("you cannot switch while recording; to record several clusters, start with --contexts")
	}
	if flag := w.flags.connection.ForOneCluster(); flag != "" {
		return errors.New(flag + " is for this cluster alone, so start again without it for another context")
	}
	return nil
}

// Contexts implements ui.Switcher.
func (w *watcher) Contexts() ([]string, error) {
	if err := w.whyNoSwitch(); err != nil {
		return nil, err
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
	if err := w.whyNoSwitch(); err != nil {
		return nil, err
	}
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
