// Package ui is the root of the terminal interface. It draws the header and the footer, and routes messages to a stack
// of screens, each of which has a package below this one.
package ui

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/dialog"
	"github.com/rolltop/rolltop/ui/list"
	"github.com/rolltop/rolltop/ui/picker"
	"github.com/rolltop/rolltop/ui/rollout"
	"github.com/rolltop/rolltop/ui/screen"
)

// A Model is the whole interface.
type Model struct {
	// current is the cluster that the screens above the list are about.
	current  *screen.Cluster
	clusters []*screen.Cluster
	// watching is closed when the clusters are left.
	watching      chan struct{}
	ctx           context.Context
	theme         *themes.Theme
	width, height int
	screens       stack
	// listed says that the first complete listing has been seen.
	listed          bool
	terminalAnswers bool
	hasColors       bool
	// unwatched says that the terminal has reported that its window lost the focus.
	unwatched bool
	notice    screen.Notice
	err       error
	// writing counts the orders that are being carried out. quitting says that the user wants to leave after them.
	writing  int
	quitting bool
}

// New returns the interface, for one cluster or more. ctx ends whatever it has started.
func New(ctx context.Context, clusters ...screen.Options) *Model {
	m := &Model{ctx: ctx, theme: clusters[0].Theme.Theme(true), screens: stack{list.New(nil)}}
	m.watch(clusters)
	m.listed = len(clusters) > 1 // their list is what was asked for, whatever becomes of any one
	return m
}

// Err is why the interface gave up, if it did.
func (m *Model) Err() error { return m.err }

type fatalMsg struct{ err error }

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	commands := []tea.Cmd{m.awaitAll(), tea.RequestCursorPosition}
	if m.current.Theme.Adapts() {
		commands = append(commands, tea.RequestBackgroundColor)
	}
	return tea.Batch(commands...)
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	command := m.route(msg)
	m.refocus()
	return m, command
}

func (m *Model) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case arrivalMsg:
		return m.receive(msg.cluster, msg.snapshot)
	case picker.SwitchMsg:
		return m.switchTo(msg)
	case switchedMsg:
		return m.switched(msg)
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.MouseWheelMsg:
		return m.scroll(msg)
	case tea.MouseClickMsg:
		return m.click(msg)
	case tea.PasteMsg, picker.SwitchFailedMsg:
		return m.sendToTop(msg)
	case dialog.AppliedMsg:
		return m.applied(msg)
	case screen.Lend:
		return tea.Batch(m.sendToAll(msg), msg.Command())
	case fatalMsg:
		m.err = msg.err
		return tea.Quit
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = m.current.Theme.Theme(msg.IsDark())
	case tea.ColorProfileMsg:
		m.hasColors = msg.Profile >= colorprofile.ANSI && !m.current.Theme.ASCII
	case tea.FocusMsg:
		m.unwatched = false
	case tea.BlurMsg:
		m.unwatched = true
	case tea.CursorPositionMsg:
		m.terminalAnswers = true
	case screen.Notice:
		m.notice = msg
	}
	return m.sendToAll(msg)
}

func (m *Model) applied(msg dialog.AppliedMsg) (command tea.Cmd) {
	m.writing--
	m.quitting = m.quitting && !msg.Failed()
	if m.quitting && m.writing == 0 {
		return tea.Quit
	}
	r := msg.Reply(m.frame(), m.screens.top().Role().Box)
	m.notice = r.Notice
	if r.Open != nil {
		command = m.open(r.Open)
	}
	if m.current.HasPeers && m.notice.Text != "" {
		m.notice.Text = msg.Context + ": " + m.notice.Text
	}
	return command
}

func (m *Model) receive(c *screen.Cluster, snapshot *store.Snapshot) tea.Cmd {
	if !slices.Contains(m.clusters, c) {
		return nil // it was on its way as the user switched
	}
	before := c.Snapshot
	c.Snapshot = snapshot
	commands := []tea.Cmd{m.sendToAll(screen.SnapshotMsg{}), m.await(c)}
	if !m.listed {
		commands = append(commands, m.start())
	}
	if m.current.Bell {
		commands = append(commands, m.ring(m.settledSince(c, before)))
	}
	return tea.Batch(commands...)
}

// ring also sends the terminal's own notification, if nobody is looking. settled may be nil.
func (m *Model) ring(settled *model.Verdict) tea.Cmd {
	switch {
	case settled == nil:
		return nil
	case m.unwatched:
		return tea.Raw("\a" + ansi.Notify(line.Plain("rolltop: %s is %s", settled.Ref, settled.State).String()))
	}
	return tea.Raw("\a")
}

// start opens the rollout that was asked for, or gives up with the reason why there is nothing to show.
func (m *Model) start() tea.Cmd {
	s := m.current.Snapshot
	neverReached := s.Link.State == store.Stale && s.Link.Since.IsZero()
	if neverReached && !s.Link.Passing && s.Playback == nil {
		return func() tea.Msg { return fatalMsg{errors.New(s.Link.Problem)} }
	}
	m.listed = s.Listed
	switch {
	case !m.listed:
		return nil
	case len(s.Scope.Targets) > 0 && len(s.Verdicts) == 1:
		return m.open(rollout.New(s.Verdicts[0]))
	case len(s.Scope.Releases) == 1 && len(s.Releases) == 1:
		return m.open(list.NewRelease(report.Entry{Release: s.Releases[0]}, m.current))
	case len(s.Verdicts) > 0 || len(s.Releases) > 0 || m.current.Missing == nil:
		return nil
	}
	missing := m.current.Missing // the user may switch context meanwhile
	return func() tea.Msg {
		if err := missing(s); err != nil {
			return fatalMsg{err}
		}
		return nil
	}
}

// settledSince returns a watched rollout that has just finished or got stuck, or nil.
func (m *Model) settledSince(c *screen.Cluster, before *store.Snapshot) *model.Verdict {
	open := m.screens.verdict()
	for _, was := range before.Verdicts {
		watched := open == nil || c == m.current && was.Is(open.Ref)
		if !watched || was.State == model.Complete || was.Visibility.Reading() {
			continue
		}
		is := c.Snapshot.Find(was.Ref)
		if is != nil && (is.State == model.Complete || is.State.Failing() && !was.State.Failing() && !was.Provisional) {
			return is
		}
	}
	return nil
}

// refocus tells each feed what is on screen, so that only that is read.
func (m *Model) refocus() {
	f := m.frame()
	for _, c := range m.clusters {
		var focus store.Focus
		if c == m.current || !m.screens.aboutOneCluster() {
			focus = m.screens.focus(f.In(c))
		}
		m.setFocus(c, focus)
	}
}

func (m *Model) setFocus(c *screen.Cluster, focus store.Focus) {
	if targets := c.Snapshot.Scope.Targets; !m.listed && len(targets) == 1 {
		focus.Rollout = targets[0]
	}
	sameRollouts := focus.Rollout == c.Focus.Rollout && slices.Equal(focus.Several, c.Focus.Several)
	if !sameRollouts || !slices.Equal(focus.Needs, c.Focus.Needs) {
		c.Focus = focus
		c.Feed.Focus(focus)
	}
}
