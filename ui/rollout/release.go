package rollout

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/screen"
	"github.com/rolltop/rolltop/ui/widget"
)

// mostLogged bounds the rollouts of a release whose logs are read beneath it.
const mostLogged = 3

// A Release draws all of a release's rollouts as one: before and after its deploy, its requests, and its logs.
type Release struct {
	// WithLogs is false where nothing may be read for it, as in the list.
	WithLogs bool
	logs     sideLogs
}

// hasMoved reports whether a member has had another revision with the latest deploy, or since.
func hasMoved(r *model.Release, v *model.Verdict) bool {
	return slices.Contains(r.Changed, v) || v.State == model.Progressing || v.StandingUndo() != nil && slices.Contains(timeline.TakenBack(r), v)
}

// shown has first the members that the deploy changed or that are in trouble, and then those that serve requests.
func shown(r *model.Release) []*model.Verdict {
	rank := func(v *model.Verdict) int {
		switch {
		case v.State != model.Complete || hasMoved(r, v):
			return 0
		case v.Comparison != nil && len(v.Comparison.Course) > 0:
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(r.Members), func(a, b *model.Verdict) int { return rank(a) - rank(b) })
}

// A releaseLayout is how the height is shared out.
type releaseLayout struct{ members, evidence, logs int }

func (s *Release) layOut(f screen.Frame, r *model.Release) (l releaseLayout) {
	const edges, firstMembers = 2, 3
	spare := spareRows(f.Height - edges)
	l.members = spare.take(min(len(r.Members), firstMembers))
	if slices.ContainsFunc(r.Members, hasEvidence) && spare >= leastEvidence {
		l.evidence = spare.take(max(leastEvidence, min(mostEvidence, int(spare)*2/5)))
	}
	l.members += spare.take(len(r.Members) - l.members)
	if spare >= leastLogs && s.WithLogs {
		l.logs = int(spare)
	} else if l.evidence > 0 {
		l.evidence += spare.take(mostEvidence - l.evidence)
	}
	return l
}

// Needs are the logs that View shows.
func (s *Release) Needs(f screen.Frame, r *model.Release) (needs []model.Need) {
	if s.layOut(f, r).logs == 0 {
		return nil
	}
	for _, side := range loggingMembers(f, r) {
		needs = append(needs, side.need())
	}
	return needs
}

func loggingMembers(f screen.Frame, r *model.Release) (sides []loggingSide) {
	for _, v := range shown(r) {
		isWanted := len(sides) < 1 || v.State != model.Complete || hasMoved(r, v)
		if v.New != nil && v.New.Live() && isWanted && len(sides) < min(mostLogged, f.Width/narrowestHalf) {
			sides = append(sides, loggingSide{v, v.New, v.Name + "  " + wording.ShortLabel(v.New)})
		}
	}
	return sides
}

// View fills the frame, as far as there is something to show.
func (s *Release) View(f screen.Frame, r *model.Release) []line.Line {
	layout, members := s.layOut(f, r), shown(r)
	rows := widget.Beside(
		sideOfRelease(f, r, members[:layout.members], true, f.Width/2),
		sideOfRelease(f, r, members[:layout.members], false, f.Width-f.Width/2), f.Width/2)
	if layout.evidence > 0 {
		whole, counted := together(members)
		graph := graphOf(whole, "in "+text.Count(counted, "rollout")+" together", marksOf(members[0]))
		rows = append(rows, widget.Indent(evidence(f, whole, graph, layout.evidence))...)
	}
	if layout.logs > 0 {
		rows = append(rows, s.logs.view(f, loggingMembers(f, r), f.Height-len(rows))...)
	}
	return rows
}

// together also counts the members whose requests were seen.
func together(members []*model.Verdict) (whole *model.Comparison, counted int) {
	var names []string
	of := map[string]compare.Comparison{}
	for _, v := range lists.Filter(members, hasEvidence) {
		names, of[v.Name] = append(names, v.Name), v.Comparison.Comparison
		if len(v.Comparison.Course) > 0 {
			counted++
		}
	}
	return &model.Comparison{Comparison: compare.Together(names, of)}, counted
}

// sideOfRelease has a row for each member, with its version, its pods and its figures.
func sideOfRelease(f screen.Frame, r *model.Release, members []*model.Verdict, isOld bool, width int) []line.Line {
	const barWidth, widthForBars, longestName, longestVersion = 8, 90, 24, 16
	name := func(v *model.Verdict, width int) line.Line { return line.New(themes.Strong, line.Name(v.Name, width)) }
	version := func(v *model.Verdict, _ int) line.Line {
		if isOld && hasMoved(r, v) {
			return line.New(themes.Plain, wording.Version(v.PreviousTemplate()))
		}
		return line.New(themes.Plain, wording.Version(v.Template))
	}
	table := line.Table[*model.Verdict]{
		line.Column[*model.Verdict]{Gap: 2, Cell: name}.Measured(members, 0, longestName),
		line.Column[*model.Verdict]{Gap: 2, Cell: version}.Measured(members, 0, longestVersion),
	}
	var rows []line.Line
	for _, v := range members {
		row := table.Row(v)
		if oldBar, newBar := widget.Bars(v, barWidth, f.Bars(true)); width >= widthForBars && isOld {
			row = row.Then(oldBar.Fit(barWidth + 2))
		} else if width >= widthForBars {
			row = row.Then(newBar.Fit(barWidth + 2))
		}
		figures := figuresOf(v, isOld, width-4-row.Width())
		if isOld && figures.Width() == 0 && !hasMoved(r, v) {
			figures = line.New(themes.Muted, "not changed")
		}
		rows = append(rows, row.Then(figures))
	}
	title, caption := line.New(themes.Strong, "NOW"), line.Line{}
	if isOld {
		title = line.New(themes.Strong, "BEFORE")
	} else if more := len(r.Members) - len(members); more > 0 {
		caption = line.New(themes.Muted, fmt.Sprint(more, " more"))
	}
	return widget.Box(title, caption, widget.Fill(widget.Indent(rows), width-2, len(rows)), width, themes.Border)
}
