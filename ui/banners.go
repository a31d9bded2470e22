package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
)

// A banner says what is wrong with what is known of a cluster.
type banner struct {
	context, words string
	tone           themes.Tone
}

func (b banner) line() line.Line { return line.New(b.tone, " ! ").Hang().Add(b.tone, b.words) }

// banners returns those of the clusters that are shown, with lost links first. open is the role of the open screen.
func banners(clusters []*screen.Cluster, open screen.Role) []banner {
	var lost, others []banner
	var reading []string
	named := len(clusters) > 1
	for _, c := range clusters {
		s := c.Snapshot
		switch {
		case s.Link.State == store.Stale:
			lost = append(lost, banner{s.Context, whyNotLive(s, named), themes.Bad})
		case !named: // an empty list says why it is
		case !s.Listed || isReadingPods(s):
			reading = append(reading, s.Context)
		case len(s.Unseen) == 0 && whatIsAbsent(s) != "":
			others = append(others, banner{s.Context, s.Context + " has no " + whatIsAbsent(s), themes.Warning})
		}
		for _, words := range warnings(c, open, named) {
			if !slices.ContainsFunc(others, func(b banner) bool { return b.words == words }) {
				others = append(others, banner{s.Context, words, themes.Warning})
			}
		}
	}
	if names := text.List(reading, 4); names != "" {
		others = append(others, banner{names, "Still reading " + names + "…", themes.Muted})
	}
	return append(lost, others...)
}

// warnings are what limits the view of a cluster, whether or not its link is live.
func warnings(c *screen.Cluster, open screen.Role, named bool) (all []string) {
	s := c.Snapshot
	about := func(words string) string {
		if named {
			return s.Context + ": " + words
		}
		return text.Capital(words)
	}
	if s.Warning != "" {
		all = append(all, text.Capital(s.Warning))
	}
	if c.Notice != "" {
		all = append(all, c.Notice)
	}
	if open.Gone {
		all = append(all, whyGone(s, open.Verdict)+"; this is how it was last seen.")
	}
	if len(s.Unseen) > 0 && open.Verdict == nil {
		all = append(all, about("unseen, as you may not list them: "+resources(s.Unseen)))
	}
	if len(s.Polled) > 0 {
		all = append(all, about("read every 3s, as you may not watch them: "+resources(s.Polled)))
	}
	return all
}

func whyNotLive(s *store.Snapshot, named bool) string {
	cause, _, _ := strings.Cut(s.Link.Problem, "\n")
	if !named { // the header has the rest
		return "Not live: " + cause
	}
	cause = strings.Replace(cause, " (context "+s.Context+")", "", 1)
	if s.Link.Since.IsZero() {
		return s.Context + " is not live: " + cause
	}
	return fmt.Sprintf("%s is stale %s: %s", s.Context, text.Age(s.Now.Sub(s.Link.Since)), cause)
}

// whatIsAbsent names what a cluster has no rows for, which among the rows of other clusters would go unnoticed.
func whatIsAbsent(s *store.Snapshot) string {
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
	case len(absent) > 0:
		return text.List(absent, 3) + where
	case len(s.Verdicts)+len(s.Releases) == 0:
		return "rollouts" + where
	}
	return ""
}

func whyGone(s *store.Snapshot, v *model.Verdict) string {
	if v != nil && slices.Contains(s.Unseen, v.Kind) {
		return "It cannot be seen: you may no longer list " + kinds.Of(v.Kind).Resource + " here"
	}
	return "It does not exist at this moment"
}

func resources(of []model.Kind) string {
	names := make([]string, len(of))
	for i, kind := range of {
		names[i] = kinds.Of(kind).Resource
	}
	return strings.Join(names, ", ")
}

// fitBanners shares out the rows where there are too few for all the words. The last may then only name clusters.
func fitBanners(all []banner, width, room int) (rows []line.Line) {
	for _, b := range all {
		rows = append(rows, b.line().Wrap(width)...)
	}
	if len(rows) <= room {
		return rows
	}
	if len(all) > room {
		var names []string
		for _, b := range all[room-1:] {
			names = append(names, b.context)
		}
		all[room-1].words = fmt.Sprintf("And %d more: %s", len(names), strings.Join(slices.Compact(names), ", "))
		all = all[:room]
	}
	rows = nil
	for _, b := range all {
		if share := room / len(all); share > 1 {
			wrapped := b.line().Wrap(width)
			rows = append(rows, wrapped[:min(len(wrapped), share)]...)
		} else {
			rows = append(rows, b.line().Cut(width))
		}
	}
	return rows
}
