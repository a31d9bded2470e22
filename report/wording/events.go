package wording

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// Events lists events with their repeats folded, the newest first.
func Events(events []*model.Event, visibility model.Status, now time.Time) (lines []line.Line) {
	if !visibility.Seen() {
		return []line.Line{unavailable("Events", model.Answer{Status: visibility})}
	}
	if len(events) == 0 {
		return []line.Line{line.New(themes.Muted, "No events. The cluster keeps them for about an hour.")}
	}
	for _, e := range slices.Backward(model.FoldEvents(events)) {
		mark := themes.Mark{Glyph: " ", Tone: themes.Strong}
		if e.Warning {
			mark = themes.Grades[model.Caution]
		}
		about := e.Kind.Lower() + "/" + e.Name
		if len(e.Objects) > 1 {
			about = text.Count(len(e.Objects), e.Kind.Lower())
		}
		if e.Count > 1 {
			about += fmt.Sprint(", ×", e.Count)
			if span := e.Last.Sub(e.First); span >= time.Second {
				about += " in " + text.Age(span)
			}
		}
		lead := line.New(themes.Muted, text.Age(now.Sub(e.Last))).Right(4).Add(mark.Tone, " "+mark.Glyph+" ").Hang()
		lines = append(lines, lead.Add(mark.Tone, e.Reason).Add(themes.Muted, "  "+about),
			line.Space(lead.Width()).Hang().Add(themes.Plain, text.Excerpt(e.Message, 1500)))
	}
	return lines
}

func unavailable(what string, answer model.Answer) line.Line {
	tone := themes.Warning
	if answer.Status == model.Pending {
		tone = themes.Muted
	}
	return line.New(tone, what+": "+UnavailableReason(answer))
}

// UnavailableReason says why there is nothing to show.
func UnavailableReason(a model.Answer) string {
	switch a.Status {
	case model.Pending:
		return "reading…"
	case model.Forbidden:
		return "unseen: you do not have permission to read it"
	case model.LeftOut:
		return "left out (--no-logs)"
	case model.Withheld:
		return "judged, and not shown (--no-log-text)"
	case model.Absent, model.Failed:
		return "not available: " + a.Error
	default:
		return string(a.Status)
	}
}
