// Package ui is the terminal interface. The root model routes messages to a stack of screens, which draw themselves.
package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A Feed supplies snapshots and carries out plans. Only Apply and the inquiries may wait for I/O.
type Feed interface {
	Snapshots() <-chan *store.Snapshot
	Focus(store.Focus)
	// Permits says why a plan cannot be carried out here, if it cannot.
	Permits(*plan.Plan) error
	Checks(*plan.Plan) []plan.Inquiry
	Apply(context.Context, *plan.Plan, []model.Check) model.ActionRecord
}

// A BatchFeed can also act on several workloads at once. Both methods may wait for I/O.
type BatchFeed interface {
	PlanRelease(context.Context, plan.Request, *model.Release) (*plan.Batch, error)
	// ApplyAll takes a list of checks for each plan, and returns a record for each.
	ApplyAll(context.Context, *plan.Batch, [][]model.Check) []model.ActionRecord
}

// A Cluster is a feed that can watch something else.
type Cluster interface{ SetScope(store.Scope) }

// A Player is a feed whose clock the user controls.
type Player interface {
	TogglePause()
	Faster()
	Slower()
	NextTransition()
	PreviousTransition()
}

// Options set up the interface for one cluster. Those that are about the terminal are the same for each.
type Options struct {
	Feed  Feed
	Keys  keymap.Map
	Theme themes.Choice
	// Initial is shown until the feed has something.
	Initial *store.Snapshot
	// Pattern is what chose the clusters, if there are several.
	Pattern string
	// Switcher is nil where there is no other context to go to.
	Switcher Switcher
	// Zone is the one in which times are given.
	Zone *time.Location
	// ReadOnly hides the keys that act.
	ReadOnly bool
	// Protected asks for the workload's name before any action.
	Protected bool
	Bell      bool
	// Notice is shown under the header for as long as rolltop runs.
	Notice string
	// WritesRecording says that what is seen goes to a file.
	WritesRecording bool
	// Missing explains a first listing in which nothing matched. An error ends the program.
	Missing func(*store.Snapshot) error
	// Save writes a report and returns its path.
	Save func(name, report string) (string, error)
	// Suspend asks for the process to be stopped, as ctrl+z does in a shell. It must not wait.
	Suspend func()
}

// A Model is the whole interface.
type Model struct {
	// cluster is the one that the screens above the list are about.
	*cluster
	clusters []*cluster
	// watching is closed when the clusters are left.
	watching      chan struct{}
	ctx           context.Context
	theme         *themes.Theme
	width, height int
	screens       stack
	// listed says that the first complete listing has been seen.
	listed          bool
	terminalAnswers bool
	notice          notice
	err             error
	// writing counts the orders that are being carried out. quitting says that the user wants to leave after them.
	writing  int
	quitting bool
}

// New returns the interface, for one cluster or more. ctx ends whatever it has started.
func New(ctx context.Context, clusters ...Options) *Model {
	m := &Model{ctx: ctx, theme: clusters[0].Theme.Theme(true), screens: stack{newList()}}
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
	if m.Theme.Adapts() {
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
	case switchMsg:
		return m.switchTo(msg.pattern)
	case switchedMsg:
		return m.switched(msg)
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		return m.sendToTop(msg)
	case appliedMsg:
		command := m.applied(msg)
		if m.hasPeers && m.notice.text != "" {
			m.notice.text = msg.context + ": " + m.notice.text
		}
		return command
	case Lend:
		return tea.Batch(m.sendToAll(msg), msg.command())
	case fatalMsg:
		m.err = msg.err
		return tea.Quit
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = m.Theme.Theme(msg.IsDark())
	case tea.CursorPositionMsg:
		m.terminalAnswers = true
	case notice:
		m.notice = msg
	}
	return m.sendToAll(msg)
}

func (m *Model) receive(c *cluster, snapshot *store.Snapshot) tea.Cmd {
	if !slices.Contains(m.clusters, c) {
		return nil // it was on its way as the user switched
	}
	before := c.snapshot
	c.snapshot = snapshot
	commands := []tea.Cmd{m.sendToAll(snapshotMsg(m.snapshot)), m.await(c)}
	if !m.listed {
		commands = append(commands, m.start())
	}
	if m.Bell && m.settledSince(c, before) {
		commands = append(commands, tea.Raw("\a"))
	}
	return tea.Batch(commands...)
}

// start opens the rollout that was asked for, or gives up with the reason why there is nothing to show.
func (m *Model) start() tea.Cmd {
	s := m.snapshot
	neverReached := s.Link.State == store.Stale && s.Link.Since.IsZero()
	if neverReached && !s.Link.Passing && s.Playback == nil {
		return func() tea.Msg { return fatalMsg{errors.New(s.Link.Problem)} }
	}
	m.listed = s.Listed
	switch {
	case !m.listed:
		return nil
	case len(s.Scope.Targets) > 0 && len(s.Verdicts) == 1:
		return m.open(newRolloutScreen(s.Verdicts[0]))
	case len(s.Scope.Releases) == 1 && len(s.Releases) == 1:
		return m.open(newReleaseScreen(report.Entry{Release: s.Releases[0]}, m.cluster))
	case len(s.Verdicts) > 0 || len(s.Releases) > 0 || m.Missing == nil:
		return nil
	}
	missing := m.Missing // the user may switch context meanwhile
	return func() tea.Msg {
		if err := missing(s); err != nil {
			return fatalMsg{err}
		}
		return nil
	}
}

// settledSince reports whether a watched rollout has just finished or got stuck.
func (m *Model) settledSince(c *cluster, before *store.Snapshot) bool {
	open := m.screens.verdict()
	return slices.ContainsFunc(before.Verdicts, func(was *model.Verdict) bool {
		watched := open == nil || c == m.cluster && was.Is(open.Ref)
		if !watched || was.State == model.Complete || was.Visibility.Reading() {
			return false
		}
		is := c.snapshot.Find(was.Ref)
		if is == nil {
			return false
		}
		beganToFail := is.State.Failing() && !was.State.Failing() && !was.Provisional
		return is.State == model.Complete || beganToFail
	})
}

// refocus tells each feed what is on screen, so that only that is read.
func (m *Model) refocus() {
	f := m.frame()
	for _, c := range m.clusters {
		var focus store.Focus
		if c == m.cluster || !m.screens.aboutOneCluster() {
			focus = m.screens.focus(f.in(c))
		}
		m.setFocus(c, focus)
	}
}

func (m *Model) setFocus(c *cluster, focus store.Focus) {
	if targets := c.snapshot.Scope.Targets; !m.listed && len(targets) == 1 {
		focus.Rollout = targets[0]
	}
	sameRollouts := focus.Rollout == c.focus.Rollout && slices.Equal(focus.Several, c.focus.Several)
	if !sameRollouts || !slices.Equal(focus.Needs, c.focus.Needs) {
		c.focus = focus
		c.Feed.Focus(focus)
	}
}
