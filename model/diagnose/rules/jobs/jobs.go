// Package jobs finds the Jobs of a deploy that fail, such as a migration.
package jobs

import (
	"cmp"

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
	causeJobCannotStart = diagnose.Declare(diagnose.Cause{
		ID: "job-cannot-start", Stage: diagnose.Serving,
		Meaning: "The pod of a Job of this release cannot be created, placed or started.",
	})
)

var (
	jobHasTriesLeft = causeJobFailed.NoLimit("while the Job has tries left")
	graceOfObstacle = causeJobCannotStart.AtLeast("the grace of its pod's own fault")
)

// Failing finds a Job of the latest deploy that has failed or cannot start. Of several, it returns the worst.
func Failing(pass *diagnose.Pass) (worst *diagnose.Finding) {
	for _, job := range releaseJobs(pass) {
		if job.Failure() == nil && !job.Running() {
			continue
		}
		x := diagnoseJob(pass, job)
		if x != nil && (worst == nil || worst.Effect == diagnose.Waits && x.Effect != diagnose.Waits) {
			worst = x
		}
	}
	return worst
}

// diagnoseJob returns nil for a Job that is simply at work.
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
	case lastTry != nil:
		x = causeJobFailed.Found(lastTry.Since, "Job "+job.Name+" is failing",
			subject+" has failed, and is trying again")
		x.Allow(jobHasTriesLeft)
		x.Retell(lastTry)
	default:
		return nil
	}
	x.Culprit.Ref = job.Ref
	x.Suggest(pass.Kubectl("describe", "job", job.Name))
	if leftItAlone := job.Hook && !runsAnyOf(&job.Object.Spec.Template, pass.Template) &&
		job.Created().After(pass.Began()); leftItAlone {
		x.DoubtUndo("Undo will not help: the Job's deploy has not changed this workload.")
	} else {
		x.Caveat = "An undo does not take back what the Job has done."
	}
	return x
}
