package flagger

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/upstream"
)

// Every event of Flagger's has the same reason, so only the words tell them apart.
var (
	advanceEvent     = regexp.MustCompile(`^Advance \S+ canary (weight|iteration) (\d+)`)
	trafficGateEvent = regexp.MustCompile(`^Halt \S+ advancement waiting for traffic increase approval (.+)`)
	hookEvent        = regexp.MustCompile(`(?s)^Halt \S+ advancement (?:pre-rollout|external) check (.+?) failed ?(.*)`)
	metricEvent      = regexp.MustCompile(`^Halt \S+ advancement (.+) (\S+) ([<>]) (\S+)$`)
	noValuesEvent    = regexp.MustCompile(`^Halt advancement no values found for (?:\S+ )?metric:? ([^\s:]+)`)
	queryEvent       = regexp.MustCompile(`(?s)^(?:Metric|Prometheus) query failed(?: for ([^\s:]+))?:? (.*)`)
	templateEvent    = regexp.MustCompile(`(?s)^Metric template (\S+) (.*error: .*)`)
)

// readCheck reads an event that tells of a failed check. ok is false for any other.
func readCheck(message string) (check model.FailedCheck, ok bool) {
	if m := hookEvent.FindStringSubmatch(message); m != nil {
		return model.FailedCheck{Name: "webhook " + m[1], Result: model.CheckFailed, Message: strings.TrimSpace(m[2])}, true
	}
	if m := metricEvent.FindStringSubmatch(message); m != nil {
		needed := map[string]string{"<": "at least ", ">": "at most "}[m[3]]
		return model.FailedCheck{Name: m[1], Result: model.CheckFailed, Value: m[2], Condition: needed + m[4]}, true
	}
	if m := noValuesEvent.FindStringSubmatch(message); m != nil {
		const why = "it has no values, as when the canary gets no traffic"
		return model.FailedCheck{Name: m[1], Result: model.CheckErred, Message: why}, true
	}
	if m := queryEvent.FindStringSubmatch(message); m != nil {
		return model.FailedCheck{Name: cmp.Or(m[1], "a metric"), Result: model.CheckErred, Message: m[2]}, true
	}
	if m := templateEvent.FindStringSubmatch(message); m != nil {
		return model.FailedCheck{Name: "metric template " + m[1], Result: model.CheckErred, Message: m[2]}, true
	}
	return model.FailedCheck{}, false
}

// readEvents finds the checks that failed and why a run was given up, which the status does not say.
func readEvents(r *model.Rollout) {
	c, canary := r.Canary, r.Object.(*Canary)
	if !c.Aborted && c.FailureLimit == 0 {
		return
	}
	events := eventsOfRun(r)
	for _, e := range slices.Backward(events) {
		check, ok := readCheck(e.Message)
		isTold := func(told model.FailedCheck) bool { return told.Name == check.Name }
		if ok && (c.Aborted || c.Failures > 0) && !slices.ContainsFunc(c.FailedChecks, isTold) {
			check.Time, check.Source = e.Last, r.Ref
			c.FailedChecks = append(c.FailedChecks, check)
		}
		gate := trafficGateEvent.FindStringSubmatch(e.Message)
		if gate != nil && c.Wait.For == model.AwaitsAnalysis && e.Last.After(canary.Status.LastTransitionTime.Time) {
			c.Wait = model.Wait{For: model.AwaitsGate, Name: gate[1], Since: canary.Status.LastTransitionTime.Time}
		}
	}
	if c.Aborted {
		readEnding(c, events, intervalOf(&canary.Spec.Analysis))
	}
	if c.Aborted && !failedInPromotion(canary) && !upstream.MayBeThrottled(r.Events[r.UID()]) {
		findFailedStep(c, events)
	}
}

// eventsOfRun returns the Canary's events since its latest run began, oldest first.
func eventsOfRun(r *model.Rollout) []*model.Event {
	began, events := r.Began(), slices.Clone(r.Events[r.UID()])
	for _, e := range events {
		if strings.HasPrefix(e.Message, "New revision detected") {
			began = model.Latest(began, e.Last)
		}
	}
	slices.SortStableFunc(events, func(a, b *model.Event) int {
		return cmp.Or(a.Last.Compare(b.Last), cmp.Compare(a.Message, b.Message))
	})
	return slices.DeleteFunc(events, func(e *model.Event) bool { return e.Last.Before(began) })
}

// readEnding believes only what was said close to the failure. A controller that has sent many events drops the
// later ones, and what is left then tells of an earlier moment.
func readEnding(c *model.Canary, events []*model.Event, interval time.Duration) {
	const leeway = 5 * time.Second
	for _, e := range events {
		if e.Last.Sub(c.AbortedAt).Abs() > leeway {
			continue
		}
		switch says := func(words string) bool { return strings.Contains(e.Message, words) }; {
		case says("failed checks threshold reached"):
			c.AbortMessage, c.Failures = e.Message, c.FailureLimit
		case says("manual webhook invoked"):
			c.AbortMessage, c.Trigger = e.Message, model.ByWebhook
		case says("progress deadline exceeded"), says("not ready: "):
			c.AbortMessage, c.Trigger = e.Message, model.ByDeadline
		}
	}
	isLastWord := len(c.FailedChecks) > 0 && c.AbortedAt.Sub(c.FailedChecks[0].Time) <= interval+c.Pace
	switch {
	case c.Failures > 0:
		c.Trigger = model.ByChecks
	case c.Trigger != "":
		c.FailedChecks = nil
	case isLastWord:
		c.Failures, c.Trigger = c.FailureLimit, model.ByChecks
	default: // the run went on after these
		for i := range c.FailedChecks {
			c.FailedChecks[i].Result = model.CheckTolerated
		}
	}
	if c.Failures == 0 {
		c.FailureLimit = 0 // the count is lost
	}
}

func findFailedStep(c *model.Canary, events []*model.Event) {
	for _, e := range events {
		advance := advanceEvent.FindStringSubmatch(e.Message)
		switch {
		case advance != nil:
			n, _ := strconv.ParseInt(advance[2], 10, 32) // it is all digits
			if advance[1] == "weight" {
				reach(c, int32(n), 0)
			} else {
				reach(c, 0, int32(n))
			}
		case c.Step == model.UnknownStep && !e.Warning:
			reach(c, 0, 0)
		}
	}
}
