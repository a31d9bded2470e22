package list

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// clusterColumn names the frame's cluster, and is wide enough for any.
func clusterColumn(f screen.Frame) line.Column[row] {
	var names []string
	for _, c := range f.Clusters {
		names = append(names, c.Snapshot.Context)
	}
	names = shortNames(names)
	own := line.New(themes.Plain, names[slices.Index(f.Clusters, f.Cluster)])
	column := line.Column[row]{
		Title: "CLUSTER", Width: len("CLUSTER"), Gap: 1, Cell: func(row, int) line.Line { return own },
	}
	for _, name := range names {
		column.Width = max(column.Width, line.New(themes.Plain, name).Width())
	}
	return column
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
