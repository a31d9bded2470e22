package wording

import (
	"fmt"

	"github.com/rolltop/rolltop/model"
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
