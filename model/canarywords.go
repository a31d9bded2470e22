package model

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model/text"
)

// String gives a step in a word or two.
func (s CanaryStep) String() string {
	switch {
	case s.Kind == WeightStep:
		return fmt.Sprintf("%d%%", s.Percent)
	case s.Kind == PauseStep && s.Length != nil:
		return "pause " + text.Span(*s.Length)
	}
	return cmp.Or(s.Name, string(s.Kind))
}

// Position is as in "step 2 of 5". It is empty unless the trial is at a step.
func (c *Canary) Position() string {
	if !c.AtStep() {
		return ""
	}
	return fmt.Sprintf("step %d of %d", c.Step+1, len(c.Steps))
}

// Brief fits a row of the list, as in "25%, step 2 of 5: promote?".
func (c *Canary) Brief(now time.Time) string {
	var share string
	if c.Weight != nil {
		share = fmt.Sprintf("%d%%", c.Weight.Set)
	}
	return text.Join(": ", text.Join(", ", share, c.Position()), c.Wait.brief(now))
}

func (w Wait) brief(now time.Time) string {
	switch w.For {
	case AwaitsPods:
		return "starting pods"
	case AwaitsTimer:
		return text.Span(max(0, w.Until.Sub(now))) + " left"
	case AwaitsPromotion:
		return "promote?"
	case AwaitsResume:
		return "paused"
	case AwaitsTraffic:
		return "shifting traffic"
	case AwaitsOther:
		return w.Name
	}
	return string(w.For)
}

// Phrase goes on from "it waits for". It is empty if nothing is waited for.
func (w Wait) Phrase(now time.Time) string {
	switch w.For {
	case AwaitsPods:
		return "its pods"
	case AwaitsTimer:
		return "the pause to end, in " + text.Span(max(0, w.Until.Sub(now)))
	case AwaitsPromotion:
		return "someone to promote it"
	case AwaitsResume:
		return "someone to resume it"
	case AwaitsTraffic:
		return "traffic to shift"
	case AwaitsOther:
		return w.Name
	}
	return text.Join(" ", string(w.For), w.Name)
}

// String says what was measured and what it broke, as in "errors measured 0.31, and needs result < 0.05".
func (c FailedCheck) String() string {
	switch {
	case c.Job.Name != "" && c.Result != CheckErred:
		return fmt.Sprintf("%s ran Job %s, which failed", c.Name, c.Job.Name)
	case c.Result == CheckErred:
		return text.Join(": ", c.Name+" could not be measured", c.Message)
	case c.Value == "":
		return text.Join(": ", c.Name+" did not pass", c.Message)
	case c.Condition == "":
		return fmt.Sprintf("%s measured %s", c.Name, c.Value)
	case c.Forbids:
		return fmt.Sprintf("%s measured %s, and fails on %s", c.Name, c.Value, c.Condition)
	}
	return fmt.Sprintf("%s measured %s, and needs %s", c.Name, c.Value, c.Condition)
}
