package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeAnalysisFailed = declare(Cause{
		ID: "analysis-failed", Stage: Releasing,
		Properties: Properties{ControllersDecision: true},
		Meaning:    "A canary's controller has given it up, since a metric, a Job or a webhook failed or could not be run.",
		Fix:        "Deploy a fix.",
	})
	causeCanaryAborted = declare(Cause{
		ID: "canary-aborted", Stage: Releasing,
		Properties: Properties{ControllersDecision: true},
		Meaning: "A canary was aborted: by hand, by a webhook or at its deadline. The stable revision serves, but " +
			"the spec still asks for the other.",
		Fix: "Deploy a fix.",
	})
	causeAnalysisInconclusive = declare(Cause{
		ID: "analysis-inconclusive", Stage: Resting, Effect: Holds,
		Meaning: "A canary's analysis has neither passed nor failed, so a person has to decide.",
	})
	causeAwaitsPromotion = declare(Cause{
		ID: "awaits-promotion", Stage: Resting, Effect: Holds,
		Meaning: "A canary is at a pause that has no end, a blue-green release waits for its switch, or a " +
			"gate of Flagger's is closed.",
	})
)

// awaitCanary keeps the verdict provisional until it is known whether the workload is part of a canary, and what has
// come of that canary's checks.
func awaitCanary(f *facts) {
	c := f.Canary
	if isNeighbour := f.Neighbours.Services == nil; isNeighbour { // nothing of that is read for a neighbour
		return
	}
	if c == nil {
		f.await(f.Visibility.Whole)
		return
	}
	f.await(f.Visibility.Checks)
	if c.Aborted || c.Running {
		f.await(f.Visibility.Events)
	}
}

// analysisFailed finds a canary that was aborted for a check that is on record.
func analysisFailed(f *facts) *finding {
	c := f.Canary
	if !c.IsAborted() || abortedWithoutChecks(c) {
		return nil
	}
	failed := checksWith(c, model.CheckFailed, model.CheckErred)
	x := causeAnalysisFailed.found(f.abortedAt(), failed[0].Brief(), fmt.Sprintf(
		"Its analysis failed%s, so %s aborted it: %s", atStep(c), c.Tool, failed[0].Account()))
	f.tellChecks(x, failed)
	if failed[0].Result == model.CheckErred {
		x.fix = "Mend what keeps it from being measured."
	}
	f.describeAbort(x)
	return x
}

// abortedWithoutChecks is true of an aborted canary of which no failed check is on record. Only the tool's own rules can
// say why that was. It is false of a nil Canary.
func abortedWithoutChecks(c *model.Canary) bool {
	return c.IsAborted() && len(checksWith(c, model.CheckFailed, model.CheckErred)) == 0
}

// abortedAt is now for an abort that has been asked for, and that the controller has yet to see.
func (f *facts) abortedAt() time.Time {
	if f.Canary.AbortedAt.IsZero() {
		return f.now
	}
	return f.Canary.AbortedAt
}

// describeAbort adds what there is to say of any aborted canary, whatever the reason.
func (f *facts) describeAbort(x *finding) {
	f.tellOfGonePods(x)
	f.tellOfErrorsBeforeAbort(x)
	x.cite(f.Canary.Tool, f.Canary.AbortMessage)
	if f.Canary.Wait.For == model.AwaitsResume {
		x.add("It is paused too, so its pods stay until it is resumed.")
	}
}

// tellOfGonePods gives what was seen of the pods that went with the canary.
func (f *facts) tellOfGonePods(x *finding) {
	for _, pod := range slices.Backward(f.Gone) {
		if f.New == nil || pod.Created.Before(f.Began()) {
			continue
		}
		c := pod.Suspect()
		switch {
		case c.Failure() != nil:
			x.add("Its pods were failing: %s ended with %s.", pod.Name, model.ExitOf(c.Failure()).Brief())
			x.log = f.keptLog(model.ExitLog, pod)
		case !pod.Ready:
			x.add("Its pods were failing: %s was %s.", pod.Name, pod.Status())
		case logs.Trouble(f.keptLog(model.RecentLog, pod)) > 0:
			x.log = f.keptLog(model.RecentLog, pod)
		default:
			continue
		}
		return
	}
}

func (f *facts) tellOfErrorsBeforeAbort(x *finding) {
	if f.in.Previous == nil {
		return
	}
	if failure := f.in.Previous.Witnessed.ErrorsBeforeAbort(f.Rollout); failure != nil {
		x.add("Before that, its pods were seen to log %s.", failureRate(failure))
		x.log = cmp.Or(x.log, quote(failure.Level.Label(failure.Example)))
	}
}

func (f *facts) keptLog(source model.Source, pod *model.Pod) string {
	query := model.NeedLog(source, f.Namespace, pod, pod.Suspect()).Query
	return quote(logs.Telling(f.Known(query).Lines, lastWords, f.changedWords()...))
}

// keepLogsOfCanary has a few logs read again and again while checks run, since a failed check deletes the pods.
// Nothing waits for them.
func keepLogsOfCanary(f *facts) {
	const pods, every = 2, 5 * time.Second
	c := f.Canary
	if c == nil {
		return
	}
	isChecked := c.Wait.For == model.AwaitsAnalysis || len(c.FailedChecks) > 0
	if isFollowed := f.in.Comparison != nil; !isFollowed || !isChecked || c.Aborted || f.New == nil {
		return
	}
	serving := filter(f.New.Pods, model.Serving)
	for _, pod := range serving[:min(len(serving), pods)] {
		need := model.NeedLog(model.RecentLog, f.Namespace, pod, pod.Suspect())
		need.Version += fmt.Sprint(" ", f.now.Truncate(every).Unix())
		f.prefetch(need)
	}
}

// awaitsPerson finds a canary that goes no further until someone decides.
func awaitsPerson(f *facts) *finding {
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
	case model.AwaitsPromotion:
		return causeAwaitsPromotion.found(c.Wait.Since, c.Brief(f.now), awaitsPromotion(c, f.now))
	case model.AwaitsGate:
		x := causeAwaitsPromotion.found(c.Wait.Since, c.Brief(f.now), "It waits"+atStep(c)+" for "+c.Wait.Phrase(f.now))
		x.fix = "Have that webhook approve, and " + c.Tool + " goes on."
		return x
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
	obstacle, lastTry := f.inspectJob(jobs[0])
	if reason := cmp.Or(lastTry, obstacle); reason != nil {
		x.retell(reason)
	}
}

// trialNotes tell what the controller has let pass, and why old pods are still there.
func trialNotes(d *diagnosis) (notes []string) {
	c := d.Canary
	if c == nil {
		return nil
	}
	if let := checksWith(c, model.CheckTolerated); len(let) > 0 && !c.Aborted {
		notes = append(notes, fmt.Sprintf("Its analysis let a failure pass: %s.", let[0].Account()))
	}
	if n := c.StandbyPods(); n > 0 && c.StandbyUntil.After(d.now) {
		notes = append(notes, fmt.Sprintf("It keeps %s without traffic for %s more, as a quick way back.",
			text.Count(n, "old pod"), text.Span(c.StandbyUntil.Sub(d.now))))
	}
	return notes
}
