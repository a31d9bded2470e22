package wording

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// Changes gives each change a row, with its values whole.
func Changes(changes []model.Difference) (lines []line.Line) {
	const widest = 28
	column := 0
	name := func(c model.Difference) line.Line {
		return line.Space(2).Add(themes.Muted, text.Join("  ", c.Container, c.Field))
	}
	for _, c := range changes {
		column = min(max(column, name(c).Width()), widest)
	}
	for _, c := range changes {
		from, to := podspec.Values(c)
		l := name(c).Fit(max(column, name(c).Width()) + 2).Hang()
		switch {
		case podspec.IsChecksum(c): // its values tell a reader nothing
			l = l.Add(themes.Strong, "config changed")
		case from == "":
			l = l.Add(themes.Muted, "(none) → ").Add(themes.Strong, to)
		case to == "":
			l = l.Add(themes.Plain, from+" → ").Add(themes.Muted, "(none)")
		default:
			l = l.Add(themes.Plain, from+" → ").Add(themes.Strong, to)
		}
		lines = append(lines, l)
	}
	return lines
}

// lastRollout returns the last time that a revision was rolled out. It is empty for one that is known only from its pods.
func lastRollout(changes []history.Entry, revision *model.Revision) history.Entry {
	for _, e := range slices.Backward(changes) {
		if e.Revision == revision {
			return e
		}
	}
	return history.Entry{}
}

// Revision is a row of the list of revisions. changes are the workload's.
func Revision(v *model.Verdict, revision *model.Revision, changes []history.Entry, now time.Time) line.Line {
	last := lastRollout(changes, revision)
	role, rejection := line.Line{}, v.Rejection(revision)
	switch serving := revision.Count(model.Serving); {
	case revision == v.New:
		role = line.New(themes.Accent, "current")
	case serving > 0:
		role = line.New(themes.Good, fmt.Sprint(serving, " serving"))
	case v.SeenFailing(revision) || last.Fate == history.Failed:
		role = line.New(themes.Bad, "failed")
	case rejection != nil || last.Fate == history.Undone:
		role = line.New(themes.Bad, "undone")
	case revision.Live():
		role = line.New(themes.Warning, "not serving")
	}
	number, age, cause := revision.Name, "", ""
	if revision.Number > 0 {
		number = fmt.Sprint("rev ", revision.Number)
	}
	if revision.Object != nil {
		cause = mask.Text(model.ChangeCause(revision.Object))
	}
	if last.OfTemplate() {
		age = Ago(last.When, now)
	}
	if rejection != nil {
		cause = text.Join("  ", "undone "+rejection.Account(now), cause)
	}
	if last.OfTemplate() && last.Repeats != nil {
		cause = text.Join("  ", "("+Deed(last)+")", cause)
	}
	return line.New(themes.Strong, number).Fit(max(8, len(number)+1)).
		Then(role.Fit(12), line.New(themes.Muted, age).Right(4)).
		Add(themes.Plain, "  "+Images(revision)).Add(themes.Muted, "  "+cause)
}

// Title names an action's workload, namespace and context.
func Title(p *plan.Plan, context string) string {
	return fmt.Sprintf("%s %s in %s on %s", p.Title, p.From.Ref, p.From.Namespace, context)
}

// Check is one line of a confirmation.
func Check(check model.Check) line.Line {
	return line.Mark(themes.Grades[check.Grade]).Add(themes.Plain, " ").Hang().Add(themes.Plain, check.Text)
}

// SameAs gives a plan's side effects, and the kubectl commands that do the same to the pods.
func SameAs(p *plan.Plan, context string) (lines []line.Line) {
	if len(p.Also) > 0 {
		lines = append(lines, line.New(themes.Muted, "   also: ").Hang().Add(themes.Muted, text.Join("; ", p.Also...)))
	}
	if p.Runs != "" {
		lines = append(lines, line.New(themes.Muted, "   runs: ").Hang().Command(themes.Muted, p.Runs))
	}
	label := "same as: "
	for _, command := range p.Kubectl {
		lines = append(lines, line.New(themes.Muted, label).Hang().Command(themes.Muted, command.In(context)))
		label = "   then: "
	}
	return lines
}
