package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// showsSeveral is false while one cluster's rollout or release is open.
func (m *Model) showsSeveral() bool {
	_, shown := m.screens.current()
	return len(m.clusters) > 1 && shown.verdict == nil && shown.release == nil
}

func (m *Model) headerOfSeveral(f frame) line.Line {
	var watched []string
	for _, c := range m.clusters {
		if c.snapshot.Listed || c.snapshot.Scope.Namespace != "" {
			watched = append(watched, cmp.Or(c.snapshot.Scope.Namespace, allNamespaces))
		}
	}
	slices.Sort(watched)
	crumbs := []string{cmp.Or(m.Pattern, text.Count(len(m.clusters), "cluster"))}
	for _, crumb := range []string{strings.Join(slices.Compact(watched), ", "), f.Scope.Selector} {
		if crumb != "" {
			crumbs = append(crumbs, crumb)
		}
	}
	right := m.badgeOfSeveral()
	right = m.countsOfSeveral().line(roomForCounts(f, crumbs, right)).Then(right)
	return line.Spread(fitBreadcrumbs(crumbs, f.width-right.Width()), right, f.width-1)
}

// countsOfSeveral takes the rollouts of a stale cluster as unknown.
func (m *Model) countsOfSeveral() stateCounts {
	counts := stateCounts{}
	for _, c := range m.clusters {
		if c.snapshot.Link.State == store.Stale {
			counts[model.Unknown] += len(c.snapshot.Verdicts)
		} else if !isReadingPods(c.snapshot) {
			counts.add(c.snapshot)
		}
	}
	return counts
}

func (m *Model) countLinks(state store.LinkState) (count int) {
	for _, c := range m.clusters {
		if c.snapshot.Link.State == state {
			count++
		}
	}
	return count
}

func (m *Model) badgeOfSeveral() line.Line {
	if playback := m.snapshot.Playback; playback != nil {
		return playbackBadge(playback)
	}
	badge := m.modeBadge(!slices.ContainsFunc(m.clusters, func(c *cluster) bool { return !c.ReadOnly }))
	live := m.countLinks(store.Live)
	switch {
	case live == len(m.clusters):
		return badge.Add(themes.Good, fmt.Sprintf("● %d live", live))
	case m.countLinks(store.Stale) == 0:
		return badge.Add(themes.Muted, fmt.Sprintf("◌ %d of %d live", live, len(m.clusters)))
	}
	return badge.Add(themes.Bad, fmt.Sprintf("✖ %d of %d live", live, len(m.clusters)))
}

// A trouble is what is wrong with one cluster's picture.
type trouble struct {
	context, words string
	tone           themes.Tone
}

// troubles are those of dead clusters first.
func (m *Model) troubles() []trouble {
	var dead, others []trouble
	var reading []string
	for _, c := range m.clusters {
		s := c.snapshot
		switch lack := whatItLacks(s); {
		case s.Link.State == store.Stale:
			dead = append(dead, trouble{s.Context, whyNotLive(s), themes.Bad})
		case !s.Listed || isReadingPods(s):
			reading = append(reading, s.Context)
		case lack != "":
			others = append(others, trouble{s.Context, s.Context + lack, themes.Warning})
		}
		warned := slices.ContainsFunc(others, func(t trouble) bool { return t.words == text.Capital(s.Warning) })
		if s.Warning != "" && !warned {
			others = append(others, trouble{s.Context, text.Capital(s.Warning), themes.Warning})
		}
	}
	if names := text.List(reading, 4); names != "" {
		others = append(others, trouble{names, "Still reading " + names + "…", themes.Muted})
	}
	return append(dead, others...)
}

func whyNotLive(s *store.Snapshot) string {
	cause, _, _ := strings.Cut(s.Link.Problem, "\n")
	cause = strings.Replace(cause, " (context "+s.Context+")", "", 1)
	if s.Link.Since.IsZero() {
		return s.Context + " is not live: " + cause
	}
	return fmt.Sprintf("%s is stale %s: %s", s.Context, text.Age(s.Now.Sub(s.Link.Since)), cause)
}

// whatItLacks follows the name of a cluster that has no rows for something, so that their absence is noticed.
func whatItLacks(s *store.Snapshot) string {
	var absent []string
	for _, target := range s.Scope.Targets {
		if s.Find(target) == nil {
			absent = append(absent, target.String())
		}
	}
	for _, name := range s.Scope.Releases {
		if s.FindRelease(name) == nil {
			absent = append(absent, "release/"+name)
		}
	}
	where := " in " + cmp.Or(s.Scope.Namespace, "any namespace")
	switch {
	case len(s.Unseen) > 0:
		return ": unseen, as you may not list them: " + resources(s.Unseen)
	case len(absent) > 0:
		return " has no " + text.List(absent, 3) + where
	case len(s.Verdicts)+len(s.Releases) == 0:
		return " has no rollouts" + where
	case len(s.Polled) > 0:
		return ": read every 3s, as you may not watch them: " + resources(s.Polled)
	}
	return ""
}

// bannersOfSeveral gives each trouble only one row where room is short, and then only its cluster's name.
func (m *Model) bannersOfSeveral(width, room int) (rows []line.Line) {
	troubles := m.troubles()
	for _, t := range troubles {
		rows = append(rows, banner(t.tone, t.words).Wrap(width)...)
	}
	if len(rows) <= room {
		return rows
	}
	if len(troubles) > room {
		var names []string
		for _, t := range troubles[room-1:] {
			names = append(names, t.context)
		}
		troubles[room-1].words = fmt.Sprintf("And %d more: %s", len(names), strings.Join(names, ", "))
		troubles = troubles[:room]
	}
	rows = nil
	for _, t := range troubles {
		rows = append(rows, banner(t.tone, t.words).Cut(width))
	}
	return rows
}
