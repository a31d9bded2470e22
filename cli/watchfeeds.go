package cli

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/rolltop/rolltop/kube/live"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

// searchGap is how often a cluster among several is searched again for a target that -A has not found.
const searchGap = 5 * time.Second

// A searchingSession waits to learn its targets' namespaces, unless the user has asked for something else by then.
type searchingSession struct {
	*live.Session
	giveUp context.CancelFunc
}

func (s searchingSession) SetScope(scope store.Scope) {
	s.giveUp()
	s.Session.SetScope(scope)
}

func (c *cluster) keepSearching(scope store.Scope, s *session) searchingSession {
	ctx, giveUp := context.WithCancel(s.ctx)
	searching := searchingSession{s.Session, giveUp}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		placed, err := c.search(ctx, scope)
		if err == nil && ctx.Err() == nil {
			searching.SetScope(placed)
		}
	}, searchGap)
	return searching
}

// A noFeed is that of a context which cannot be used. It has no rollouts, so nothing is ever planned on it.
type noFeed struct{ screen.Feed }

func (noFeed) Snapshots() <-chan *store.Snapshot { return nil }

func (noFeed) Focus(store.Focus) {}
