// Package list has the two screens that list rollouts: all that are watched, and those of one release.
package list

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/picker"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// A list is every rollout in scope, by release.
type list struct {
	rows
	filter screen.Prompt
	// pickedNamespace is nil until the user picks one, and empty for all. It outlasts a switch of context.
	pickedNamespace *string
}

// New returns the list. pickedNamespace is nil unless the user has picked one in a context that was left.
func New(pickedNamespace *string) screen.Screen {
	return &list{filter: screen.NewPrompt(), pickedNamespace: pickedNamespace}
}

func (l *list) Role() screen.Role {
	return screen.Role{Place: keymap.List, Typing: l.filter.IfActive(), Detailed: l.preview.detailed()}
}

func (l *list) Needs(f screen.Frame) []model.Need { return l.permission(f) }

func (l *list) Update(f screen.Frame, msg tea.Msg) screen.Reply {
	reply := l.update(f, msg)
	split := l.split(f)
	reply.Command = tea.Batch(reply.Command, l.followCursor(split, msg))
	l.keepChanges(split)
	return reply
}

func (l *list) update(f screen.Frame, msg tea.Msg) screen.Reply {
	if l.filter.Take(msg) {
		l.follow(f)
		l.choose()
		return screen.Reply{}
	}
	switch msg := msg.(type) {
	case screen.KeyMsg:
		return l.press(f, msg)
	case screen.ClickMsg:
		l.click(msg, l.split(f), 0, l.height(f))
	case screen.SnapshotMsg, tea.WindowSizeMsg:
		l.follow(f)
	case screen.ConfirmedMsg:
		l.marked = nil
	case screen.LeftMsg:
		l.comeBack(f, msg)
	case picker.ScopeMsg:
		for _, each := range rescopable(f) {
			each.SetScope(store.Scope(msg))
		}
		*l = list{filter: screen.NewPrompt(), pickedNamespace: &msg.Namespace}
	}
	return screen.Reply{}
}

// rescopable returns the feeds that can watch something else.
func rescopable(f screen.Frame) (feeds []screen.ScopeSetter) {
	for _, c := range f.Clusters {
		if feed, ok := c.Feed.(screen.ScopeSetter); ok {
			feeds = append(feeds, feed)
		}
	}
	return feeds
}

func (l *list) press(f screen.Frame, key screen.KeyMsg) screen.Reply {
	if key.Name == keymap.Mark && l.marksAreElsewhere() {
		why := fmt.Sprintf("an action never spans clusters, and you have %s; %s unmarks all",
			l.markStatus(), f.Keys.Key(keymap.Back))
		return screen.Reply{Notice: screen.NewNotice(model.Caution, why)}
	}
	if l.steer(key.Name, l.height(f)) {
		return screen.Reply{}
	}
	switch key.Name {
	case keymap.Search:
		l.filter.Active = true
	case keymap.Back:
		if l.filter.Value() == "" {
			l.marked = nil
		}
		l.filter.Clear()
		l.follow(f)
	case keymap.Namespace:
		if len(rescopable(f)) == 0 {
			const why = "a recording has only the namespaces that were watched"
			return screen.Reply{Notice: screen.NewNotice(model.Caution, why)}
		}
		return screen.Reply{Open: picker.NewNamespace()}
	case keymap.Context:
		if f.Options.Switcher == nil {
			const why = "a recording has only the contexts that were watched"
			return screen.Reply{Notice: screen.NewNotice(model.Caution, why)}
		}
		return screen.Reply{Open: picker.NewContext(l.pickedNamespace)}
	default:
		return l.act(f, key, false)
	}
	return screen.Reply{}
}

// comeBack shows the whole namespace to a user who had asked for one rollout or release, with the cursor on that one.
// Among several clusters, the list of that one is what they asked for.
func (l *list) comeBack(f screen.Frame, from screen.LeftMsg) {
	cluster, ok := f.Options.Feed.(screen.ScopeSetter)
	scope := *cmp.Or(from.ScopeBefore, &f.Scope)
	oneRollout := len(scope.Targets) == 1 && (len(f.Verdicts) <= 1 || from.ScopeBefore != nil)
	oneRelease := len(scope.Releases) == 1 && len(f.Releases) <= 1
	switch {
	case ok && len(f.Clusters) == 1 && (oneRollout || oneRelease):
		l.chosen, l.chosenIn = rowID{rollout: from.Rollout, release: from.Release}, f.Cluster
		cluster.SetScope(store.Scope{Namespace: from.Namespace})
	case ok && from.ScopeBefore != nil:
		cluster.SetScope(scope)
	}
}

