package ui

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
)

// historyWindows are how far back the screen looks, in the order in which a key goes round them. Zero has no limit.
var historyWindows = []time.Duration{history.Recent, 6 * time.Hour, 24 * time.Hour, 0}

// A historyScreen is what changed in the list's rollouts or in one release's, newest first.
type historyScreen struct {
	// window is a place in historyWindows.
	window  int
	filter  prompt
	memos   map[*cluster]*history.Memo
	history report.History
	// sources has the cluster of each part of history.
	sources []*cluster
	rows    []report.HistoryRow
	cursor  cursor
	// chosen is nil until the user moves. Until then the cursor stays on the newest change.
	chosen *report.HistoryRow
}

func newHistoryScreen() *historyScreen {
	return &historyScreen{filter: newPrompt(), memos: map[*cluster]*history.Memo{}}
}

// Role has a list's key to open a row, and a pane's to change the subject.
func (s *historyScreen) Role() role {
	return role{place: keymap.List | keymap.Pane, typing: s.filter.ifActive()}
}

func (s *historyScreen) Needs(f frame) []model.Need {
	if i := slices.Index(s.sources, f.cluster); i >= 0 {
		return s.history.Clusters[i].Needs
	}
	return nil
}

func (s *historyScreen) Hints(f frame) []hint {
	further := "further back"
	if historyWindows[s.window] == 0 {
		further = "last hour"
	}
	return append(playbackHints(f), hint{keymap.Open, "open"}, hint{keymap.Switch, further},
		hint{keymap.Search, "filter"}, hint{keymap.Copy, "copy"}, hint{keymap.Save, "save"}, hint{keymap.Back, "back"})
}

func (s *historyScreen) Update(f frame, msg tea.Msg) reply {
	if s.filter.take(msg) {
		s.follow(f)
		return reply{}
	}
	switch msg := msg.(type) {
	case keyMsg:
		return s.press(f, msg)
	case openedMsg:
		s.sources = f.clusters
		if f.release != nil {
			s.sources = []*cluster{f.cluster}
		}
		s.follow(f)
	case snapshotMsg:
		if f.verdict == nil { // else a rollout that was opened from here hides it
			s.follow(f)
		}
	case leftMsg:
		if cluster, ok := f.options.Feed.(Cluster); ok && msg.scopeBefore != nil {
			cluster.SetScope(*msg.scopeBefore)
		}
		s.follow(f)
	}
	return reply{}
}

func (s *historyScreen) follow(f frame) {
	s.history.Window, s.history.Zone, s.history.Clusters = historyWindows[s.window], f.options.Zone, nil
	for _, c := range s.sources {
		if s.memos[c] == nil {
			s.memos[c] = new(history.Memo)
		}
		about := reportOn(c.snapshot, s.verdicts(f, c)...)
		s.history.Clusters = append(s.history.Clusters, about.History(s.history.Window, s.memos[c]))
	}
	words := strings.Fields(strings.ToLower(s.filter.value()))
	s.rows = slices.DeleteFunc(s.history.Rows(), func(row report.HistoryRow) bool { return !s.matches(row, words) })
	if s.chosen != nil {
		if i := slices.IndexFunc(s.rows, s.chosen.Is); i >= 0 {
			s.cursor.at = i
		}
	}
	s.cursor.goTo(s.cursor.at, len(s.rows))
}

func (*historyScreen) verdicts(f frame, c *cluster) []*model.Verdict {
	if f.release != nil {
		return f.release.Members
	}
	return c.snapshot.Verdicts
}

func (s *historyScreen) matches(row report.HistoryRow, words []string) bool {
	if len(words) == 0 {
		return true
	}
	about := strings.ToLower(text.Join(" ", s.history.Place(row), row.Target.String(), string(row.Kind),
		wording.Gist(row.Entry), wording.Author(row.Entry), wording.Standing(row.Entry).String()))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
}

func (s *historyScreen) press(f frame, key keyMsg) reply {
	height := s.tableHeight(f)
	if by, moves := step(key.name, len(s.rows), height); moves && len(s.rows) > 0 {
		s.cursor.move(by, len(s.rows), height)
		s.chosen = new(s.rows[s.cursor.at])
		return reply{}
	}
	switch key.name {
	case keymap.History:
		return reply{close: true}
	case keymap.Back:
		if s.filter.value() == "" {
			return reply{close: true}
		}
		s.filter.clear()
		s.follow(f)
	case keymap.Search:
		s.filter.active = true
	case keymap.Switch:
		s.window = (s.window + 1) % len(historyWindows)
		s.follow(f)
	case keymap.Copy:
		return copyLines("the history", s.history.Text())
	case keymap.Save:
		markdown := s.history.Markdown() // not in the command: the next snapshot changes the history
		return reply{command: func() tea.Msg { return saveAs(f, "the history", "history", markdown) }}
	case keymap.Help:
		return reply{open: newPane(key.name, selection{})}
	case keymap.Context:
		return reply{close: true, passOn: key}
	default:
		return s.open(f, key)
	}
	return reply{}
}

// open goes to the rollout of the change under the cursor. An action is never passed on: it would be on the workload
// as it is now, and could be mistaken for one on that change.
func (s *historyScreen) open(f frame, key keyMsg) reply {
	if len(s.rows) == 0 {
		return reply{}
	}
	row := s.rows[s.cursor.at]
	opened := reply{open: newRolloutScreen(row.Verdict), in: s.sources[row.Cluster]}
	switch _, acts := orderFor(key, row.Verdict); {
	case acts:
		advice := fmt.Sprintf("this is a list of past changes; %s opens %s, to act on it there",
			f.keys.Key(keymap.Open), row.Verdict.Ref)
		return reply{notice: newNotice(model.Caution, advice)}
	case panes[key.name] != nil:
		opened.passOn = key
	case key.name != keymap.Open:
		return reply{}
	}
	s.chosen = &row
	return opened
}
