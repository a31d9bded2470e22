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
	if m.showsSeveral() {
		return m.headerOfSeveral(f)
	}
	right, crumbs := m.linkBadge(), breadcrumbs(f)
	if f.verdict == nil && f.release == nil {
		right = tally(f.Snapshot, roomForCounts(f, crumbs, right)).Then(right)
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

// tally counts the rollouts in each state.
func tally(s *store.Snapshot, room int) line.Line {
	if isReadingPods(s) {
		return line.New(themes.Muted, "reading pods…  ")
	}
	counts := stateCounts{}
	counts.add(s)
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

func (m *Model) modeBadge(readOnly bool) (badge line.Line) {
	if readOnly {
		badge = line.New(themes.Muted, "read-only  ")
	}
	if m.WritesRecording && m.snapshot.Warning == "" {
		badge = badge.Add(themes.Muted, "rec  ")
	}
	return badge
}

func (m *Model) linkBadge() line.Line {
	s := m.snapshot
	if s.Playback != nil {
		return playbackBadge(s.Playback)
	}
	badge := m.modeBadge(m.ReadOnly)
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
	s, width, room := m.snapshot, max(m.width, minWidth)-1, max(m.height, minHeight)/5
	if m.showsSeveral() {
		return m.bannersOfSeveral(width, room)
	}
	_, open := m.screens.current()
	add := func(tone themes.Tone, words string) {
		rows = append(rows, banner(tone, words).Wrap(width)...)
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
	return rows[:min(len(rows), room)]
}

func banner(tone themes.Tone, words string) line.Line {
	return line.New(tone, " ! ").Hang().Add(tone, words)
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
	if m.showsSeveral() {
		if dead := m.countLinks(store.Stale); dead > 0 {
			title += fmt.Sprintf(" (%d not live)", dead)
		}
		return text.Join(" - ", strings.TrimSpace(m.countsOfSeveral().line(30).String()), title)
	}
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
