// Package jobs finds the Jobs of a deploy that have not succeeded, such as a migration.
package jobs

import (
	"cmp"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeJobFailed = diagnose.Declare(diagnose.Cause{
		ID: "job-failed", Stage: diagnose.Serving,
		Meaning: "A Job of this release, such as a migration or a hook, has failed.",
		Fix:     "Mend what the Job fails at, and run it again.",
	})
	causeJobRunning = diagnose.Declare(diagnose.Cause{
		ID: "job-running", Stage: diagnose.Resting, Effect: diagnose.Waits,
		Meaning: "A Job of this release, such as a migration, is running or suspended.",
	})
	causeJobCannotStart = diagnose.Declare(diagnose.Cause{
		ID: "job-cannot-start", Stage: diagnose.Serving,
		Meaning: "The pod of a Job of this release cannot be created, placed or started.",
	})
)

var (
	jobHasTriesLeft = causeJobFailed.NoLimit("while the Job has tries left")
	podMayEnd       = causeJobFailed.Variant(30*time.Second, "if a proxy or another helper keeps its pod running")
	graceOfObstacle = causeJobCannotStart.AtLeast("the grace of its pod's own fault")
)

// Unfinished finds a Job of the latest deploy that has not succeeded. Of several, it returns the worst.
func Unfinished(pass *diagnose.Pass) (worst *diagnose.Finding) {
	for _, job := range releaseJobs(pass) {
		x := diagnoseJob(pass, job)
		if worst == nil || worst.Effect == diagnose.Waits && x.Effect != diagnose.Waits {
			worst = x
		}
	}
	return worst
}

// FailedAndGone keeps a failure once its Job has been deleted, as by its time to live. The next run of that Job, or
// the next revision, ends it.
func FailedAndGone(pass *diagnose.Pass) *diagnose.Finding {
	fault, failed := pass.LastFault()
	if !failed || !pass.WasFailing() || fault.Causes[0].ID != causeJobFailed.ID || !pass.Neighbours.Status.Jobs.Seen() {
		return nil
	}
	task := runSuffix.ReplaceAllString(fault.Causes[0].Culprit.Name, "")
	isItsRun := func(job *model.Job) bool {
		return job.Ref == fault.Causes[0].Culprit || taskOf(job) == task && job.Created().After(fault.Since)
	}
	if slices.ContainsFunc(jobsAmong(pass, pass.Neighbours.JobsOf), isItsRun) || deployedSince(pass, fault.Seen) {
		return nil
	}
	x := diagnose.Recall(fault)
	x.Add("The Job has been deleted since.")
	return x
}

func diagnoseJob(pass *diagnose.Pass, job *model.Job) *diagnose.Finding {
	subject, failure := "Job "+job.Name+" of this release", job.Failure()
	obstacle, lastTry := pass.InspectJob(job.Object)
	var x *diagnose.Finding
	switch {
	case failure != nil:
		x = causeJobFailed.Found(failure.LastTransitionTime.Time, "Job "+job.Name+" failed", subject+" has failed")
		x.Cite("status of "+job.String(), text.Join(": ", failure.Reason, failure.Message))
		if reason := cmp.Or(lastTry, obstacle); reason != nil {
			x.Retell(reason)
		}
		if lastTry == nil {
			x.Add("%s.", diagnose.Quote(cmp.Or(failure.Message, failure.Reason)))
		}
	case obstacle != nil:
		x = causeJobCannotStart.Found(obstacle.Since, "Job "+job.Name+": "+obstacle.Brief, subject+" cannot start")
		x.Extend(graceOfObstacle, obstacle.Grace())
		x.Effect, x.Quiet, x.Fix = obstacle.Effect, obstacle.Quiet, obstacle.Fix
		x.Retell(obstacle)
	case lastTry != nil && lastTry.NeverEnds:
		x = causeJobFailed.Found(lastTry.Since, "Job "+job.Name+" never ends", subject+" cannot complete")
		x.Allow(podMayEnd)
		x.Retell(lastTry)
		x.Fix = lastTry.Fix
	case lastTry != nil && lastTry.IsLastTry:
		x = causeJobFailed.Found(lastTry.Since, "Job "+job.Name+" failed", subject+" has failed")
		x.Allow(podMayEnd)
		x.Retell(lastTry)
	case lastTry != nil:
		x = causeJobFailed.Found(lastTry.Since, "Job "+job.Name+" is failing",
			subject+" has failed, and is trying again")
		x.Allow(jobHasTriesLeft)
		x.Retell(lastTry)
	case job.Running():
		x = causeJobRunning.Found(job.Created(), "Job "+job.Name+" is running", subject+" has not finished")
	default:
		x = causeJobRunning.Found(job.Created(), "Job "+job.Name+" is suspended", subject+" is suspended, as while it waits in a queue")
	}
	x.Culprit.Ref = job.Ref
	x.Suggest(pass.Kubectl("describe", "job", job.Name))
	if job.Hook && job.Created().After(pass.Began()) && (job.RunsFirst() || !runsAnyOf(&job.Object.Spec.Template, pass.Template)) {
		x.DoubtUndo("Undo will not help: the Job's deploy has not changed this workload.")
		x.OfTheDeploy = true
	} else {
		x.Caveat = "An undo does not take back what the Job has done."
	}
	return x
}
