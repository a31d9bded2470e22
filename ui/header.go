package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

func (m *Model) header(f frame) line.Line {
	right := m.linkBadge()
	crumbs := []string{f.Context, cmp.Or(f.Scope.Namespace, "all namespaces")}
	if len(f.Scope.Targets) == 1 {
		crumbs[1] = f.Scope.Targets[0].Namespace
	}
	if f.verdict != nil {
		crumbs = []string{f.Context, f.verdict.Namespace, f.verdict.String()}
	} else {
		if f.Scope.Selector != "" {
			crumbs = append(crumbs, f.Scope.Selector)
		}
		right = tally(f.Verdicts, f.width-right.Width()-min(len(strings.Join(crumbs, " > ")), 30)-5).Then(right)
	}
	// The longest part gives way first.
	widths := make([]int, len(crumbs))
	room := f.width - right.Width() - 3*len(crumbs)
	for i, crumb := range crumbs {
		widths[i] = line.Plain("%s", crumb).Width()
		room -= widths[i]
	}
	for ; room < 0; room++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	left, last := line.Space(1), len(crumbs)-1
	for i, crumb := range crumbs[:last] {
		left = left.Add(themes.Plain, line.Name(crumb, widths[i])).Add(themes.Muted, " › ")
	}
	return line.Spread(left.Add(themes.Strong, line.Name(crumbs[last], widths[last])), right, f.width-1)
}

// tally counts the rollouts in each state, the most urgent first, as far as there is room.
func tally(verdicts []*model.Verdict, room int) (counts line.Line) {
	byState := map[model.State]int{}
	for _, v := range verdicts {
		if v.Visibility.Reading() {
			return line.New(themes.Muted, "reading pods…  ")
		}
		byState[v.State]++
	}
	for _, state := range model.States {
		count := line.New(themes.States[state].Tone, fmt.Sprintf("%d %s", byState[state], state))
		if counts.Width() > 0 {
			count = line.New(themes.Muted, " · ").Then(count)
		}
		if byState[state] > 0 {
			if counts.Width()+count.Width() > room {
				break
			}
			counts = counts.Then(count)
		}
	}
	return counts.Then(line.Space(2))
}

func (m *Model) linkBadge() line.Line {
	s := m.snapshot
	var badge line.Line
	if m.ReadOnly && s.Playback == nil {
		badge = line.New(themes.Muted, "read-only  ")
	}
	if m.Recording && s.Warning == "" {
		badge = badge.Add(themes.Muted, "rec  ")
	}
	switch p := s.Playback; {
	case p != nil:
		what, pace := "REPLAY", ""
		if p.Demo {
			what = "DEMO RECORDING"
		}
		if p.Paused {
			pace = " paused"
		} else if p.Speed > 1 {
			pace = fmt.Sprintf(" ×%d", p.Speed)
		}
		if p.Demo {
			return line.New(themes.Warning, "▸ "+what+pace)
		}
		return line.New(themes.Warning, fmt.Sprintf("▸ %s %s/%s%s", what, minutes(p.Position), minutes(p.Length), pace))
	case s.Link.State == store.Live:
		return badge.Add(themes.Good, "● live")
	case s.Link.Since.IsZero():
		return badge.Add(themes.Muted, "◌ connecting")
	}
	return badge.Add(themes.Bad, "✖ stale "+text.Age(s.Now.Sub(s.Link.Since)))
}

func minutes(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// banners say what is wrong with the picture itself.
func (m *Model) banners() (rows []line.Line) {
	s := m.snapshot
	add := func(tone themes.Tone, words string) {
		rows = append(rows, line.New(tone, " ! ").Hang().Add(tone, words).Wrap(max(m.width, minWidth)-1)...)
	}
	if cause, _, _ := strings.Cut(s.Link.Problem, "\n"); cause != "" {
		add(themes.Bad, "Not live: "+cause)
	}
	if s.Warning != "" {
		add(themes.Warning, text.Capital(s.Warning))
	}
	if m.rollout != nil && m.rollout.gone {
		add(themes.Warning, "It does not exist at this moment; this is how it was last seen.")
	}
	if len(s.Unseen) > 0 && m.rollout == nil {
		add(themes.Warning, "Unseen, as you may not list them: "+resources(s.Unseen))
	}
	if len(s.Polled) > 0 {
		add(themes.Warning, "Read every 3s, as you may not watch them: "+resources(s.Polled))
	}
	return rows[:min(len(rows), max(m.height, minHeight)/5)]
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
	if m.rollout != nil {
		return fmt.Sprintf("%s %s - %s", m.rollout.verdict.State, m.rollout.verdict.Name, title)
	}
	counts := strings.TrimSpace(tally(m.snapshot.Verdicts, 30).String())
	return text.Join(" - ", counts, title)
}
