// Package ui is the terminal interface. The root model routes messages; each screen and pane draws itself.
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

// A Cluster is a feed that can watch something else.
type Cluster interface{ SetScope(store.Scope) }

// A Recording is a feed whose clock the user controls.
type Recording interface {
	TogglePause()
	Faster()
	Slower()
	NextTransition()
	PreviousTransition()
}

// Options set up the interface.
type Options struct {
	Feed  Feed
	Keys  keymap.Map
	Theme themes.Choice
	// Initial is shown until the feed has something. Zone is the one in which times are given.
	Initial *store.Snapshot
	Zone    *time.Location
	// ReadOnly hides the keys that act. Protected asks for the workload's name before any action.
	ReadOnly, Protected, Bell bool
	// Recording says that what is seen goes to a file.
	Recording bool
	// Missing explains a first listing in which nothing matched. An error ends the program.
	Missing func(*store.Snapshot) error
	// Save writes a report and returns its path.
	Save func(name, report string) (string, error)
}

// A Model is the whole interface.
type Model struct {
	Options
	ctx           context.Context
	theme         *themes.Theme
	width, height int
	snapshot      *store.Snapshot
	focus         store.Focus
	// arrived says that the first complete listing has been seen.
	arrived bool
	// echoes says that the terminal answers questions, which lets a dialog know when it is really on screen.
	echoes bool
	notice notice
	err    error

	// From the bottom up; each but the list is nil unless it is open.
	list    *list
	rollout *rolloutScreen
	pane    *pane
	picker  *picker
	dialog  *dialog
	// deferred is a key that waits for the rollout's whole verdict.
	deferred keymap.Name
}

// New returns the interface. ctx ends whatever it has started.
func New(ctx context.Context, options Options) *Model {
	return &Model{Options: options, ctx: ctx, theme: options.Theme.Theme(true), snapshot: options.Initial, list: newList()}
}

// Err is why the interface gave up, if it did.
func (m *Model) Err() error { return m.err }

type (
	snapshotMsg *store.Snapshot
	fatalMsg    struct{ err error }
)

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	commands := []tea.Cmd{m.awaitSnapshot, tea.RequestCursorPosition}
	if m.Theme.Adapts() {
		commands = append(commands, tea.RequestBackgroundColor)
	}
	return tea.Batch(commands...)
}

func (m *Model) awaitSnapshot() tea.Msg {
	select {
	case snapshot := <-m.Feed.Snapshots():
		return snapshotMsg(snapshot)
	case <-m.ctx.Done():
		return nil
	}
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	command := m.route(msg)
	if m.pane != nil {
		m.pane.refresh(m.frame())
	}
	m.refocus()
	return m, command
}

func (m *Model) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case snapshotMsg:
		return tea.Batch(m.receive(msg), m.awaitSnapshot)
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		m.paste(msg)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = m.Theme.Theme(msg.IsDark())
	case tea.CursorPositionMsg:
		m.echoes = true
		if m.dialog != nil {
			return m.dialog.guard.shown()
		}
	case dialogMsg:
		return m.continueDialog(msg)
	case appliedMsg:
		return m.applied(msg)
	case notice:
		m.notice = msg
	case Lend:
		return tea.Exec(msg, nil)
	case fatalMsg:
		m.err = msg.err
		return tea.Quit
	}
	return nil
}

func (m *Model) receive(snapshot *store.Snapshot) tea.Cmd {
	before := m.snapshot
	m.snapshot = snapshot
	m.list.follow(snapshot)
	var commands []tea.Cmd
	if !m.arrived {
		commands = append(commands, m.arrive())
	}
	if m.rollout != nil {
		m.rollout.follow(snapshot)
		if m.deferred != "" {
			commands = append(commands, m.onRollout(m.deferred))
		}
	}
	if m.dialog != nil && m.dialog.outdated {
		commands = append(commands, m.replan())
	}
	if m.Bell && m.settledSince(before) {
		commands = append(commands, tea.Raw("\a"))
	}
	return tea.Batch(commands...)
}

// arrive opens the rollout that was asked for, or gives up with the reason why there is nothing to show.
func (m *Model) arrive() tea.Cmd {
	s := m.snapshot
	if s.Link.State == store.Stale && s.Link.Since.IsZero() && !s.Link.Passing && s.Playback == nil {
		return func() tea.Msg { return fatalMsg{errors.New(s.Link.Problem)} }
	}
	if m.arrived = s.Listed; !m.arrived {
		return nil
	}
	if len(s.Scope.Targets) > 0 && len(s.Verdicts) == 1 {
		m.rollout = newRolloutScreen(s.Verdicts[0])
	}
	if len(s.Verdicts) > 0 || m.Missing == nil {
		return nil
	}
	return func() tea.Msg {
		if err := m.Missing(s); err != nil {
			return fatalMsg{err}
		}
		return nil
	}
}

// settledSince reports whether a watched rollout has just finished or got stuck.
func (m *Model) settledSince(before *store.Snapshot) bool {
	return slices.ContainsFunc(before.Verdicts, func(was *model.Verdict) bool {
		if was.State == model.Complete || was.Visibility.Reading() || m.rollout != nil && !was.Is(m.rollout.verdict.Ref) {
			return false
		}
		is := m.snapshot.Find(was.Ref)
		return is != nil && (is.State == model.Complete || is.State.Failing() && !was.State.Failing() && !was.Provisional)
	})
}

// refocus tells the feed what is on screen, so that only that is read.
func (m *Model) refocus() {
	var focus store.Focus
	if targets := m.snapshot.Scope.Targets; !m.arrived && len(targets) == 1 {
		focus.Rollout = targets[0]
	}
	if m.rollout != nil {
		focus = store.Focus{Rollout: m.rollout.verdict.Ref, Needs: m.rollout.needs()}
	}
	if m.pane != nil {
		focus.Needs = append(focus.Needs, m.pane.source.needs(m.frame())...)
	}
	if m.picker != nil {
		focus.Needs = append(focus.Needs, namespaces)
	}
	if focus.Rollout != m.focus.Rollout || !slices.Equal(focus.Needs, m.focus.Needs) {
		m.focus = focus
		m.Feed.Focus(focus)
	}
}
