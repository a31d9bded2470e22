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

// Position is as in "step 2 of 5". It is empty unless the canary is at a step.
func (c *Canary) Position() string {
	if !c.AtStep() {
		return ""
	}
	if c.Steps[c.Step].Kind == AnalysisStep && c.Iterations > 0 {
		return fmt.Sprintf("iteration %d of %d", c.Iteration, c.Iterations)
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
	case AwaitsDecision:
		return "inconclusive"
	case AwaitsRestart:
		return "restarting its pods"
	case AwaitsResume:
		return "paused"
	case AwaitsTraffic:
		return "shifting traffic"
	case AwaitsGate:
		return "gate " + w.Name
	case AwaitsController:
		return "waits for " + w.Name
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
	case AwaitsDecision:
		return "someone to decide"
	case AwaitsRestart:
		return "its pods to be restarted"
	case AwaitsResume:
		return "someone to resume it"
	case AwaitsTraffic:
		return "traffic to shift"
	case AwaitsGate:
		return "webhook " + w.Name + " to approve"
	case AwaitsOther, AwaitsController:
		return w.Name
	}
	return text.Join(" ", string(w.For), w.Name)
}

// String says what was measured and what it broke, as in "errors measured 0.31, and needs result < 0.05".
func (c FailedCheck) String() string {
	const longestMessage = 240
	switch {
	case c.Job.Name != "" && c.Result != CheckErred:
		return fmt.Sprintf("%s ran Job %s, which failed", c.Name, c.Job.Name)
	case c.Result == CheckErred:
		return text.Join(": ", c.Name+" could not be measured", text.Excerpt(c.Message, longestMessage))
	case c.Value == "":
		return text.Join(": ", c.Name+" did not pass", text.Excerpt(c.Message, longestMessage))
	case c.Condition == "":
		return fmt.Sprintf("%s measured %s", c.Name, c.Value)
	case c.Forbids:
		return fmt.Sprintf("%s measured %s, and fails on %s", c.Name, c.Value, c.Condition)
	}
	return fmt.Sprintf("%s measured %s, and needs %s", c.Name, c.Value, c.Condition)
}

// Account is String, and how often it happened.
func (c FailedCheck) Account() string {
	if c.Failed == 0 || c.Measured <= 1 {
		return c.String()
	}
	return fmt.Sprintf("%s (%d of %d measurements failed; %d may)", c, c.Failed, c.Measured, c.Allowed)
}

// Brief fits a row of the list.
func (c FailedCheck) Brief() string {
	switch {
	case c.Result == CheckErred:
		return c.Name + " could not be measured"
	case c.Value != "":
		return c.Name + " measured " + c.Value
	}
	return c.Name + " did not pass"
}

// Outline lists the steps in a sentence.
func (c *Canary) Outline() string {
	names := make([]string, len(c.Steps))
	for i, step := range c.Steps {
		names[i] = step.String()
	}
	return text.List(names, 6)
}

// StableLabel names the stable revision in a sentence.
func (c *Canary) StableLabel() string {
	if c.Stable == nil {
		return "the stable revision"
	}
	return c.Stable.Label()
}
