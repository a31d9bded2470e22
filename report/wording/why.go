package wording

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// Why is the whole verdict with its evidence. context is named in the commands unless it is empty.
func Why(v *model.Verdict, now time.Time, hints Hints, context string) []line.Line {
	lines := []line.Line{Headline(v, now), {}}
	for _, row := range WholeSummary(v, now, hints) {
		lines = append(lines, row.Line)
	}
	lines = append(lines, Evidence(v)...)
	if commands := Commands(v, context); len(commands) > 0 {
		lines = append(lines, heading("Commands")...)
		for _, command := range commands {
			lines = append(lines, line.Space(2).Hang().Command(themes.Plain, command))
		}
	}
	return slices.Concat(lines, heading("Timeline"), Timeline(v, now))
}

// Evidence is the cluster's own words behind each cause.
func Evidence(v *model.Verdict) (lines []line.Line) {
	bullet := line.Plain("· ").Hang()
	for _, cause := range v.Causes {
		if len(cause.Evidence)+len(cause.Pods) == 0 {
			continue
		}
		lines = append(lines, heading("Evidence for "+string(cause.ID))...)
		if len(cause.Pods) > 0 {
			lines = append(lines, bullet.Add(themes.Plain, text.Count(len(cause.Pods), "pod")+": "+text.List(cause.Pods, 6)))
		}
		for _, evidence := range cause.Evidence {
			lines = append(lines, bullet.Add(themes.Plain, evidence))
		}
	}
	return lines
}

// Commands are the next steps of all causes, ready to paste.
func Commands(v *model.Verdict, context string) (commands []string) {
	for _, cause := range v.Causes {
		for _, command := range cause.Commands {
			if written := text.Join("   ", command.In(context), command.Warning()); !slices.Contains(commands, written) {
				commands = append(commands, written)
			}
		}
	}
	return commands
}
