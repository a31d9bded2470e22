package canary

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/text"
)

var (
	// CauseAnalysisFailed is found by each tool's own rules too.
	CauseAnalysisFailed = diagnose.Declare(diagnose.Cause{
		ID: "analysis-failed", Stage: diagnose.Releasing,
		Properties: diagnose.Properties{ControllersDecision: true},
		Meaning:    "A canary's controller has given it up, since a metric, a Job or a webhook failed or could not be run.",
		Fix:        "Deploy a fix.",
	})
	// CauseAborted is found by each tool's own rules too.
	CauseAborted = diagnose.Declare(diagnose.Cause{
		ID: "canary-aborted", Stage: diagnose.Releasing,
		Properties: diagnose.Properties{ControllersDecision: true},
		Meaning: "A canary was aborted: by hand, by a webhook or at its deadline. The stable revision serves, but " +
			"the spec still asks for the other.",
		Fix: "Deploy a fix.",
	})
	causeAnalysisInconclusive = diagnose.Declare(diagnose.Cause{
		ID: "analysis-inconclusive", Stage: diagnose.Resting, Effect: diagnose.Holds,
		Meaning: "A canary's analysis has neither passed nor failed, so a person has to decide.",
	})
	causeAwaitsPromotion = diagnose.Declare(diagnose.Cause{
		ID: "awaits-promotion", Stage: diagnose.Resting, Effect: diagnose.Holds,
		Meaning: "A canary is at a pause that has no end, a blue-green deploy waits for its switch, or a " +
			"gate of Flagger's is closed.",
	})
)

// AwaitChecks keeps the verdict provisional until it is known whether the workload is part of a canary, and what has
// come of that canary's checks.
func AwaitChecks(pass *diagnose.Pass) {
	c := pass.Canary
	if isNeighbour := pass.Neighbours.Services == nil; isNeighbour { // nothing of that is read for a neighbour
		return
	}
	if c == nil {
		pass.Await(pass.Visibility.Parent)
		return
	}
	pass.Await(pass.Visibility.Checks)
	if c.Aborted || c.Running {
		pass.Await(pass.Visibility.Events)
	}
}

// AnalysisFailed finds a canary that was aborted for a check that is on record.
func AnalysisFailed(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if !c.IsAborted() || AbortedWithoutChecks(c) {
		return nil
	}
	failed := ChecksWith(c, model.CheckFailed, model.CheckErred)
	x := CauseAnalysisFailed.Found(AbortedAt(pass), failed[0].Brief(), fmt.Sprintf(
		"Its analysis failed%s, so %s aborted it: %s", AtStep(c), c.Tool, failed[0].Account()))
	TellChecks(pass, x, failed)
	if failed[0].Result == model.CheckErred {
		x.Fix = "Mend what keeps it from being measured."
	}
	DescribeAbort(pass, x)
	return x
}

// AbortedWithoutChecks is true of an aborted canary of which no failed check is on record. Only the tool's own rules
// can say why that was. It is false of a nil Canary.
func AbortedWithoutChecks(c *model.Canary) bool {
	return c.IsAborted() && len(ChecksWith(c, model.CheckFailed, model.CheckErred)) == 0
}

// AbortedAt is now for an abort that has been asked for, and that the controller has yet to see.
func AbortedAt(pass *diagnose.Pass) time.Time {
	if pass.Canary.AbortedAt.IsZero() {
		return pass.Now
	}
	return pass.Canary.AbortedAt
}

// DescribeAbort adds what there is to say of any aborted canary, whatever the reason.
func DescribeAbort(pass *diagnose.Pass, x *diagnose.Finding) {
	tellOfGonePods(pass, x)
	tellOfErrorsBeforeAbort(pass, x)
	x.Cite(pass.Canary.Tool, pass.Canary.AbortMessage)
	if pass.Canary.Wait.For == model.AwaitsResume {
		x.Add("It is paused too, so its pods stay until it is resumed.")
	}
}

// tellOfGonePods gives what was seen of the pods that went with the canary.
func tellOfGonePods(pass *diagnose.Pass, x *diagnose.Finding) {
	for _, pod := range slices.Backward(pass.Gone) {
		if pass.New == nil || pod.Created.Before(pass.Began()) {
			continue
		}
		c := pod.Suspect()
		switch {
		case c.Failure() != nil:
			x.Add("Its pods were failing: %s ended with %s.", pod.Name, model.ExitOf(c.Failure()).Brief())
			x.Log = keptLog(pass, model.ExitLog, pod)
		case !pod.Ready:
			x.Add("Its pods were failing: %s was %s.", pod.Name, pod.Status())
		case logs.Trouble(keptLog(pass, model.RecentLog, pod)) > 0:
			x.Log = keptLog(pass, model.RecentLog, pod)
		default:
			continue
		}
		return
	}
}

func tellOfErrorsBeforeAbort(pass *diagnose.Pass, x *diagnose.Finding) {
	if failure := pass.ErrorsBeforeAbort(); failure != nil {
		seen := "this was seen: " + failure.Clause()
		if failure.Signal == compare.Errors {
			seen = "its pods were seen to log " + text.Amount(failure.New) + " errors a minute"
		}
		x.Add("Before that, %s.", seen)
		x.Log = cmp.Or(x.Log, diagnose.Quote(failure.Level.Label(failure.Example)))
	}
}

