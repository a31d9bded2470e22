package wording

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

const stepSeparator = " › "

// Steps is the strip of a canary's steps. Where it is too wide, it keeps those around the present one.
// It is empty unless a revision is unpromoted.
func Steps(c *model.Canary, width int) line.Line {
	if !c.HasSteps() {
		return line.Line{}
	}
	present := min(max(c.Step, 0), len(c.Steps)-1)
	from, to := 0, len(c.Steps)
	for to-from > 1 && stripOf(c, from, to).Width() > width {
		// What is to come matters more than what has passed.
		if passed, coming := present-from, to-1-present; passed > 0 && 2*passed > coming {
			from++
		} else {
			to--
		}
	}
	return stripOf(c, from, to)
}

func stripOf(c *model.Canary, from, to int) (strip line.Line) {
	if from > 0 {
		strip = strip.Add(themes.Muted, fmt.Sprint(from, " more", stepSeparator))
	}
	for i := from; i < to; i++ {
		if i > from {
			strip = strip.Add(themes.Muted, stepSeparator)
		}
		strip = strip.Then(stepInStrip(c, i))
	}
	if left := len(c.Steps) - to; left > 0 {
		strip = strip.Add(themes.Muted, fmt.Sprint(stepSeparator, left, " more"))
	}
	return strip
}

func stepInStrip(c *model.Canary, i int) line.Line {
	name := c.Steps[i].String()
	switch {
	case i < c.Step:
		return line.Mark(themes.Grades[model.Passed]).Add(themes.Muted, " "+name)
	case i > c.Step:
		return line.New(themes.Plain, name)
	}
	mark := themes.States[model.Progressing]
	switch {
	case c.Aborted:
		mark = themes.States[model.Stuck]
	case c.AwaitsPerson():
		mark = themes.States[model.Held]
	}
	return line.New(mark.Tone, "["+mark.Glyph+" "+name+"]")
}

// CanaryProgress gives the step, the weight set and reached, and the failed checks.
func CanaryProgress(v *model.Verdict) string {
	c := v.Canary
	parts := []string{text.Join(" ", string(c.Style), c.Position())}
	switch {
	case v.PromotesByCopy && c.Running && c.Wait.For != model.AwaitsController:
		parts = []string{text.Join(", ", c.Phase, c.Position())}
	case v.PromotesByCopy:
		parts = []string{text.Join(": ", c.Tool, c.Phase)}
	case !c.Unpromoted:
		return string(c.Style)
	case c.Aborted:
		parts = []string{string(c.Style) + " aborted"}
	}
	if w := c.Weight; w != nil && (w.Set > 0 || w.Reached > 0) {
		parts = append(parts, weight(*w))
	}
	if c.FailureLimit > 0 {
		parts = append(parts, fmt.Sprintf("failed checks %d of %d", c.Failures, c.FailureLimit))
	}
	return text.Join(" · ", parts...)
}

func weight(w model.Weight) string {
	of := "pods"
	if w.Routed {
		of = "traffic"
	}
	if w.Set == w.Reached {
		return fmt.Sprintf("%d%% of %s", w.Set, of)
	}
	return fmt.Sprintf("%d%% set, %d%% of %s", w.Set, w.Reached, of)
}

// Sides names the old revisions and the new one.
func Sides(v *model.Verdict) (old, current string) {
	c := v.Canary
	if !c.IsUnpromoted() || slices.ContainsFunc(v.Old, func(r *model.Revision) bool { return r != c.Stable && r.Live() }) {
		return "OLD", "NEW"
	}
	if v.PromotesByCopy {
		return "PRIMARY", "CANARY"
	}
	if c.Style == model.BlueGreen {
		return "STABLE", "NEW"
	}
	return "STABLE", "CANARY"
}
