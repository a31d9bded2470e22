package wording

import (
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// SideLog gives the answer to model.NeedSideLog: a line for each of the log's, with its time and where it is from.
func SideLog(answer model.Answer, errorsOnly bool, now time.Time) (lines []line.Line) {
	severalContainers := slices.ContainsFunc(answer.SideLines, func(l model.SideLine) bool {
		return l.Container != answer.SideLines[0].Container
	})
	for _, l := range answer.SideLines {
		if errorsOnly && !l.Failure {
			continue
		}
		// The pods of one revision differ only after the last hyphen.
		origin, tone := l.Pod[strings.LastIndex(l.Pod, "-")+1:], themes.Plain
		if severalContainers {
			origin += "/" + l.Container
		}
		if l.Failure {
			tone = themes.Bad
		}
		lines = append(lines, line.New(themes.Muted, Clock(l.Time, now)+" ").Add(themes.Accent, origin+" ").Hang().
			Add(tone, strings.ReplaceAll(l.Text.String(), "\t", "    ")))
	}
	switch {
	case answer.Status != model.Present:
		return append(lines, unavailable("Logs", answer))
	case answer.Error != "":
		return append(lines, line.New(themes.Muted, "("+answer.Error+")"))
	case len(lines) > 0:
		return lines
	case len(answer.SideLines) > 0:
		return []line.Line{line.New(themes.Muted, "(no errors in what has been read)")}
	}
	return []line.Line{line.New(themes.Muted, "(no pod of this revision has logged anything)")}
}

// SideLogCaveat is for the title of a side's log. It is empty if no line has been passed over.
func SideLogCaveat(answer model.Answer) string {
	if answer.Skipped {
		return "too fast: sampled"
	}
	return ""
}