func keptLog(pass *diagnose.Pass, source model.Source, pod *model.Pod) string {
	query := model.NeedLog(source, pass.Namespace, pod, pod.Suspect()).Query
	return diagnose.Quote(logs.Telling(pass.Known(query).Log(), podlogs.LinesOfExited, podlogs.ChangedWords(pass)...))
}

// KeepLogs has a few logs read again and again while checks run, since a failed check deletes the pods.
// Nothing waits for them.
func KeepLogs(pass *diagnose.Pass) {
	const pods, every = 2, 5 * time.Second
	c := pass.Canary
	if c == nil {
		return
	}
	isChecked := c.Wait.For == model.AwaitsAnalysis || len(c.FailedChecks) > 0
	if isFollowed := pass.Comparison != nil; !isFollowed || !isChecked || c.Aborted || pass.New == nil {
		return
	}
	serving := lists.Filter(pass.New.Pods, model.Serving)
	for _, pod := range serving[:min(len(serving), pods)] {
		need := model.NeedLog(model.RecentLog, pass.Namespace, pod, pod.Suspect())
		need.Version += fmt.Sprint(" ", pass.Now.Truncate(every).Unix())
		pass.Prefetch(need)
	}
}

// AwaitsPerson finds a canary that goes no further until someone decides.
func AwaitsPerson(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if !c.IsUnpromoted() {
		return nil
	}
	switch c.Wait.For {
	case model.AwaitsDecision:
		x := causeAnalysisInconclusive.Found(c.Wait.Since, c.Brief(pass.Now), "Its analysis is inconclusive"+AtStep(c))
		if doubts := ChecksWith(c, model.CheckInconclusive); len(doubts) > 0 {
			x.Brief, x.Summary = "inconclusive: "+doubts[0].Brief(), x.Summary+": "+doubts[0].Account()
			TellChecks(pass, x, doubts)
		}
		return x
	case model.AwaitsPromotion:
		return causeAwaitsPromotion.Found(c.Wait.Since, c.Brief(pass.Now), awaitsPromotion(c, pass.Now))
	case model.AwaitsGate:
		x := causeAwaitsPromotion.Found(c.Wait.Since, c.Brief(pass.Now),
			"It waits"+AtStep(c)+" for "+c.Wait.Phrase(pass.Now))
		x.Fix = "Have that webhook approve, and " + c.Tool + " goes on."
		return x
	default:
		return nil
	}
}

func awaitsPromotion(c *model.Canary, now time.Time) string {
	if c.Style == model.BlueGreen && c.Weight == nil {
		return "The new pods get no live traffic yet: it waits for " + c.Wait.Phrase(now)
	}
	return fmt.Sprintf("It is paused%s, and waits for %s", AtStep(c), c.Wait.Phrase(now))
}

// AtStep gives " at step 2 of 5", or nothing if the step is not known.
func AtStep(c *model.Canary) string {
	if !c.AtStep() {
		return ""
	}
	return " at " + c.Position()
}

// ChecksWith returns the failed checks that have one of some results.
func ChecksWith(c *model.Canary, results ...model.CheckResult) []model.FailedCheck {
	return lists.Filter(c.FailedChecks, func(check model.FailedCheck) bool {
		return slices.Contains(results, check.Result)
	})
}

// TellChecks goes on from a summary that has told the first of some checks.
func TellChecks(pass *diagnose.Pass, x *diagnose.Finding, checks []model.FailedCheck) {
	const mostTold = 3
	for i, check := range checks[:min(len(checks), mostTold)] {
		if i > 0 {
			x.Add("Also, %s.", check)
		}
		x.Cite(cmp.Or(check.Source.String(), "status of "+pass.String()), check.Message)
	}
	if source := checks[0].Source; source.Name != "" {
		x.Suggest(pass.Kubectl("describe", source.String()))
	} else if pass.Visibility.Checks == model.Forbidden {
		x.Add("What it measured is unseen: you may not list analysisruns.")
	}
	if job := checks[0].Job; job.Name != "" && job.Namespace == pass.Namespace && pass.Detailed {
		retellJob(pass, x, job)
	} else if job.Name != "" {
		x.Suggest(job.Kubectl("logs", job.String()))
	}
}

func retellJob(pass *diagnose.Pass, x *diagnose.Finding, ref model.Ref) {
	jobs, known := diagnose.Lookup[*batchv1.Job](pass, ref)
	if len(jobs) == 0 {
		if known {
			x.Add("The Job has been deleted, and its log with it.")
		}
		return
	}
	obstacle, lastTry := pass.InspectJob(jobs[0])
	if reason := cmp.Or(lastTry, obstacle); reason != nil {
		x.Retell(reason)
	}
}

// NoteTolerance notes the failures that the controller has let pass, and the old pods that it keeps.
func NoteTolerance(d *diagnose.Diagnosis) (notes []string) {
	c := d.Canary
	if c == nil {
		return nil
	}
	if let := ChecksWith(c, model.CheckTolerated); len(let) > 0 && !c.Aborted {
		notes = append(notes, fmt.Sprintf("Its analysis let a failure pass: %s.", let[0].Account()))
	}
	if n := c.StandbyPods(); n > 0 && c.StandbyUntil.After(d.Now) {
		notes = append(notes, fmt.Sprintf("It keeps %s without traffic for %s more, as a quick way back.",
			text.Count(n, "old pod"), text.Span(c.StandbyUntil.Sub(d.Now))))
	}
	return notes
}
