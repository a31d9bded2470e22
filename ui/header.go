package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

const breadcrumbSeparator = " › "

func header(f screen.Frame) line.Line {
	right, crumbs := badge(f.ShownClusters()), breadcrumbs(f)
	if f.Verdict == nil && f.Release == nil {
		right = tally(f.Clusters, roomForCounts(f, crumbs, right)).Then(right)
	}
	return line.Spread(fitBreadcrumbs(crumbs, f.Width-right.Width()), right, f.Width-1)
}

func roomForCounts(f screen.Frame, crumbs []string, badge line.Line) int {
	const keptForCrumbs, margins = 30, 5
	return f.Width - badge.Width() - min(len(strings.Join(crumbs, " > ")), keptForCrumbs) - margins
}

// breadcrumbs say where the user is, from the context down.
func breadcrumbs(f screen.Frame) []string {
	if f.Verdict != nil {
		return []string{f.Context, f.Verdict.Namespace, f.Verdict.String()}
	}
	if r := f.Release; r != nil {
		return []string{f.Context, cmp.Or(f.Scope.Namespace, r.Namespace, screen.AllNamespaces), r.Target()}
	}
	crumbs := []string{nameOf(f.Clusters), strings.Join(watchedNamespaces(f.Clusters), ", "), f.Scope.Selector}
	return slices.DeleteFunc(crumbs, func(crumb string) bool { return crumb == "" })
}

func nameOf(clusters []*screen.Cluster) string {
	if len(clusters) == 1 {
		return clusters[0].Snapshot.Context
	}
	return cmp.Or(clusters[0].Pattern, text.Count(len(clusters), "cluster"))
}

func watchedNamespaces(clusters []*screen.Cluster) (names []string) {
	for _, c := range clusters {
		switch scope := c.Snapshot.Scope; {
		case len(scope.Targets) == 1 && scope.Targets[0].Namespace != "":
			names = append(names, scope.Targets[0].Namespace)
		case scope.Namespace != "":
			names = append(names, scope.Namespace)
		case c.Snapshot.Listed || !c.HasPeers: // a context that cannot be used has no namespace either
			names = append(names, screen.AllNamespaces)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// fitBreadcrumbs shortens the longest first.
func fitBreadcrumbs(crumbs []string, width int) line.Line {
	widths := make([]int, len(crumbs))
	room := width - utf8.RuneCountInString(breadcrumbSeparator)*len(crumbs)
	for i, crumb := range crumbs {
		widths[i] = line.New(themes.Plain, crumb).Width()
		room -= widths[i]
	}
	for ; room < 0; room++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	trail, last := line.Space(1), len(crumbs)-1
	for i, crumb := range crumbs[:last] {
		trail = trail.Add(themes.Plain, line.Name(crumb, widths[i])).Add(themes.Muted, breadcrumbSeparator)
	}
	return trail.Add(themes.Strong, line.Name(crumbs[last], widths[last]))
}

// badge says how the clusters are being watched.
func badge(clusters []*screen.Cluster) (l line.Line) {
	first := clusters[0]
	if playback := first.Snapshot.Playback; playback != nil {
		return playbackBadge(playback)
	}
	if !slices.ContainsFunc(clusters, func(c *screen.Cluster) bool { return !c.ReadOnly }) {
		l = line.New(themes.Muted, "read-only  ")
	}
	if first.WritesRecording && first.Snapshot.Warning == "" {
		l = l.Add(themes.Muted, "rec  ")
	}
	if len(clusters) == 1 {
		return l.Then(linkState(first.Snapshot))
	}
	return l.Then(linkCounts(clusters))
}

func linkState(s *store.Snapshot) line.Line {
	switch {
	case s.Link.State == store.Live:
		return line.New(themes.Good, "● live")
	case s.Link.Since.IsZero():
		return line.New(themes.Muted, "◌ connecting")
	}
	return line.New(themes.Bad, "✖ stale "+text.Age(s.Now.Sub(s.Link.Since)))
}

func linkCounts(clusters []*screen.Cluster) line.Line {
	switch live := countLinks(clusters, store.Live); {
	case live == len(clusters):
		return line.New(themes.Good, fmt.Sprintf("● %d live", live))
	case countLinks(clusters, store.Stale) == 0:
		return line.New(themes.Muted, fmt.Sprintf("◌ %d of %d live", live, len(clusters)))
	default:
		return line.New(themes.Bad, fmt.Sprintf("✖ %d of %d live", live, len(clusters)))
	}
}

func countLinks(clusters []*screen.Cluster, state store.LinkState) (count int) {
	for _, c := range clusters {
		if c.Snapshot.Link.State == state {
			count++
		}
	}
	return count
}

func playbackBadge(p *store.Playback) line.Line {
	var pace string
	if p.Paused {
		pace = " paused"
	} else if p.Speed > 1 {
		pace = fmt.Sprintf(" ×%d", p.Speed)
	}
	if p.Demo {
		return line.New(themes.Warning, "▸ DEMO RECORDING"+pace)
	}
	return line.New(themes.Warning, fmt.Sprintf("▸ REPLAY %s/%s%s", minutes(p.Position), minutes(p.Length), pace))
}

func minutes(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

func windowTitle(f screen.Frame) string {
	title, shown := "rolltop", f.ShownClusters()
	switch stale := countLinks(shown, store.Stale); {
	case stale == len(shown):
		title += " (stale)"
	case stale > 0:
		title += fmt.Sprintf(" (%d not live)", stale)
	}
	switch {
	case f.Verdict != nil:
		return fmt.Sprintf("%s %s - %s", f.Verdict.State, f.Verdict.Name, title)
	case f.Release != nil:
		return fmt.Sprintf("%s %s - %s", f.Release.State, f.Release.Name, title)
	}
	const roomForCounts = 30
	return text.Join(" - ", strings.TrimSpace(tally(shown, roomForCounts).String()), title)
}
