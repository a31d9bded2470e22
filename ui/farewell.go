package ui

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// Farewell is the few lines that stay in the scrollback: what was open, or else the first rows that are not complete.
func (m *Model) Farewell() []line.Line {
	const mostRows = 5
	f := m.frame()
	switch {
	case f.Verdict != nil:
		return line.Wrap(screen.ReportOn(f.Snapshot).Verdict(f.Verdict), f.Width)
	case f.Release != nil:
		return line.Wrap(screen.ReportOn(f.Snapshot).Release(f.Release), f.Width)
	}
	status := report.Status{ByCluster: len(m.clusters) > 1}
	for _, c := range m.clusters {
		status.Clusters = append(status.Clusters, report.Cluster{Report: report.On(c.Snapshot)})
	}
	rows, warnings := status.Rows(), fitBanners(banners(m.clusters, screen.Role{}), f.Width, mostRows)
	if len(rows)+len(warnings) == 0 {
		return nil
	}
	rows = slices.DeleteFunc(rows, func(row report.Row) bool {
		state, _ := row.State()
		return state == model.Complete
	})
	head := line.New(themes.Strong, nameOf(m.clusters)+"  ").Then(tally(m.clusters, minWidth))
	if f.Playback != nil { // a banner tells of a lost link
		head = head.Add(themes.Warning, status.Clusters[0].Caveat())
	}
	lines := slices.Concat([]line.Line{head}, warnings, status.Table(rows[:min(len(rows), mostRows)]))
	return widget.Fill(lines, f.Width, len(lines))
}
