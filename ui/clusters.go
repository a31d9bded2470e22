package ui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/list"
	"github.com/rolltop/rolltop/ui/picker"
	"github.com/rolltop/rolltop/ui/screen"
)

// An arrivalMsg brings a cluster's newest snapshot to the root.
type arrivalMsg struct {
	cluster  *screen.Cluster
	snapshot *store.Snapshot
}

// watch takes some clusters in the place of any others.
func (m *Model) watch(clusters []screen.Options) {
	m.clusters, m.watching = nil, make(chan struct{})
	for _, options := range clusters {
		c := &screen.Cluster{Options: options, Snapshot: options.Initial, HasPeers: len(clusters) > 1}
		m.clusters = append(m.clusters, c)
	}
	m.current = m.clusters[0]
}

func (m *Model) awaitAll() tea.Cmd {
	var commands []tea.Cmd
	for _, c := range m.clusters {
		commands = append(commands, m.await(c))
	}
	return tea.Batch(commands...)
}

// await is a command for each cluster, so that none waits for another.
func (m *Model) await(c *screen.Cluster) tea.Cmd {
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

// A switchedMsg brings the clusters that a switch of context has opened.
type switchedMsg struct {
	clusters  []screen.Options
	namespace *string
}

func (m *Model) switchTo(asked picker.SwitchMsg) tea.Cmd {
	if m.writing > 0 {
		busy := errors.New("a change is still being made here; switch once it is through")
		return m.sendToTop(picker.SwitchFailedMsg{Err: busy})
	}
	switcher := m.current.Switcher
	return func() tea.Msg {
		clusters, err := switcher.Switch(asked.Pattern, asked.Namespace)
		if err != nil {
			return picker.SwitchFailedMsg{Err: err}
		}
		return switchedMsg{clusters, asked.Namespace}
	}
}

func (m *Model) switched(msg switchedMsg) tea.Cmd {
	close(m.watching)
	m.watch(msg.clusters)
	m.screens = stack{list.New(msg.namespace)}
	m.listed = true // a dead cluster is now shown as such, and does not end the program
	return m.awaitAll()
}
