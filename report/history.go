package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// A History is what changed, on one cluster or several.
type History struct {
	Clusters []ClusterHistory
	// Window is how far back it goes. It is zero for all that the clusters keep.
	Window time.Duration
	// Zone is the one in which times are given.
	Zone *time.Location
}

// A ClusterHistory is one cluster's part of a history.
type ClusterHistory struct {
	Report
	history.Log
}

// History lists the changes to the report's rollouts. window is zero for all of them.
func (r Report) History(window time.Duration, memo *history.Memo) ClusterHistory {
	scope := r.Snapshot.Scope
	in := history.Input{
		Verdicts: r.Verdicts, Answers: r.Snapshot, AllNamespaces: scope.Namespace == "" && len(scope.Targets) == 0,
	}
	if window > 0 {
		in.Since = r.Snapshot.AsOf().Add(-window)
	}
	return ClusterHistory{r, history.Of(in, memo)}
}

// KeepRevision leaves only the changes that made a revision.
func (h History) KeepRevision(number int64) error {
	var kept []string
	isOther := func(e history.Entry) bool { return !e.OfTemplate() || e.Number != number }
	for i, cluster := range h.Clusters {
		for _, e := range slices.Backward(cluster.Entries) {
			if e.OfTemplate() && e.Number > 0 {
				kept = append(kept, fmt.Sprint(e.Number))
			}
		}
		h.Clusters[i].Entries = slices.DeleteFunc(cluster.Entries, isOther)
	}
	if len(h.Rows()) == 0 {
		const named = 12
		return fmt.Errorf("revision %d is not on record.\nChoose among %s", number, cmp.Or(text.List(kept, named), "none"))
	}
	return nil
}

// Templates gives the pod template of each change, with credentials masked.
func (h History) Templates() (lines []line.Line) {
	for _, row := range h.Rows() {
		lines = slices.Concat(lines, []line.Line{{}}, wording.Template(row.Template))
	}
	return lines
}

// A HistoryRow is a change, and the snapshot of the cluster that it comes from.
type HistoryRow struct {
	history.Entry
	Snapshot *store.Snapshot
	// Cluster is its place in Clusters.
	Cluster int
}

// Is reports whether another row is the same change, perhaps from a later snapshot.
func (r HistoryRow) Is(other HistoryRow) bool {
	return r.Cluster == other.Cluster && r.Entry.Is(other.Entry)
}

// Standing says how a change is doing now, so that a cluster whose link is down cannot pass for one that is live.
func (r HistoryRow) Standing() line.Line {
	isSettled := r.IsSuperseded()
	if r.Snapshot.Link.State == store.Stale && !isSettled {
		return line.New(themes.States[model.Unknown].Tone, string(model.Unknown))
	}
	return wording.Standing(r.Entry)
}

// Rows has every cluster's changes, newest first.
func (h History) Rows() (rows []HistoryRow) {
	for i, cluster := range h.Clusters {
		for _, e := range cluster.Entries {
			rows = append(rows, HistoryRow{e.Alone(), cluster.Snapshot, i})
		}
	}
	slices.SortStableFunc(rows, func(a, b HistoryRow) int { return cmp.Compare(b.Time.Unix(), a.Time.Unix()) })
	return rows
}

// Now is the time at a row's cluster.
func (h History) Now(row HistoryRow) time.Time { return row.Snapshot.AsOf().In(h.Zone) }

// Place names a row's cluster and namespace, as far as other rows may have other ones.
func (h History) Place(row HistoryRow) string {
	var context, namespace string
	if len(h.Clusters) > 1 {
		context = row.Snapshot.Context
	}
	if row.Snapshot.Scope.Namespace == "" {
		namespace = row.Target.Namespace
	}
	return text.Join(" ", context, namespace)
}

// Period says how far back the history goes.
func (h History) Period() string {
	if h.Window == 0 {
		return "as far back as is kept"
	}
	return "in the last " + text.Span(h.Window)
}

// Gaps say what is missing from the history.
func (h History) Gaps() (gaps []string) {
	for _, cluster := range h.Clusters {
		for _, unseen := range cluster.Unseen {
			gap := wording.UnseenChanges(unseen)
			if len(h.Clusters) > 1 {
				gap = cluster.Snapshot.Context + ": " + gap
			}
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// Text gives a row for each change, and under it whatever the row has no room for.
func (h History) Text() (lines []line.Line) {
	rows := h.Rows()
	column := func(title string, cell func(HistoryRow) line.Line) line.Column[HistoryRow] {
		anyWidth := func(row HistoryRow, _ int) line.Line { return cell(row) }
		return line.Column[HistoryRow]{Title: title, Gap: 2, Cell: anyWidth}.Measured(rows, 0, math.MaxInt)
	}
	ages := column("AGO", func(r HistoryRow) line.Line { return line.New(themes.Plain, wording.Ago(r.When, h.Now(r))) })
	ages.AlignRight = true
	table := line.Table[HistoryRow]{
		ages,
		column("WHAT", func(r HistoryRow) line.Line {
			return line.New(themes.Strong, text.Join(" ", h.Place(r), r.Target.String()))
		}),
		column("NOW", HistoryRow.Standing),
	}
	if len(rows) > 0 {
		lines = append(lines, table.Header().Add(themes.Muted, "CHANGE"))
	}
	for _, r := range rows {
		about := text.Join("  ", wording.Author(r.Entry), r.Reason())
		deed := table.Row(r).Hang().Add(themes.Plain, wording.NumberedDeed(r.Entry))
		lines = append(lines, deed.Add(themes.Muted, ", "+about))
		for _, detail := range wording.Details(r.Entry, h.Now(r)) {
			lines = append(lines, line.Space(ages.Width+ages.Gap).Then(detail))
		}
	}
	return append(lines, h.closing(len(rows))...)
}

// ByWorkload tells each workload's changes apart.
func (h History) ByWorkload() (lines []line.Line) {
	for _, cluster := range h.Clusters {
		s := cluster.Snapshot
		for _, v := range cluster.Verdicts {
			if len(lines) > 0 {
				lines = append(lines, line.Line{})
			}
			own := history.OfWorkload(cluster.Entries, v)
			lines = append(lines, line.New(themes.Muted, s.Context+" › "+v.Namespace+" › ").Add(themes.Strong, v.String()))
			lines = append(lines, wording.History(own, s.AsOf().In(h.Zone))...)
		}
	}
	return append(lines, h.closing(len(h.Rows()))...)
}

func (h History) closing(changes int) (lines []line.Line) {
	wasSeen := slices.ContainsFunc(h.Clusters, func(c ClusterHistory) bool { return len(c.Verdicts) > 0 })
	if changes == 0 && wasSeen {
		lines = append(lines, line.Plain("No change is on record %s. A longer --since looks further back.", h.Period()))
	}
	for _, gap := range h.Gaps() {
		lines = append(lines, line.New(themes.Warning, gap))
	}
	for _, cluster := range h.Clusters {
		if caveat := cluster.Caveat(); caveat != "" && len(cluster.Verdicts) > 0 {
			lines = append(lines, line.New(themes.Warning, cluster.Snapshot.Context+" "+caveat))
		}
	}
	return lines
}
