package ui

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// tally counts the rollouts in each state. Those of a cluster whose link is down are unknown.
func tally(clusters []*screen.Cluster, room int) line.Line {
	counts, reading := stateCounts{}, 0
	for _, c := range clusters {
		switch s := c.Snapshot; {
		case s.Link.State == store.Stale:
			counts[model.Unknown] += len(s.Verdicts)
		case isReadingPods(s):
			reading++
		default:
			counts.add(s)
		}
	}
	if reading == len(clusters) {
		return line.New(themes.Muted, "reading pods…  ")
	}
	if slices.ContainsFunc(clusters, func(c *screen.Cluster) bool {
		return slices.ContainsFunc(c.Snapshot.Verdicts, (*model.Verdict).AwaitsLogs)
	}) {
		checking := line.New(themes.Muted, "reading logs…  ")
		return counts.line(room - checking.Width()).Then(checking)
	}
	return counts.line(room)
}

func isReadingPods(s *store.Snapshot) bool {
	return slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return v.Visibility.Reading() })
}

type stateCounts map[model.State]int

// add counts a deploy that has gone worse than any of its rollouts as one more.
func (c stateCounts) add(s *store.Snapshot) {
	for _, v := range s.Verdicts {
		c[v.State]++
	}
	for _, r := range s.Releases {
		if r.State != model.Complete && r.Count(r.State) == 0 {
			c[r.State]++
		}
	}
}

// line gives the most urgent first, as far as there is room.
func (c stateCounts) line(room int) (counts line.Line) {
	for _, state := range model.States {
		if c[state] == 0 {
			continue
		}
		count := line.New(themes.States[state].Tone, fmt.Sprintf("%d %s", c[state], state))
		if counts.Width() > 0 {
			count = line.New(themes.Muted, " · ").Then(count)
		}
		if counts.Width()+count.Width() > room {
			break
		}
		counts = counts.Then(count)
	}
	return counts.Then(line.Space(2))
}
