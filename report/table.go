package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// Rows are all the rollouts and releases, joined.
func (s Status) Rows() []Row {
	var snapshots []*store.Snapshot
	var outlines [][]Entry
	for _, c := range s.Clusters {
		snapshots = append(snapshots, c.Snapshot)
		outlines = append(outlines, Outline(c.Verdicts, c.Releases(), NeverFolds))
	}
	rows := Join(snapshots, outlines, DriftOf(snapshots))
	for i, row := range rows {
		rows[i].Entry = AsKnown(row.Entry, snapshots[row.Cluster])
	}
	return rows
}

func fitted[Row any](rows []Row, gap int, cell func(Row) line.Line) line.Column[Row] {
	anyWidth := func(row Row, _ int) line.Line { return cell(row) }
	return line.Column[Row]{Gap: gap, Cell: anyWidth}.Measured(rows, 0, math.MaxInt)
}

// Table gives each row with its age by its own cluster's clock. None may be folded.
func (s Status) Table(rows []Row) (lines []line.Line) {
	const leastState, leastFigure = 16, 7
	state := line.Column[Row]{Cell: func(r Row, _ int) line.Line { return stateCell(r.Entry, s.Clusters[r.Cluster].Snapshot) }}
	figure := line.Column[Row]{Gap: 2, AlignRight: true, Cell: func(r Row, _ int) line.Line {
		return line.New(themes.Plain, r.Figure())
	}}
	table := line.Table[Row]{
		fitted(rows, 1, func(r Row) line.Line {
			return line.Mark(r.Mark(s.Clusters[r.Cluster].Snapshot.AsOf()))
		}),
		fitted(rows, 2, func(r Row) line.Line { return namespaceCell(r.Entry) }),
		fitted(rows, 2, func(r Row) line.Line { return nameCell(r.Entry) }),
		state.Measured(rows, leastState, math.MaxInt),
		figure.Measured(rows, leastFigure, math.MaxInt),
		{Cell: func(r Row, _ int) line.Line { return line.New(themes.Plain, r.Brief()) }},
	}
	if s.ByCluster {
		name := func(r Row) line.Line { return line.New(themes.Plain, s.Clusters[r.Cluster].Snapshot.Context) }
		table = slices.Insert(table, 1, fitted(rows, 2, name))
	}
	for _, row := range rows {
		lines = append(lines, table.Row(row))
	}
	return lines
}

func stateCell(e Entry, s *store.Snapshot) line.Line {
	state, since := e.State()
	words := string(state)
	if s.Link.State != store.Stale {
		words += " " + text.Age(s.AsOf().Sub(since))
	}
	return line.New(e.Mark(s.AsOf()).Tone, words)
}

func namespaceCell(e Entry) line.Line {
	if e.IsHeading() {
		return line.New(themes.Plain, cmp.Or(e.Release.Namespace, "-"))
	}
	return line.New(themes.Plain, e.Verdict.Namespace)
}

func nameCell(e Entry) line.Line {
	switch {
	case e.IsHeading():
		return line.New(themes.Strong, e.Release.Target()).Add(themes.Muted, "  "+wording.ReleaseVersion(e.Release))
	case e.Release != nil:
		return line.Plain("  %s", e.Verdict.Ref)
	}
	return line.New(themes.Plain, e.Verdict.String())
}
