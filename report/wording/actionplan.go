package wording

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// BatchTitle names what a batch acts on, and where.
func BatchTitle(b *plan.Batch, context string) string {
	return fmt.Sprintf("%s %s on %s", text.Capital(string(b.Action)), b.Subject, context)
}

// Batch shows every plan with its checks, and then what is left alone. answers has a list for each plan, in which
// one with no grade is still awaited. commandContext is the context that a kubectl command has to name, if any.
func Batch(b *plan.Batch, answers [][]model.Check, context, commandContext string) (lines []line.Line) {
	for i, p := range b.Plans {
		if i > 0 {
			lines = append(lines, line.Line{})
		}
		lines = append(lines, line.New(themes.Accent, Title(p, context)), line.New(themes.Strong, p.Effect))
		lines = append(lines, Changes(p.Changes)...)
		for _, check := range p.Findings(answers[i]) {
			if check.Grade == "" {
				lines = append(lines, line.New(themes.Muted, "… checking "+check.Text))
			} else {
				lines = append(lines, Check(check))
			}
		}
		lines = append(lines, SameAs(p, commandContext)...)
	}
	if len(b.Plans) > 0 && len(b.Warnings)+len(b.LeftAlone) > 0 {
		lines = append(lines, line.Line{})
	}
	for _, warning := range b.Warnings {
		lines = append(lines, Check(warning))
	}
	return append(lines, leftAlone(b.LeftAlone)...)
}

// WhyBlocked says why a batch that a check has blocked takes more than the usual confirmation.
func WhyBlocked(b *plan.Batch, answers [][]model.Check) string {
	var grave model.Objections
	for i, p := range b.Plans {
		grave = append(grave, slices.DeleteFunc(p.Objections(answers[i]), func(o model.Objection) bool { return o.Gravity < model.Grave })...)
	}
	switch {
	case grave.OfKind(model.DataLost) != nil:
		return "This deletes data."
	case grave.OfKind(model.CapacityLost) != nil:
		return "This removes replicas."
	case grave.OfKind(model.EditLost) != nil:
		return "This reverts changes made outside Helm."
	case grave.OfKind(model.OtherWriter) != nil:
		return "Helm may still be at work."
	case len(grave) == 1 && grave[0].Kind == model.NotChecked:
		return "A check got no answer."
	}
	return "This is not expected to work."
}

// leftAlone tells each reason once.
func leftAlone(all []plan.LeftAlone) (lines []line.Line) {
	var reasons []string
	names := map[string][]string{}
	for _, left := range all {
		if !slices.Contains(reasons, left.Why) {
			reasons = append(reasons, left.Why)
		}
		names[left.Why] = append(names[left.Why], left.Ref.String())
	}
	for _, why := range reasons {
		words := text.List(names[why], 8) + ": " + why
		lines = append(lines, line.New(themes.Muted, "left alone: ").Hang().Add(themes.Plain, words))
	}
	return lines
}

// Outcome is a line on what came of one plan.
func Outcome(record model.ActionRecord) model.Check {
	check := model.Check{Grade: model.Fails, Text: record.Target.String() + ": " + record.String()}
	if record.Outcome.Succeeded() {
		check.Grade = model.Passed
	} else if record.Outcome == model.NotTried {
		check.Grade = model.Caution
	}
	return check
}
