package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeAnalysisFailed = declare(Cause{
		ID: "analysis-failed", Stage: Releasing,
		Meaning: "A canary's controller has given it up, since a metric, a Job or a webhook failed or could not be run.",
		Fix:     "Deploy a fix.",
	})
	causeCanaryAborted = declare(Cause{
		ID: "canary-aborted", Stage: Releasing,
		Meaning: "A canary was aborted, by hand or at its deadline. The stable revision serves, but the spec " +
			"still asks for the other.",
		Fix: "Deploy a fix.",
	})
	causeAnalysisInconclusive = declare(Cause{
		ID: "analysis-inconclusive", Stage: Resting, Effect: Holds,
		Meaning: "A canary's analysis has neither passed nor failed, so a person has to decide.",
	})
	causeAwaitsPromotion = declare(Cause{
		ID: "awaits-promotion", Stage: Resting, Effect: Holds,
		Meaning: "A canary is at a pause that has no end, or a blue-green release waits for its switch.",
	})
)

// trialEnded finds a canary that was aborted. That stands before any fault of its pods, which are on their way out.
func trialEnded(f *facts) *finding {
	c := f.Canary
	if c == nil {
		return nil
	}
	isWatched := f.Neighbours.Services != nil // a neighbour's checks are not read
	f.incomplete = f.incomplete || isWatched && f.Visibility.Checks == model.Pending
	if !c.Aborted {
		return nil
	}
	since := c.AbortedAt
	if since.IsZero() { // the controller has yet to see the request
		since = f.now
	}
	var x *finding
	if failed := checksWith(c, model.CheckFailed, model.CheckErred); len(failed) > 0 {
		x = causeAnalysisFailed.found(since, failed[0].Brief(), fmt.Sprintf(
			"Its analysis failed%s, so %s aborted it: %s", atStep(c), c.Tool, failed[0].Account()))
		f.tellChecks(x, failed)
		if failed[0].Result == model.CheckErred {
			x.fix = "Mend what keeps it from being measured."
		}
	} else {
		x = f.abortedWithoutChecks(since)
	}
	x.cite("status of "+f.String(), c.AbortMessage)
	if c.Wait.For == model.AwaitsResume {
		x.add("It is paused too, so its pods stay until it is resumed.")
	}
	return x
}

func (f *facts) abortedWithoutChecks(since time.Time) *finding {
	c := f.Canary
	x := causeCanaryAborted.found(since, "aborted"+atStep(c), "It was aborted"+atStep(c))
	if strings.Contains(c.AbortMessage, "timed out") {
		x.brief, x.summary = "aborted at its deadline", x.summary+", as it made no progress until its deadline"
	}
	for _, check := range checksWith(c, model.CheckInconclusive) {
		x.add("Its analysis had been inconclusive: %s.", check)
	}
	for _, pod := range slices.Backward(f.Gone) {
		if f.New != nil && pod.Owner == f.New.UID() {
			x.add("Its pods were failing: %s was in %s.", pod.Name, pod.Status())
			break
		}
	}
	return x
}

// trialHeld finds a canary that waits for a person.
func trialHeld(f *facts) *finding {
	c := f.Canary
	if !c.IsOnTrial() {
		return nil
	}
	switch c.Wait.For {
	case model.AwaitsDecision:
		x := causeAnalysisInconclusive.found(c.Wait.Since, c.Brief(f.now), "Its analysis is inconclusive"+atStep(c))
		if doubts := checksWith(c, model.CheckInconclusive); len(doubts) > 0 {
			x.brief, x.summary = "inconclusive: "+doubts[0].Brief(), x.summary+": "+doubts[0].Account()
			f.tellChecks(x, doubts)
		}
		return x
	case model.AwaitsPromotion, model.AwaitsGate:
		return causeAwaitsPromotion.found(c.Wait.Since, c.Brief(f.now), awaitsPromotion(c, f.now))
	default:
		return nil
	}
}

func awaitsPromotion(c *model.Canary, now time.Time) string {
	if c.Style == model.BlueGreen && c.Weight == nil {
		return "The new pods get no live traffic yet: it waits for " + c.Wait.Phrase(now)
	}
	return fmt.Sprintf("It is paused%s, and waits for %s", atStep(c), c.Wait.Phrase(now))
}

func atStep(c *model.Canary) string {
	if !c.AtStep() {
		return ""
	}
	return " at " + c.Position()
}

func checksWith(c *model.Canary, results ...model.CheckResult) []model.FailedCheck {
	return filter(c.FailedChecks, func(check model.FailedCheck) bool { return slices.Contains(results, check.Result) })
}

// tellChecks goes on from a summary that has told the first of some checks.
func (f *facts) tellChecks(x *finding, checks []model.FailedCheck) {
	const mostTold = 3
	for i, check := range checks[:min(len(checks), mostTold)] {
		if i > 0 {
			x.add("Also, %s.", check)
		}
		x.cite(cmp.Or(check.Source.String(), "status of "+f.String()), check.Message)
	}
	if source := checks[0].Source; source.Name != "" {
		x.suggest(f.Kubectl("describe", source.String()))
	} else if f.Visibility.Checks == model.Forbidden {
		x.add("What it measured is unseen: you may not list analysisruns.")
	}
	if job := checks[0].Job; job.Name != "" && job.Namespace == f.Namespace && f.in.Detailed {
		f.retellJob(x, job)
	} else if job.Name != "" {
		x.suggest(job.Kubectl("logs", job.String()))
	}
}

func (f *facts) retellJob(x *finding, ref model.Ref) {
	jobs, known := lookup[*batchv1.Job](f, ref)
	if len(jobs) == 0 {
		if known {
			x.add("The Job has been deleted, and its log with it.")
		}
		return
	}
	build := func(parts kinds.Parts) *model.Rollout { return kinds.BuildJob(jobs[0], parts) }
	pods := f.factsOf(f.readNeighbour(build(nil), build))
	if reason := cmp.Or(pods.lastFailedTry(), pods.jobObstacle()); reason != nil {
		x.retell(reason)
	}
}

// trialNotes tell what the controller has let pass, and why old pods are still there.
func (f *facts) trialNotes() (notes []string) {
	c := f.Canary
	if c == nil {
		return nil
	}
	if let := checksWith(c, model.CheckTolerated); len(let) > 0 && !c.Aborted {
		notes = append(notes, fmt.Sprintf("Its analysis let a failure pass: %s.", let[0].Account()))
	}
	if n := c.StandbyPods(); n > 0 && c.StandbyUntil.After(f.now) {
		notes = append(notes, fmt.Sprintf("It keeps %s without traffic for %s more, as a quick way back.",
			text.Count(n, "old pod"), text.Span(c.StandbyUntil.Sub(f.now))))
	}
	return notes
}
