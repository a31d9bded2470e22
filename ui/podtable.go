package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// A column of the pod table. Those that do not fit are left out, the last in rank first.
type column struct {
	title string
	width int
	right bool
	cell  func(subject) string
}

func (s *side) columns(f frame, visible []subject, width int) []column {
	v, metrics := f.verdict, f.Answer(metricsOf(f.verdict))
	usage := func(p subject) (cpu, memory string) {
		if used, ok := metrics.Usage[p.pod.Name]; ok {
			return wording.Usage(used, p.pod.Limit())
		}
		return "-", "-"
	}
	// Pods of one revision differ only at the end of their names.
	name := column{title: "POD", cell: func(p subject) string {
		if v.StableNames || p.pod.Name[strings.LastIndex(p.pod.Name, "-")+1:] == "" {
			return p.pod.Name
		}
		return p.pod.Name[max(strings.LastIndex(p.pod.Name, "-")+1, len(p.pod.Name)-5):]
	}}
	state := column{title: "STATE", cell: func(p subject) string { return p.pod.Status() }}
	optional := []column{
		{title: "AGE", right: true, cell: func(p subject) string { return text.Age(f.now.Sub(p.pod.Created)) }},
		{title: "RESTARTS", right: true, cell: func(p subject) string { return fmt.Sprint(p.pod.Restarts()) }},
	}
	if len(s.revisions) > 1 {
		optional = slices.Insert(optional, 0, column{title: "REV", right: true, cell: func(p subject) string { return fmt.Sprint(p.revision.Number) }})
	}
	node := column{title: "NODE", cell: func(p subject) string { return p.pod.Node }}
	if v.OnePerNode {
		optional = slices.Insert(optional, 0, node)
	}
	if len(metrics.Usage) > 0 {
		optional = append(optional,
			column{title: "MEMORY", right: true, cell: func(p subject) string { _, memory := usage(p); return memory }},
			column{title: "CPU", right: true, cell: func(p subject) string { cpu, _ := usage(p); return cpu }})
	}
	if !v.OnePerNode {
		optional = append(optional, node)
	}

	measure := func(c column, least, most int) column {
		c.width = max(len(c.title), least)
		for _, p := range visible {
			c.width = max(c.width, min(len(c.cell(p)), most))
		}
		return c
	}
	name = measure(name, 5, width/3)
	state = measure(state, 12, width-name.width-1)
	chosen, room := []column{name, state}, width-name.width-state.width-1
	for _, c := range optional {
		if c = measure(c, 0, max(12, width/4)); c.width >= room {
			break
		}
		chosen, room = append(chosen, c), room-c.width-1
	}
	order := []string{"POD", "REV", "STATE", "RESTARTS", "AGE", "CPU", "MEMORY", "NODE"}
	slices.SortFunc(chosen, func(a, b column) int { return slices.Index(order, a.title) - slices.Index(order, b.title) })
	for i := range chosen {
		spare := min((room+len(chosen)-i-1)/(len(chosen)-i), 2)
		chosen[i].width, room = chosen[i].width+spare, room-spare
	}
	return chosen
}

func (s *side) table(f frame, width, height int, active bool) []line.Line {
	if len(s.pods) == 0 {
		return []line.Line{line.New(themes.Muted, " "+s.emptiness(f.verdict))}
	}
	rows := height - 1
	if len(s.pods) > rows && rows > 1 {
		rows--
	}
	s.top = scrolled(s.top, s.at, rows, len(s.pods))
	visible := s.pods[s.top:min(len(s.pods), s.top+rows)]
	columns := s.columns(f, visible, width-4)
	row := func(lead line.Line, cell func(column) line.Line) line.Line {
		for i, c := range columns {
			if c.right {
				lead = lead.Then(cell(c).Right(c.width), line.Space(1))
			} else if i > 0 && columns[i-1].right && lead.Width()+c.width < width-1 {
				lead = lead.Then(line.Space(1), cell(c).Fit(c.width))
			} else {
				lead = lead.Then(cell(c).Fit(c.width + 1))
			}
		}
		return lead
	}
	lines := []line.Line{row(line.Space(3), func(c column) line.Line { return line.New(themes.Muted, c.title) })}
	for i, p := range visible {
		mark, lead, nameTone := themes.Pods[f.verdict.PodState(p.pod)], line.Space(1), themes.Plain
		if active && s.top+i == s.at {
			lead, nameTone = line.New(themes.Accent, "▸"), themes.Accent
		}
		tones := map[string]themes.Tone{"POD": nameTone, "NODE": themes.Muted}
		if mark.Tone != themes.Good {
			tones["STATE"] = mark.Tone
		}
		lines = append(lines, row(lead.Then(line.Mark(mark), line.Space(1)), func(c column) line.Line {
			return line.New(tones[c.title], line.Name(c.cell(p), c.width))
		}))
	}
	if len(visible) < len(s.pods) {
		lines = append(lines, line.New(themes.Muted, "   "+s.others(f.verdict, len(visible))))
	}
	return lines
}

func (s *side) others(v *model.Verdict, shown int) string {
	hidden := slices.Concat(s.pods[:s.top], s.pods[s.top+shown:])
	unready := 0
	for _, p := range hidden {
		if !model.Serving(p.pod) || v.PodState(p.pod) == model.PodFailing {
			unready++
		}
	}
	if unready == 0 {
		return fmt.Sprintf("%d more, all ready", len(hidden))
	}
	if unready == len(hidden) {
		return fmt.Sprintf("%d more, not ready", unready)
	}
	return fmt.Sprintf("%d more, %d of them not ready", len(hidden), unready)
}

func (s *side) emptiness(v *model.Verdict) string {
	switch {
	case v.Visibility.Reading():
		return "reading…"
	case !v.Visibility.Pods.Seen():
		return "pods unseen: " + string(v.Visibility.Pods)
	case !v.Visibility.Revisions.Seen():
		return "revisions unseen: " + string(v.Visibility.Revisions)
	case len(s.revisions) > 0:
		return "no pods"
	case v.RevisionsOwnPods:
		return "no ReplicaSet for this template"
	}
	return "no revision for this template"
}
