package rollout

import (
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// sideLogs shows the ends of several revisions' logs, next to each other.
type sideLogs struct{ views [mostLogged]wording.LogView }

// A loggingSide is a revision whose pods' logs are shown.
type loggingSide struct {
	rollout  *model.Verdict
	revision *model.Revision
	title    string
}

func (s loggingSide) need() model.Need { return model.NeedSideLog(s.rollout.Rollout, s.revision) }

// loggingSides returns the old revision if it has pods, and the new one.
func loggingSides(v *model.Verdict) (sides []loggingSide) {
	if i := slices.IndexFunc(v.Old, (*model.Revision).Live); i >= 0 {
		sides = append(sides, loggingSide{v, v.Old[i], wording.ShortLabel(v.Old[i])})
	}
	if v.New != nil && v.New.Live() {
		sides = append(sides, loggingSide{v, v.New, wording.ShortLabel(v.New)})
	}
	return sides
}

func (s *sideLogs) view(f screen.Frame, sides []loggingSide, height int) (rows []line.Line) {
	const mostRead = 300 // more than fills any window, and quick to draw
	for i, side := range sides {
		left := f.Width * i / len(sides)
		width := f.Width*(i+1)/len(sides) - left
		answer := f.Answer(side.need().Query)
		lines := s.views[i].Lines(answer.SideLines[max(0, len(answer.SideLines)-mostRead):], wording.PodSuffix, f.Time)
		lines = append(lines, wording.LogEnding(answer, len(lines))...)
		lines = widget.Indent(lines[max(0, len(lines)-(height-2)):])
		title := line.New(themes.Strong, "Logs").Add(themes.Plain, "  "+side.title)
		rows = widget.Beside(rows, widget.Box(title, line.Line{}, widget.Fill(lines, width-3, height-2), width, themes.Border), left)
	}
	return rows
}
