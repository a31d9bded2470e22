package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

const breadcrumbSeparator = " › "

func (m *Model) header(f frame) line.Line {
	right, crumbs := m.linkBadge(), breadcrumbs(f)
	if f.verdict == nil && f.release == nil {
		const keptForCrumbs, margins = 30, 5
		room := f.width - right.Width() - min(len(strings.Join(crumbs, " > ")), keptForCrumbs) - margins
		right = tally(f.Snapshot, room).Then(right)
	}
	return line.Spread(fitBreadcrumbs(crumbs, f.width-right.Width()), right, f.width-1)
}

// breadcrumbs say where the user is, from the context down.
func breadcrumbs(f frame) []string {
	if f.verdict != nil {
		return []string{f.Context, f.verdict.Namespace, f.verdict.String()}
	}
	if r := f.release; r != nil {
		return []string{f.Context, cmp.Or(f.Scope.Namespace, r.Namespace, allNamespaces), r.Target()}
	}
	crumbs := []string{f.Context, cmp.Or(f.Scope.Namespace, allNamespaces)}
	if len(f.Scope.Targets) == 1 {
		crumbs[1] = f.Scope.Targets[0].Namespace
	}
	if f.Scope.Selector != "" {
		crumbs = append(crumbs, f.Scope.Selector)
	}
	return crumbs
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

// tally counts the rollouts in each state, the most urgent first, as far as there is room.
// A deploy that has gone worse than any of its rollouts counts as one more.
func tally(s *store.Snapshot, room int) (counts line.Line) {
	byState := make([]int, len(model.States))
	for _, v := range s.Verdicts {
		if v.Visibility.Reading() {
			return line.New(themes.Muted, "reading pods…  ")
		}
		byState[slices.Index(model.States, v.State)]++
	}
	for _, r := range s.Releases {
		if r.State != model.Complete && r.Count(r.State) == 0 {
			byState[slices.Index(model.States, r.State)]++
		}
	}
	for i, state := range model.States {
		if byState[i] == 0 {
			continue
		}
		count := line.New(themes.States[state].Tone, fmt.Sprintf("%d %s", byState[i], state))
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

func (m *Model) linkBadge() line.Line {
	s := m.snapshot
	if s.Playback != nil {
		return playbackBadge(s.Playback)
	}
	var badge line.Line
	if m.ReadOnly {
		badge = line.New(themes.Muted, "read-only  ")
	}
	if m.WritesRecording && s.Warning == "" {
		badge = badge.Add(themes.Muted, "rec  ")
	}
	switch {
	case s.Link.State == store.Live:
		return badge.Add(themes.Good, "● live")
	case s.Link.Since.IsZero():
		return badge.Add(themes.Muted, "◌ connecting")
	}
	return badge.Add(themes.Bad, "✖ stale "+text.Age(s.Now.Sub(s.Link.Since)))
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

// banners say what is wrong with the picture itself.
func (m *Model) banners() (rows []line.Line) {
	s := m.snapshot
	_, open := m.screens.current()
	add := func(tone themes.Tone, words string) {
		rows = append(rows, line.New(tone, " ! ").Hang().Add(tone, words).Wrap(max(m.width, minWidth)-1)...)
	}
	if cause, _, _ := strings.Cut(s.Link.Problem, "\n"); cause != "" {
		add(themes.Bad, "Not live: "+cause)
	}
	if s.Warning != "" {
		add(themes.Warning, text.Capital(s.Warning))
	}
	if m.Notice != "" {
		add(themes.Warning, m.Notice)
	}
	if open.gone {
		add(themes.Warning, whyGone(s, open.verdict)+"; this is how it was last seen.")
	}
	if len(s.Unseen) > 0 && open.verdict == nil {
		add(themes.Warning, "Unseen, as you may not list them: "+resources(s.Unseen))
	}
	if len(s.Polled) > 0 {
		add(themes.Warning, "Read every 3s, as you may not watch them: "+resources(s.Polled))
	}
	return rows[:min(len(rows), max(m.height, minHeight)/5)]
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

func (m *Model) title() string {
	title := "rolltop"
	if m.snapshot.Link.State == store.Stale {
		title += " (stale)"
	}
	if v := m.screens.verdict(); v != nil {
		return fmt.Sprintf("%s %s - %s", v.State, v.Name, title)
	}
	if _, shown := m.screens.current(); shown.release != nil {
		return fmt.Sprintf("%s %s - %s", shown.release.State, shown.release.Name, title)
	}
	counts := strings.TrimSpace(tally(m.snapshot, 30).String())
	return text.Join(" - ", counts, title)
}