// follow joins the clusters' lists. A healthy member of a release is folded away, unless there is room to spare, the user
// is busy with it, or it needs a row in another cluster.
func (l *list) follow(f screen.Frame) {
	l.forgetMarksOfDeleted(f.In(l.markedIn).Snapshot)
	unfolded := map[model.Ref]bool{}
	var snapshots []*store.Snapshot
	unfoldedRows := 0
	for _, c := range f.Clusters {
		unfoldedRows += len(c.Snapshot.Verdicts) + len(c.Snapshot.Releases)
		snapshots = append(snapshots, c.Snapshot)
		for _, v := range c.Snapshot.Verdicts {
			inUse := c == l.chosenIn && v.Is(l.chosen.rollout) || c == l.markedIn && l.marked[v.Ref]
			if v.State != model.Complete || inUse {
				unfolded[report.Counterpart(v.Ref, c.Snapshot.Scope)] = true
			}
		}
	}
	drift := report.DriftOf(snapshots)
	var outlines [][]report.Entry
	for _, s := range snapshots {
		if filter := l.filter.Value(); filter != "" {
			outlines = append(outlines, report.Outline(matching(s, filter, len(snapshots) > 1), nil, report.NeverFolds))
			continue
		}
		folds := func(v *model.Verdict) bool {
			return unfoldedRows > f.Height/2 && !unfolded[report.Counterpart(v.Ref, s.Scope)] && !drift.Has(v, s.Scope)
		}
		outline := report.Outline(s.Verdicts, s.Releases, folds)
		if s.Link.State == store.Stale { // its heading says that they are unknown
			outline = slices.DeleteFunc(outline, func(e report.Entry) bool { return len(e.Folded) > 0 })
		}
		outlines = append(outlines, outline)
	}
	rows := report.Join(snapshots, outlines, drift)
	entries, origins := make([]report.Entry, len(rows)), make([]*screen.Cluster, len(rows))
	for i, row := range rows {
		entries[i], origins[i] = row.Entry, f.Clusters[row.Cluster]
	}
	l.show(entries, origins)
}

// matching returns the rollouts that have every word of a filter, in their own facts, their release's name or, with
// byContext, their cluster's.
func matching(s *store.Snapshot, filter string, byContext bool) []*model.Verdict {
	var context string
	if byContext {
		context = s.Context
	}
	releaseOf := map[model.Ref]string{}
	for _, r := range s.Releases {
		for _, v := range r.Members {
			releaseOf[v.Ref] = r.Target()
		}
	}
	words := strings.Fields(strings.ToLower(filter))
	return slices.DeleteFunc(slices.Clone(s.Verdicts), func(v *model.Verdict) bool {
		about := strings.ToLower(strings.Join([]string{
			v.Namespace + "/" + v.Name, v.String(), kinds.Of(v.Kind).Prefix, string(v.State), v.Brief, releaseOf[v.Ref],
			context,
		}, " "))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(about, word) })
	})
}

// status is the last row, if there is something to say of the filter or the marks.
func (l *list) status(f screen.Frame) string {
	var filtered string
	if l.filter.Value() != "" && !l.filter.Active {
		filtered = fmt.Sprintf("%d of %d match /%s", len(l.entries), countRollouts(f), l.filter.Value())
	}
	return text.Join(" · ", filtered, l.markStatus())
}

func countRollouts(f screen.Frame) (count int) {
	for _, c := range f.Clusters {
		count += len(c.Snapshot.Verdicts)
	}
	return count
}

func (l *list) split(f screen.Frame) split {
	if l.status(f) != "" {
		f.Height--
	}
	return splitFor(f, len(l.entries))
}

// height counts the rows that are left for rollouts.
func (l *list) height(f screen.Frame) int { return l.split(f).list.Height - 1 }

func (l *list) View(f screen.Frame) screen.Drawing {
	if len(l.entries) == 0 {
		return screen.Drawing{Rows: widget.Indent(line.Wrap([]line.Line{{}, line.New(themes.Muted, l.whyEmpty(f))}, f.Width-2))}
	}
	lines := l.view(l.split(f).list, l.height(f))
	height := len(lines)
	lines = l.withPreview(l.split(f), lines, true)
	if status := l.status(f); status != "" {
		lines = append(widget.Fill(lines, f.Width, f.Height-1), line.New(themes.Muted, " "+status))
	}
	return screen.Drawing{Rows: lines, AnswerHeight: height}
}

func (l *list) whyEmpty(f screen.Frame) string {
	pick := f.Keys.Key(keymap.Namespace) + " picks another namespace."
	switch {
	case countRollouts(f) > 0:
		return fmt.Sprintf("Nothing matches /%s. %s clears the filter.", l.filter.Value(), f.Keys.Key(keymap.Back))
	case len(f.Clusters) > 1:
		return "No rollout has been seen in any of these clusters. " + pick
	case !f.Listed && f.Link.State == store.Stale && f.Options.Switcher != nil:
		return "Nothing has been read from " + f.Context + ". " + f.Keys.Key(keymap.Context) + " picks another context."
	case !f.Listed:
		return "Reading " + f.Context + "…"
	case len(f.Unseen) > 0:
		return "No rollouts among the kinds that you may list here. " + pick
	}
	where := cmp.Or(f.Scope.Namespace, "any namespace")
	return "No rollouts in " + where + ". One that starts will appear here; " + pick
}

func (l *list) Hints(f screen.Frame) []screen.Hint {
	f = f.In(l.actsIn())
	offered := slices.Concat(screen.PlaybackHints(f), l.hints(f))
	offered = append(offered, screen.Offer(keymap.History, "history"), screen.Offer(keymap.Search, "filter"))
	if f.Playback == nil {
		offered = append(offered, screen.Offer(keymap.Namespace, "namespace"))
	}
	offered = slices.Concat(offered, []screen.Hint{screen.Offer(keymap.Quit, "quit")}, l.markHint(f))
	if f.Options.Switcher != nil {
		offered = append(offered, screen.Offer(keymap.Context, "context"))
	}
	return offered
}
