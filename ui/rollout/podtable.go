package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

type podRow struct {
	screen.Selection
	mark        themes.Mark
	underCursor bool
}

// The ranks of the columns that go where room is short, the last first.
const (
	rankNodeOfDaemon = iota + 1
	rankRevision
	rankAge
	rankRestarts
	rankMemory
	rankCPU
	rankNode
)

func (s *side) table(f screen.Frame, width, height int, active bool) []line.Line {
	v := f.Verdict
	if len(s.pods) == 0 {
		return widget.Remark(" " + s.whyEmpty(f))
	}
	var rows []podRow
	from, to := s.cursor.Window(len(s.pods), height)
	for i := from; i < to; i++ {
		row := podRow{s.pods[i], themes.Pods[v.PodState(s.pods[i].Pod)], active && i == s.cursor.At}
		if widget.IsReadyAndFailing(v, row.Pod) {
			row.mark = themes.ReadyAndFailing
		}
		rows = append(rows, row)
	}
	lead := line.Column[podRow]{Width: 2, Gap: 1, Cell: func(r podRow, _ int) line.Line {
		lead, _ := widget.Pointer(r.underCursor)
		return lead.Then(line.Mark(r.mark))
	}}
	table := slices.Insert(s.columns(f, rows, width-4), 0, lead)
	lines := []line.Line{table.Header()}
	for _, row := range rows {
		lines = append(lines, table.Row(row))
	}
	if len(rows) < len(s.pods) {
		lines = append(lines, widget.Remark("   "+hiddenPods(v, slices.Concat(s.pods[:from], s.pods[to:])))...)
	}
	return lines
}

func (s *side) columns(f screen.Frame, rows []podRow, width int) line.Table[podRow] {
	v := f.Verdict
	name := line.Column[podRow]{Title: "POD", Gap: 1, Cell: func(r podRow, width int) line.Line {
		_, tone := widget.Pointer(r.underCursor)
		return line.New(tone, line.Name(shortPodName(v, r.Pod.Name), width))
	}}.Measured(rows, 5, width/3)
	state := line.Column[podRow]{Title: "STATE", Gap: 1, Cell: func(r podRow, width int) line.Line {
		tone := r.mark.Tone
		if tone == themes.Good {
			tone = themes.Plain
		}
		if r.mark == themes.ReadyAndFailing {
			return line.New(tone, line.Name("Ready, fails", width))
		}
		return line.New(tone, line.Name(r.Pod.Status(), width))
	}}.Measured(rows, 12, width-name.Width-1)
	widest := max(12, width/4)
	figure := func(title string, rank int, of func(podRow) string) line.Column[podRow] {
		cell := func(r podRow, _ int) line.Line { return line.New(themes.Plain, of(r)) }
		column := line.Column[podRow]{Title: title, Gap: 1, AlignRight: true, Rank: rank, Cell: cell}
		return column.Measured(rows, 0, widest)
	}

	table := line.Table[podRow]{name}
	if len(s.revisions) > 1 {
		revision := figure("REV", rankRevision, func(r podRow) string { return fmt.Sprint(r.Revision.Number) })
		revision.Gap = 2
		table = append(table, revision)
	}
	table = append(table, state,
		figure("RESTARTS", rankRestarts, func(r podRow) string { return fmt.Sprint(r.Pod.Restarts()) }),
		figure("AGE", rankAge, func(r podRow) string { return text.Age(f.Time.Sub(r.Pod.Created)) }))
	if metrics := f.Answer(screen.MetricsOf(v)); len(metrics.Usage) > 0 {
		table = append(table,
			figure("CPU", rankCPU, func(r podRow) string { return usageOf(r.Pod, metrics).cpu }),
			figure("MEMORY", rankMemory, func(r podRow) string { return usageOf(r.Pod, metrics).memory }))
	}
	node := line.Column[podRow]{Title: "NODE", Rank: rankNode, Cell: func(r podRow, width int) line.Line {
		return line.New(themes.Muted, line.Name(r.Pod.Node, width))
	}}.Measured(rows, 0, widest)
	if v.OnePerNode {
		node.Rank = rankNodeOfDaemon
	}
	table = append(table, node).Within(width)
	if last := len(table) - 1; table[last].Title == node.Title && table.Width() < width {
		table[last-1].Gap++ // a name stands close to a figure that is set to the right
	}
	return table.Widened(width, 2)
}

// shortPodName keeps the end, which is where the pods of one revision differ.
func shortPodName(v *model.Verdict, name string) string {
	const generated = 5
	suffix := name[strings.LastIndex(name, "-")+1:]
	if v.StableNames || suffix == "" {
		return name
	}
	return suffix[max(0, len(suffix)-generated):]
}

type podUsage struct{ cpu, memory string }

func usageOf(pod *model.Pod, metrics model.Answer) podUsage {
	used, measured := metrics.Usage[pod.Name]
	if !measured {
		return podUsage{"-", "-"}
	}
	cpu, memory := wording.Usage(used, pod.Limit())
	return podUsage{cpu, memory}
}

func hiddenPods(v *model.Verdict, hidden []screen.Selection) string {
	unready := 0
	for _, p := range hidden {
		if !model.Serving(p.Pod) || v.PodState(p.Pod) == model.PodFailing {
			unready++
		}
	}
	fails := func(p screen.Selection) bool { return widget.IsReadyAndFailing(v, p.Pod) }
	if unready == 0 && slices.ContainsFunc(hidden, fails) {
		return fmt.Sprintf("%d more, with failures", len(hidden))
	}
	switch unready {
	case 0:
		return fmt.Sprintf("%d more, all ready", len(hidden))
	case len(hidden):
		return fmt.Sprintf("%d more, not ready", unready)
	}
	return fmt.Sprintf("%d more, %d of them not ready", len(hidden), unready)
}

func (s *side) whyEmpty(f screen.Frame) string {
	switch v := f.Verdict; {
	case v.Visibility.Reading():
		return "reading…"
	case !v.Visibility.Pods.Seen():
		return "pods unseen: " + string(v.Visibility.Pods)
	case !v.Visibility.Revisions.Seen():
		return "revisions unseen: " + string(v.Visibility.Revisions)
	case !s.goneAt.IsZero():
		return "gone at " + wording.Clock(s.goneAt, f.Time)
	case len(s.revisions) > 0:
		return "no pods"
	case v.RevisionsOwnPods:
		return "no ReplicaSet for this template"
	}
	return "no revision for this template"
}
