package cli

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

// searchGap is how often a cluster among several is searched again for a target that -A has not found.
const searchGap = 5 * time.Second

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
	c.readOnly = c.readOnly || w.settings.GuardFor(c.contextName(), nil).ReadOnly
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
		dead := c.neverOpened(scope, c.unusable)
		return w.options(c, noFeed{}, dead), nil //nolint:nilerr // its banner has the error, and the other clusters go on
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
