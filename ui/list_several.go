package ui

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// followSeveral joins the clusters' lists. A workload that needs a row in one cluster has one in each.
func (l *list) followSeveral(f frame) {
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
			outlines = append(outlines, report.Outline(matching(s, filter, s.Context), nil, report.NeverFolds))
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
	l.showFrom(entries, origins)
}

// worst returns the place of the first entry in the most urgent state.
func worst(entries []report.Entry) (at int) {
	most := len(model.States)
	for i, e := range entries {
		state, _ := e.State()
		if urgency := slices.Index(model.States, state); urgency < most {
			at, most = i, urgency
		}
	}
	return at
}

// viewSeveral draws each row with its own cluster's clock and link.
func (r *rows) viewSeveral(f frame, height int) []line.Line {
	labels := clusterLabels(f.clusters)
	column := line.Column[listRow]{Title: "CLUSTER", Width: len("CLUSTER"), Gap: 1}
	for _, label := range labels {
		column.Width = max(column.Width, line.New(themes.Plain, label).Width())
	}
	from, to := r.cursor.window(len(r.entries), height)
	f = f.in(r.origins[from])
	const leastForWhy = 24
	if listTable(f, r.entries).Width()+column.Width+leastForWhy > f.width {
		f.width -= column.Width + column.Gap
	}
	tables := map[*cluster]line.Table[listRow]{}
	for _, c := range r.origins[from:to] {
		if tables[c] != nil {
			continue
		}
		column.Cell = func(listRow, int) line.Line { return line.New(themes.Plain, labels[c]) }
		tables[c] = slices.Insert(listTable(f.in(c), r.entries), 1, column)
	}
	lines := []line.Line{tables[r.origins[from]].Header()}
	for i := from; i < to; i++ {
		c := r.origins[i]
		e := report.AsKnown(r.entries[i], c.snapshot)
		row := tables[c].Row(listRow{Entry: e, underCursor: i == r.cursor.at, marked: r.isMarked(i)})
		if c.snapshot.Link.State == store.Stale {
			row = line.New(themes.Muted, row.String())
		}
		lines = append(lines, row)
	}
	return lines
}

func clusterLabels(clusters []*cluster) map[*cluster]string {
	var names []string
	for _, c := range clusters {
		names = append(names, c.snapshot.Context)
	}
	labels := map[*cluster]string{}
	for i, label := range shortNames(names) {
		labels[clusters[i]] = label
	}
	return labels
}

// shortNames fits long names in a column, and keeps them apart. The words that all begin or end with go first.
func shortNames(names []string) []string {
	const bearable = 16
	longest := slices.MaxFunc(names, func(a, b string) int { return len(a) - len(b) })
	if len(longest) <= bearable {
		return names
	}
	all := func(has func(name, part string) bool, part string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !has(name, part) })
	}
	var prefix, suffix string
	for i, letter := range names[0] {
		if !strings.ContainsRune("-_:/.@", letter) {
			continue
		}
		before, after := names[0][:i+1], names[0][i:]
		if all(strings.HasPrefix, before) {
			prefix = before
		} else if suffix == "" && all(strings.HasSuffix, after) {
			suffix = after
		}
	}
	for width := bearable; width < len(longest); width++ {
		var short []string
		for _, name := range names {
			short = append(short, line.Name(strings.TrimSuffix(strings.TrimPrefix(name, prefix), suffix), width))
		}
		distinct := len(slices.Compact(slices.Sorted(slices.Values(short)))) == len(names)
		if distinct && !slices.Contains(short, "") {
			return short
		}
	}
	return names
}

// farewellOfSeveral is the counts, what is wrong with any cluster, and the first rows that are not complete.
func (m *Model) farewellOfSeveral() []line.Line {
	var several report.Status
	for _, c := range m.clusters {
		several.Clusters = append(several.Clusters, report.Cluster{Report: reportOn(c.snapshot, c.snapshot.Verdicts...)})
	}
	troubled := slices.DeleteFunc(several.Rows(), func(row report.Row) bool {
		state, _ := row.State()
		return state == model.Complete
	})
	const most = 5
	width := max(m.width, minWidth)
	head := line.New(themes.Strong, text.Count(len(several.Clusters), "cluster")+"  ").Then(m.countsOfSeveral().line(minWidth))
	if m.snapshot.Playback != nil {
		head = head.Add(themes.Warning, "(from a recording)")
	}
	table := several.Table(troubled[:min(len(troubled), most)])
	lines := slices.Concat([]line.Line{head}, m.bannersOfSeveral(width, most), table)
	return fill(lines, width, len(lines))
}
