package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A list is every rollout in scope.
type list struct {
	filter prompt
	rows   []*model.Verdict
	cursor cursor
	// chosen is the rollout that the user has moved to. Until there is one, the cursor stays on the most urgent row.
	chosen model.Ref
}

// leftMsg says that the user has come back from a rollout's screen.
type leftMsg struct{ rollout model.Ref }

// scopeMsg asks the list to show something else.
type scopeMsg store.Scope

func newList() *list { return &list{filter: newPrompt()} }

func (l *list) Role() role { return role{place: keymap.List, typing: l.filter.ifActive()} }

func (*list) Needs(frame) []model.Need { return nil }

func (l *list) Update(f frame, msg tea.Msg) reply {
	if l.filter.take(msg) {
		l.follow(f.Snapshot)
		return reply{}
	}
	switch msg := msg.(type) {
	case keyMsg:
		return l.press(f, msg)
	case snapshotMsg:
		l.follow(f.Snapshot)
	case leftMsg:
		l.chosen = msg.rollout
		l.follow(f.Snapshot)
		onlyThatOne := len(f.Scope.Targets) == 1 && len(f.Verdicts) <= 1
		if cluster, ok := f.options.Feed.(Cluster); ok && onlyThatOne {
			cluster.SetScope(store.Scope{Namespace: msg.rollout.Namespace})
		}
	case scopeMsg:
		if cluster, ok := f.options.Feed.(Cluster); ok {
			cluster.SetScope(store.Scope(msg))
			*l = *newList()
		}
	}
	return reply{}
}

func (l *list) press(f frame, key keyMsg) reply {
	if rows, ok := step(key.name, len(l.rows), f.height-1); ok {
		l.cursor.move(rows, len(l.rows), l.height(f))
		l.choose()
		return reply{}
	}
	switch key.name {
	case "":
	case keymap.Search:
		l.filter.active = true
	case keymap.Back:
		l.filter.clear()
		l.follow(f.Snapshot)
	case keymap.Help:
		return reply{open: newPane(key.name, selection{})}
	case keymap.Namespace:
		if _, ok := f.options.Feed.(Cluster); !ok {
			return reply{notice: newNotice(model.Caution, "a recording has only the namespaces that were watched")}
		}
		return reply{open: newPicker()}
	default:
		return l.openRollout(key)
	}
	return reply{}
}

// openRollout opens the row under the cursor, and there does what the key asks for.
func (l *list) openRollout(key keyMsg) reply {
	if len(l.rows) == 0 {
		return reply{}
	}
	opened := reply{open: newRolloutScreen(l.rows[l.cursor.at])}
	if key.name != keymap.Open {
		opened.passOn = key
	}
	return opened
}

func (l *list) choose() {
	if len(l.rows) > 0 {
		l.chosen = l.rows[l.cursor.at].Ref
	}
}

func (l *list) follow(s *store.Snapshot) {
	l.rows = matching(s.Verdicts, l.filter.value())
	if i := slices.IndexFunc(l.rows, func(v *model.Verdict) bool { return v.Is(l.chosen) }); i >= 0 {
		l.cursor.at = i
		return
	}
	l.cursor.goTo(l.cursor.at, len(l.rows))
	// From the moment that the picture is whole, a key must act on the row that the user is reading.
	if s.Final() || l.filter.value() != "" {
		l.choose()
	}
}

// matching returns the rollouts that have every word of a filter.
func matching(verdicts []*model.Verdict, filter string) []*model.Verdict {
	words := strings.Fields(strings.ToLower(filter))
	if len(words) == 0 {
		return verdicts
	}
	return slices.DeleteFunc(slices.Clone(verdicts), func(v *model.Verdict) bool {
		facts := []string{v.Namespace + "/" + v.Name, v.String(), kinds.Of(v.Kind).Prefix, string(v.State), v.Brief}
		about := strings.ToLower(strings.Join(facts, " "))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
	})
}

func (l *list) filtered() bool { return l.filter.value() != "" && !l.filter.active }

// height counts the rows that are left for rollouts.
func (l *list) height(f frame) int {
	if l.filtered() {
		return f.height - 2
	}
	return f.height - 1
}

func (l *list) View(f frame) picture {
	if len(l.rows) == 0 {
		return picture{rows: indent(line.Wrap([]line.Line{{}, line.New(themes.Muted, l.whyEmpty(f))}, f.width-2))}
	}
	table := listTable(f, l.rows)
	lines := []line.Line{table.Header()}
	from, to := l.cursor.window(len(l.rows), l.height(f))
	for i := from; i < to; i++ {
		lines = append(lines, table.Row(listRow{l.rows[i], i == l.cursor.at}))
	}
	if l.filtered() {
		count := fmt.Sprintf(" %d of %d match /%s", len(l.rows), len(f.Verdicts), l.filter.value())
		lines = append(fill(lines, f.width, f.height-1), line.New(themes.Muted, count))
	}
	return picture{rows: lines}
}

func (l *list) whyEmpty(f frame) string {
	pick := f.keys.Key(keymap.Namespace) + " picks another namespace."
	switch {
	case len(f.Verdicts) > 0:
		return fmt.Sprintf("Nothing matches /%s. %s clears the filter.", l.filter.value(), f.keys.Key(keymap.Back))
	case !f.Listed:
		return "Reading " + f.Context + "…"
	case len(f.Unseen) > 0:
		return "No rollouts among the kinds that you may list here. " + pick
	}
	return "No rollouts in " + cmp.Or(f.Scope.Namespace, "any namespace") + ". One that starts will appear here; " + pick
}

func (*list) Hints(f frame) []hint {
	offered := append(playbackHints(f), hint{keymap.Open, "open"}, hint{keymap.Why, "why"}, hint{keymap.Search, "filter"})
	if f.Playback == nil {
		offered = append(offered, hint{keymap.Namespace, "namespace"})
	}
	return append(offered, hint{keymap.Quit, "quit"})
}
