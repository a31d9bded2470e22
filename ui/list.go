package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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
	// left is the rollout that the cursor last left by itself, at leftAt.
	left   model.Ref
	leftAt time.Time
}

// reactionTime is how long after a change on screen a key may still be meant for what was there before.
const reactionTime = time.Second

// leftMsg says that the user has come back from a rollout's screen.
type leftMsg struct {
	rollout model.Ref
	// scopeBefore is set if the scope was changed on the way.
	scopeBefore *store.Scope
}

// scopeMsg asks the list to show something else.
type scopeMsg store.Scope

func newList() *list { return &list{filter: newPrompt()} }

func (l *list) Role() role { return role{place: keymap.List, typing: l.filter.ifActive()} }

func (*list) Needs(frame) []model.Need { return nil }

func (l *list) Update(f frame, msg tea.Msg) reply {
	if l.filter.take(msg) {
		l.follow(f.Snapshot)
		l.choose()
		return reply{}
	}
	switch msg := msg.(type) {
	case keyMsg:
		return l.press(f, msg)
	case snapshotMsg:
		l.follow(f.Snapshot)
	case leftMsg:
		l.comeBack(f, msg)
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
	v := l.rows[l.cursor.at]
	opened := reply{open: newRolloutScreen(v)}
	if time.Since(l.leftAt) < reactionTime {
		key.warning = fmt.Sprintf("The list changed just as you pressed: the cursor went from %s to %s.", l.left, v.Ref)
		opened.notice = newNotice(model.Caution, key.warning)
	}
	if key.name != keymap.Open {
		opened.passOn = key
	}
	return opened
}

// comeBack shows the whole namespace to a user who had asked for one rollout, with the cursor on that one.
func (l *list) comeBack(f frame, from leftMsg) {
	cluster, ok := f.options.Feed.(Cluster)
	scope := *cmp.Or(from.scopeBefore, &f.Scope)
	askedForOne := len(scope.Targets) == 1 && (len(f.Verdicts) <= 1 || from.scopeBefore != nil)
	switch {
	case ok && askedForOne:
		l.chosen = from.rollout
		cluster.SetScope(store.Scope{Namespace: from.rollout.Namespace})
	case ok && from.scopeBefore != nil:
		cluster.SetScope(scope)
	}
}

func (l *list) choose() {
	if len(l.rows) > 0 {
		l.chosen, l.leftAt = l.rows[l.cursor.at].Ref, time.Time{}
	}
}

// follow keeps the cursor on the chosen rollout, or with none on the first row, which is the worst.
func (l *list) follow(s *store.Snapshot) {
	var before model.Ref
	if len(l.rows) > 0 {
		before = l.rows[l.cursor.at].Ref
	}
	l.rows = matching(s.Verdicts, l.filter.value())
	if i := slices.IndexFunc(l.rows, func(v *model.Verdict) bool { return v.Is(l.chosen) }); i >= 0 {
		l.cursor.at = i
	}
	l.cursor.goTo(l.cursor.at, len(l.rows))
	if len(l.rows) > 0 && before.Name != "" && !l.rows[l.cursor.at].Is(before) {
		l.left, l.leftAt = before, time.Now()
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
