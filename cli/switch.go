package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

func (w *watcher) whyNoSwitch() error {
	if w.options.record != "" {
		return errors.New("you cannot switch while recording; to record several clusters, start with --contexts")
	}
	if flag := w.options.global.connection.ForOneCluster(); flag != "" {
		return errors.New(flag + " is for this cluster alone, so start again without it for another context")
	}
	return nil
}

// Contexts implements screen.Switcher.
func (w *watcher) Contexts() ([]string, error) {
	if err := w.whyNoSwitch(); err != nil {
		return nil, err
	}
	names := w.options.global.connection.Contexts()
	if len(names) == 0 {
		return nil, errors.New("the kubeconfig has no contexts")
	}
	if pattern := strings.Join(w.options.global.contexts, ","); pattern != "" && !slices.Contains(names, pattern) {
		names = slices.Insert(names, 0, pattern)
	}
	return names, nil
}

// Switch implements screen.Switcher.
func (w *watcher) Switch(pattern string, namespace *string) ([]screen.Options, error) {
	if err := w.whyNoSwitch(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	connection, allNamespaces := w.options.global.connection, w.options.selection.allNamespaces
	if namespace != nil {
		connection, allNamespaces = connection.InNamespace(*namespace), *namespace == ""
	}
	clusters, err := w.options.global.clustersMatching([]string{pattern}, connection)
	if err != nil {
		return nil, err
	}
	if err := w.connect(clusters); err != nil {
		return nil, err
	}
	before := len(w.sessions)
	scope := store.Scope{Selector: w.scope.Selector, Kind: w.scope.Kind}
	shown, err := w.startEach(clusters, scope, allNamespaces, pattern)
	if err != nil {
		w.leave(before, len(w.sessions))
		return nil, err
	}
	w.leave(0, before)
	return withSettings(w.settings, shown), nil
}
