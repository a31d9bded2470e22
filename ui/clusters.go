package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/store"
)

// A cluster is one context that is being watched.
type cluster struct {
	Options
	snapshot *store.Snapshot
	focus    store.Focus
	// hasPeers says that other clusters are watched too, so that this one has to be named.
	hasPeers bool
}

// An arrivalMsg brings a cluster's newest snapshot to the root.
type arrivalMsg struct {
	cluster  *cluster
	snapshot *store.Snapshot
}

// watch takes some clusters in the place of any others.
func (m *Model) watch(clusters []Options) {
	m.clusters, m.watching = nil, make(chan struct{})
	for _, options := range clusters {
		m.clusters = append(m.clusters, &cluster{Options: options, snapshot: options.Initial, hasPeers: len(clusters) > 1})
	}
	m.cluster = m.clusters[0]
}

func (m *Model) awaitAll() tea.Cmd {
	var commands []tea.Cmd
	for _, c := range m.clusters {
		commands = append(commands, m.await(c))
	}
	return tea.Batch(commands...)
}

// await is a command for each cluster, so that none waits for another.
func (m *Model) await(c *cluster) tea.Cmd {
	watching := m.watching
	return func() tea.Msg {
		select {
		case snapshot := <-c.Feed.Snapshots():
			return arrivalMsg{c, snapshot}
		case <-watching:
		case <-m.ctx.Done():
		}
		return nil
	}
}

// aboutOneCluster is true once a rollout, a release or a dialog is open.
func (s stack) aboutOneCluster() bool {
	return slices.ContainsFunc(s, func(each screen) bool {
		its := each.Role()
		return its.verdict != nil || its.release != nil || its.place == keymap.Dialog
	})
}

// in returns the frame of another cluster. With nil, it is the frame's own.
func (f frame) in(c *cluster) frame {
	if c == nil {
		return f
	}
	f.cluster, f.options, f.Snapshot, f.now = c, &c.Options, c.snapshot, c.snapshot.AsOf().In(c.Zone)
	return f
}

// shownClusters are all of them, unless one's rollout or release is open.
func (f frame) shownClusters() []*cluster {
	if f.verdict != nil || f.release != nil {
		return []*cluster{f.cluster}
	}
	return f.clusters
}

// everyCluster returns a frame for each.
func (f frame) everyCluster() (frames []frame) {
	for _, c := range f.clusters {
		frames = append(frames, f.in(c))
	}
	return frames
}
