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
)

const breadcrumbSeparator = " › "

func header(f frame) line.Line {
	right, crumbs := badge(f.shownClusters()), breadcrumbs(f)
	if f.verdict == nil && f.release == nil {
		right = tally(f.clusters, roomForCounts(f, crumbs, right)).Then(right)
	}
	return line.Spread(fitBreadcrumbs(crumbs, f.width-right.Width()), right, f.width-1)
}

func roomForCounts(f frame, crumbs []string, badge line.Line) int {
	const keptForCrumbs, margins = 30, 5
	return f.width - badge.Width() - min(len(strings.Join(crumbs, " > ")), keptForCrumbs) - margins
}

// breadcrumbs say where the user is, from the context down.
func breadcrumbs(f frame) []string {
	if f.verdict != nil {
		return []string{f.Context, f.verdict.Namespace, f.verdict.String()}
	}
	if r := f.release; r != nil {
		return []string{f.Context, cmp.Or(f.Scope.Namespace, r.Namespace, allNamespaces), r.Target()}
	}
	crumbs := []string{nameOf(f.clusters), strings.Join(watchedNamespaces(f.clusters), ", "), f.Scope.Selector}
	return slices.DeleteFunc(crumbs, func(crumb string) bool { return crumb == "" })
}

func nameOf(clusters []*cluster) string {
	if len(clusters) == 1 {
		return clusters[0].snapshot.Context
	}
	return cmp.Or(clusters[0].Pattern, text.Count(len(clusters), "cluster"))
}

func watchedNamespaces(clusters []*cluster) (names []string) {
	for _, c := range clusters {
		switch scope := c.snapshot.Scope; {
		case len(scope.Targets) == 1 && scope.Targets[0].Namespace != "":
			names = append(names, scope.Targets[0].Namespace)
		case scope.Namespace != "":
			names = append(names, scope.Namespace)
		case c.snapshot.Listed || !c.hasPeers: // a context that cannot be used has no namespace either
			names = append(names, allNamespaces)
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
func badge(clusters []*cluster) (l line.Line) {
	first := clusters[0]
	if playback := first.snapshot.Playback; playback != nil {
		return playbackBadge(playback)
	}
	if !slices.ContainsFunc(clusters, func(c *cluster) bool { return !c.ReadOnly }) {
		l = line.New(themes.Muted, "read-only  ")
	}
	if first.WritesRecording && first.snapshot.Warning == "" {
		l = l.Add(themes.Muted, "rec  ")
	}
	if len(clusters) == 1 {
		return l.Then(linkState(first.snapshot))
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

func linkCounts(clusters []*cluster) line.Line {
	switch live := countLinks(clusters, store.Live); {
	case live == len(clusters):
		return line.New(themes.Good, fmt.Sprintf("● %d live", live))
	case countLinks(clusters, store.Stale) == 0:
		return line.New(themes.Muted, fmt.Sprintf("◌ %d of %d live", live, len(clusters)))
	default:
		return line.New(themes.Bad, fmt.Sprintf("✖ %d of %d live", live, len(clusters)))
	}
}

func countLinks(clusters []*cluster, state store.LinkState) (count int) {
	for _, c := range clusters {
		if c.snapshot.Link.State == state {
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

func windowTitle(f frame) string {
	title, shown := "rolltop", f.shownClusters()
	switch stale := countLinks(shown, store.Stale); {
	case stale == len(shown):
		title += " (stale)"
	case stale > 0:
		title += fmt.Sprintf(" (%d not live)", stale)
	}
	switch {
	case f.verdict != nil:
		return fmt.Sprintf("%s %s - %s", f.verdict.State, f.verdict.Name, title)
	case f.release != nil:
		return fmt.Sprintf("%s %s - %s", f.release.State, f.release.Name, title)
	}
	const roomForCounts = 30
	return text.Join(" - ", strings.TrimSpace(tally(shown, roomForCounts).String()), title)
}
