// Package history is the screen that lists what changed.
package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/ui/dialog"
	"github.com/rolltop/rolltop/ui/panes"
	"github.com/rolltop/rolltop/ui/rollout"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/share"
	"github.com/rolltop/rolltop/ui/widget"
)

// historyWindows are how far back the screen looks, in the order in which a key goes round them. Zero has no limit.
var historyWindows = []time.Duration{history.Recent, 6 * time.Hour, 24 * time.Hour, 0}

// A historyScreen is what changed in the list's rollouts or in one release's, newest first.
type historyScreen struct {
	// window is a place in historyWindows.
	window  int
	filter  screen.Prompt
	memos   map[*screen.Cluster]*history.Memo
	history report.History
	// sources has the cluster of each part of history.
	sources []*screen.Cluster
	rows    []report.HistoryRow
	cursor  widget.Cursor
	// chosen is nil until the user moves. Until then the cursor stays on the newest change.
	chosen *report.HistoryRow
}

// New returns the history of the open release, or else of every rollout that is watched.
func New() screen.Screen {
	return &historyScreen{filter: screen.NewPrompt(), memos: map[*screen.Cluster]*history.Memo{}}
}

// Role has a list's key to open a row, and a pane's to change the subject.
func (s *historyScreen) Role() screen.Role {
	return screen.Role{Place: keymap.List | keymap.Pane, Typing: s.filter.IfActive()}
}

func (s *historyScreen) Needs(f screen.Frame) []model.Need {
	if i := slices.Index(s.sources, f.Cluster); i >= 0 {
		return s.history.Clusters[i].Needs
	}
	return nil
}

func (s *historyScreen) Hints(f screen.Frame) []screen.Hint {
	further := "further back"
	if historyWindows[s.window] == 0 {
		further = "last hour"
	}
	return append(screen.PlaybackHints(f),
		screen.Offer(keymap.Open, "open"),
		screen.Offer(keymap.Switch, further),
		screen.Offer(keymap.Search, "filter"),
		screen.Offer(keymap.Copy, "copy"),
		screen.Offer(keymap.Save, "save"),
		screen.Offer(keymap.Back, "back"),
	)
}

func (s *historyScreen) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	if s.filter.Take(msg) {
		s.follow(f)
		return screen.Reply{}
	}
	switch msg := msg.(type) {
	case screen.KeyMsg:
		return s.press(f, msg)
	case screen.OpenedMsg:
		s.sources = f.Clusters
		if f.Release != nil {
			s.sources = []*screen.Cluster{f.Cluster}
		}
		s.follow(f)
	case screen.SnapshotMsg:
		if f.Verdict == nil { // else a rollout that was opened from here hides it
			s.follow(f)
		}
	case screen.LeftMsg:
		if cluster, ok := f.Options.Feed.(screen.ScopeSetter); ok && msg.ScopeBefore != nil {
			cluster.SetScope(*msg.ScopeBefore)
		}
		s.follow(f)
	}
	return screen.Reply{}
}

func (s *historyScreen) follow(f screen.Frame) {
	s.history.Window, s.history.Zone, s.history.Clusters = historyWindows[s.window], f.Options.Zone, nil
	for _, c := range s.sources {
		if s.memos[c] == nil {
			s.memos[c] = new(history.Memo)
		}
		about := screen.ReportOn(c.Snapshot, s.verdicts(f, c)...)
		s.history.Clusters = append(s.history.Clusters, about.History(s.history.Window, s.memos[c]))
	}
	words := strings.Fields(strings.ToLower(s.filter.Value()))
	s.rows = slices.DeleteFunc(s.history.Rows(), func(row report.HistoryRow) bool { return !s.matches(row, words) })
	if s.chosen != nil {
		if i := slices.IndexFunc(s.rows, s.chosen.Is); i >= 0 {
			s.cursor.At = i
		}
	}
	s.cursor.GoTo(s.cursor.At, len(s.rows))
}

func (*historyScreen) verdicts(f screen.Frame, c *screen.Cluster) []*model.Verdict {
	if f.Release != nil {
		return f.Release.Members
	}
	return c.Snapshot.Verdicts
}

func (s *historyScreen) matches(row report.HistoryRow, words []string) bool {
	if len(words) == 0 {
		return true
	}
	about := strings.ToLower(text.Join(" ", s.history.Place(row), row.Target.String(), string(row.Kind),
		wording.Gist(row.Entry), wording.Author(row.Entry), wording.Standing(row.Entry).String()))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}

func (s *historyScreen) press(f screen.Frame, key screen.KeyMsg) screen.Reply {
	height := s.tableHeight(f)
	if by, moves := widget.Step(key.Name, len(s.rows), height); moves && len(s.rows) > 0 {
		s.cursor.Move(by, len(s.rows), height)
		s.chosen = new(s.rows[s.cursor.At])
		return screen.Reply{}
	}
	switch key.Name {
	case keymap.History:
		return screen.Reply{Close: true}
	case keymap.Back:
		if s.filter.Value() == "" {
			return screen.Reply{Close: true}
		}
		s.filter.Clear()
		s.follow(f)
	case keymap.Search:
		s.filter.Active = true
	case keymap.Switch:
		s.window = (s.window + 1) % len(historyWindows)
		s.follow(f)
	case keymap.Copy:
		return share.Copy("the history", s.history.Text())
	case keymap.Save:
		markdown := s.history.Markdown() // not in the command: the next snapshot changes the history
		return screen.Reply{Command: func() tea.Msg { return share.SaveAs(f, "the history", "history", markdown) }}
	case keymap.Help:
		return screen.Reply{Open: panes.New(key.Name, screen.Selection{})}
	case keymap.Context:
		return screen.Reply{Close: true, PassOn: key}
	default:
		return s.open(f, key)
	}
	return screen.Reply{}
}

// open goes to the rollout of the change under the cursor. An action is never passed on: it would be on the workload
// as it is now, and could be mistaken for one on that change.
func (s *historyScreen) open(f screen.Frame, key screen.KeyMsg) screen.Reply {
	if len(s.rows) == 0 {
		return screen.Reply{}
	}
	row := s.rows[s.cursor.At]
	opened := screen.Reply{Open: rollout.New(row.Verdict), In: s.sources[row.Cluster]}
	switch _, acts := dialog.OrderFor(key, row.Verdict); {
	case acts:
		advice := fmt.Sprintf("this is a list of past changes; %s opens %s, to act on it there",
			f.Keys.Key(keymap.Open), row.Verdict.Ref)
		return screen.Reply{Notice: screen.NewNotice(model.Caution, advice)}
	case panes.Has(key.Name):
		opened.PassOn = key
	case key.Name != keymap.Open:
		return screen.Reply{}
	}
	s.chosen = &row
	return opened
}
