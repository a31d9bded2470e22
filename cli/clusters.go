package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/rolltop/rolltop/cli/config"
	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/kube/live"
	"github.com/rolltop/rolltop/store"
)

// A cluster is one context of the kubeconfig. Every command works on a list of them, which mostly has one.
type cluster struct {
	global *globalFlags
	// connection is the connection flags as they would be with --context naming this cluster.
	connection *kube.Flags
	// hasPeers says that other clusters are open too, which this one must not hold up by asking for a login.
	hasPeers bool
	// guard is zero until applyGuard has been called.
	guard config.Guard

	// unusable says why config or client is nil. Such a cluster is shown as one that cannot be reached.
	unusable error
	config   *kube.Config
	client   *kube.Client
	// recorder is nil unless there is a recording.
	recorder live.Recorder
}

// clusters returns those that --contexts matches, or else the one of --context or the kubeconfig. It makes no request.
func (g *globalFlags) clusters() ([]*cluster, error) {
	return g.clustersMatching(g.contexts, g.connection)
}

func (g *globalFlags) clustersMatching(patterns []string, connection *kube.Flags) (clusters []*cluster, err error) {
	if err := g.openLog(); err != nil {
		return nil, err
	}
	connections := []*kube.Flags{connection}
	if len(patterns) > 0 {
		names, err := g.findContexts(patterns)
		if err != nil {
			return nil, err
		}
		connections = nil
		for _, name := range names {
			connections = append(connections, connection.In(name))
		}
	}
	for _, each := range connections {
		c := &cluster{global: g, connection: each, hasPeers: len(connections) > 1}
		if loaded, err := each.Load(); err != nil {
			c.unusable = err
		} else {
			c.config = loaded
		}
		clusters = append(clusters, c)
	}
	return clusters, nil
}

// clusterToChange returns the cluster of a command that writes, with the config's guard on it.
func (g *globalFlags) clusterToChange() (*cluster, error) {
	settings, err := g.settings()
	if err != nil {
		return nil, err
	}
	clusters, err := g.clusters()
	if err != nil {
		return nil, err
	}
	c := clusters[0]
	if c.unusable != nil {
		return nil, unknown(c.unusable)
	}
	c.applyGuard(settings)
	return c, nil
}

func (c *cluster) name() string {
	if c.config == nil {
		return c.connection.Context()
	}
	return c.config.Context
}

// applyGuard takes what the config says of the cluster that is really reached. It must come before connect.
func (c *cluster) applyGuard(settings *config.Config) {
	if c.config == nil {
		c.guard = settings.GuardFor(c.name(), nil)
		return
	}
	c.guard = settings.GuardFor(c.name(), c.config.Redirect)
	if c.guard.Reason != "" {
		complain(errors.New(c.guard.Reason))
	}
}

func (c *cluster) isReadOnly() bool { return c.global.readOnly || c.guard.ReadOnly }

// mayScrape asks the config even for a command that needs none. One that cannot be read may have said no.
func (c *cluster) mayScrape() bool {
	settings, err := c.global.settings()
	return err == nil && settings.Scrape && !c.global.noScrape && !settings.GuardFor(c.name(), c.config.Redirect).ReadOnly
}

// connect prepares the client, or else sets unusable. It makes no request.
// lend is nil unless a full-screen interface owns the terminal, or is about to.
func (c *cluster) connect(lend func(run func())) {
	if c.unusable != nil {
		return
	}
	// A credential plugin writes to whatever os.Stderr is while the client is being built.
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	switch {
	case c.hasPeers:
		c.config.KeepOffTerminal()
		os.Stderr = c.global.log
	case lend != nil && c.config.MayPrompt():
		os.Stderr, c.unusable = c.config.ShareTerminal(lend)
	case lend != nil:
		os.Stderr = c.global.log
	}
	if c.unusable == nil {
		c.client, c.unusable = kube.NewClient(c.config, buildVersion(), c.isReadOnly())
	}
}

// A session watches a cluster until it is closed.
type session struct {
	*live.Session
	ctx   context.Context
	stop  context.CancelFunc
	began time.Time
}

// start begins a session. crashed is told if it panics.
func (c *cluster) start(ctx context.Context, scope store.Scope, focus store.Focus, crashed func(error)) *session {
	s := &session{began: time.Now()}
	s.ctx, s.stop = context.WithCancel(ctx)
	s.Session = live.Start(s.ctx, c.client, live.Options{
		Scope: scope, Focus: focus, NoLogs: c.global.noLogs, NoLogText: c.global.noLogText, NoScrape: !c.mayScrape(),
		Journal: c.journal, Recorder: c.recorder, Crashed: crashed,
	})
	return s
}

// close returns an error if an action could not be logged.
func (s *session) close() error {
	s.stop()
	return s.Finish()
}

// neverOpened is the snapshot of a cluster that has no session. It goes in the recording too.
func (c *cluster) neverOpened(scope store.Scope, why error) *store.Snapshot {
	link := store.Link{State: store.Stale, Problem: why.Error()}
	if c.recorder != nil {
		c.recorder.Record(time.Time{}, store.New(c.name()).Apply(store.Change{Link: &link}))
	}
	return &store.Snapshot{Context: c.name(), Scope: scope, Link: link, Now: time.Now()}
}
