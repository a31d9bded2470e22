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
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A list is every rollout in scope, by release.
type list struct {
	rows
	filter prompt
	// pickedNamespace is nil until the user picks one, and empty for all. It outlasts a switch of context.
	pickedNamespace *string
}

// leftMsg says that the user has come back from the screen of a rollout or a release.
type leftMsg struct {
	row       rowID
	namespace string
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
		l.follow(f)
		l.choose()
		return reply{}
	}
	switch msg := msg.(type) {
	case keyMsg:
		return l.press(f, msg)
	case snapshotMsg:
		l.follow(f)
	case confirmedMsg:
		l.marked = nil
	case leftMsg:
		l.comeBack(f, msg)
	case scopeMsg:
		for _, each := range rescopable(f) {
			each.SetScope(store.Scope(msg))
		}
		*l = *newList()
		l.pickedNamespace = &msg.Namespace
	}
	return reply{}
}

// rescopable returns the feeds that can watch something else.
func rescopable(f frame) (feeds []Cluster) {
	for _, c := range f.clusters {
		if feed, ok := c.Feed.(Cluster); ok {
			feeds = append(feeds, feed)
		}
	}
	return feeds
}

func (l *list) press(f frame, key keyMsg) reply {
	if key.name == keymap.Mark && l.marksAreElsewhere() {
		why := fmt.Sprintf("an action never spans clusters, and you have %s; %s unmarks all",
			l.markStatus(), f.keys.Key(keymap.Back))
		return reply{notice: newNotice(model.Caution, why)}
	}
	if l.steer(key.name, l.height(f)) {
		return reply{}
	}
	switch key.name {
	case keymap.Search:
		l.filter.active = true
	case keymap.Back:
		if l.filter.value() == "" {
			l.marked = nil
		}
		l.filter.clear()
		l.follow(f)
	case keymap.Namespace:
		if len(rescopable(f)) == 0 {
			return reply{notice: newNotice(model.Caution, "a recording has only the namespaces that were watched")}
		}
		return reply{open: newNamespacePicker()}
	case keymap.Context:
		if f.options.Switcher == nil {
			return reply{notice: newNotice(model.Caution, "a recording has only the contexts that were watched")}
		}
		return reply{open: newContextPicker()}
	default:
		return l.act(f, key, false)
	}
	return reply{}
}

// comeBack shows the whole namespace to a user who had asked for one rollout or release, with the cursor on that one.
// Among several clusters, the list of that one is what they asked for.
func (l *list) comeBack(f frame, from leftMsg) {
	cluster, ok := f.options.Feed.(Cluster)
	scope := *cmp.Or(from.scopeBefore, &f.Scope)
	oneRollout := len(scope.Targets) == 1 && (len(f.Verdicts) <= 1 || from.scopeBefore != nil)
	oneRelease := len(scope.Releases) == 1 && len(f.Releases) <= 1
	switch {
	case ok && len(f.clusters) == 1 && (oneRollout || oneRelease):
		l.chosen, l.chosenIn = from.row, f.cluster
		cluster.SetScope(store.Scope{Namespace: from.namespace})
	case ok && from.scopeBefore != nil:
		cluster.SetScope(scope)
	}
}

// follow joins the clusters' lists. A healthy member of a release is folded away, unless the user is busy with it or it
// needs a row in another cluster.
func (l *list) follow(f frame) {
	l.forgetMarksOfDeleted(f.in(l.markedIn).Snapshot)
	unfolded := map[model.Ref]bool{}
	var snapshots []*store.Snapshot
	for _, c := range f.clusters {
		snapshots = append(snapshots, c.snapshot)
		for _, v := range c.snapshot.Verdicts {
			inUse := c == l.chosenIn && v.Is(l.chosen.rollout) || c == l.markedIn && l.marked[v.Ref]
			if v.State != model.Complete || inUse {
				unfolded[report.Counterpart(v.Ref, c.snapshot.Scope)] = true
			}
		}
	}
	drift := report.DriftOf(snapshots)
	var outlines [][]report.Entry
	for _, s := range snapshots {
		if filter := l.filter.value(); filter != "" {
			outlines = append(outlines, report.Outline(matching(s, filter, len(snapshots) > 1), nil, report.NeverFolds))
			continue
		}
		folds := func(v *model.Verdict) bool {
			return !unfolded[report.Counterpart(v.Ref, s.Scope)] && !drift.Has(v, s.Scope)
		}
		outline := report.Outline(s.Verdicts, s.Releases, folds)
		if s.Link.State == store.Stale { // its heading says that they are unknown
			outline = slices.DeleteFunc(outline, func(e report.Entry) bool { return len(e.Folded) > 0 })
		}
		outlines = append(outlines, outline)
	}
	rows := report.Join(snapshots, outlines, drift)
	entries, origins := make([]report.Entry, len(rows)), make([]*cluster, len(rows))
	for i, row := range rows {
		entries[i], origins[i] = row.Entry, f.clusters[row.Cluster]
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
func (l *list) status(f frame) string {
	var filtered string
	if l.filter.value() != "" && !l.filter.active {
		filtered = fmt.Sprintf("%d of %d match /%s", len(l.entries), countRollouts(f), l.filter.value())
	}
	return text.Join(" · ", filtered, l.markStatus())
}

func countRollouts(f frame) (count int) {
	for _, c := range f.clusters {
		count += len(c.snapshot.Verdicts)
	}
	return count
}

// height counts the rows that are left for rollouts.
func (l *list) height(f frame) int {
	if l.status(f) != "" {
		return f.height - 2
	}
	return f.height - 1
}

func (l *list) View(f frame) picture {
	if len(l.entries) == 0 {
		return picture{rows: indent(line.Wrap([]line.Line{{}, line.New(themes.Muted, l.whyEmpty(f))}, f.width-2))}
	}
	lines := l.view(f, l.height(f))
	height := len(lines)
	if status := l.status(f); status != "" {
		lines = append(fill(lines, f.width, f.height-1), line.New(themes.Muted, " "+status))
	}
	return picture{rows: lines, answerHeight: height}
}

func (l *list) whyEmpty(f frame) string {
	pick := f.keys.Key(keymap.Namespace) + " picks another namespace."
	switch {
	case countRollouts(f) > 0:
		return fmt.Sprintf("Nothing matches /%s. %s clears the filter.", l.filter.value(), f.keys.Key(keymap.Back))
	case len(f.clusters) > 1:
		return "No rollout has been seen in any of these clusters. " + pick
	case !f.Listed && f.Link.State == store.Stale && f.options.Switcher != nil:
		return "Nothing has been read from " + f.Context + ". " + f.keys.Key(keymap.Context) + " picks another context."
	case !f.Listed:
		return "Reading " + f.Context + "…"
	case len(f.Unseen) > 0:
		return "No rollouts among the kinds that you may list here. " + pick
	}
	where := cmp.Or(f.Scope.Namespace, "any namespace")
	return "No rollouts in " + where + ". One that starts will appear here; " + pick
}

func (l *list) Hints(f frame) []hint {
	f = f.in(l.actsIn())
	offered := slices.Concat(playbackHints(f), l.hints(f), []hint{{keymap.History, "history"}, {keymap.Search, "filter"}})
	if f.Playback == nil {
		offered = append(offered, hint{keymap.Namespace, "namespace"})
	}
	offered = slices.Concat(offered, []hint{{keymap.Quit, "quit"}}, l.markHint(f))
	if f.options.Switcher != nil {
		offered = append(offered, hint{keymap.Context, "context"})
	}
	return offered
}
