package diagnose

import (
	"cmp"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var (
	causeJobFailed = declare(Cause{
		ID: "job-failed", Stage: Serving,
		Meaning: "A Job of this release, such as a migration or a hook, has failed.",
		Fix:     "Mend what the Job fails at, and run it again.",
	})
	causeJobCannotStart = declare(Cause{
		ID: "job-cannot-start", Stage: Serving,
		Meaning: "The pod of a Job of this release cannot be created, placed or started.",
	})
)

var (
	jobHasTriesLeft = causeJobFailed.NoLimit("while the Job has tries left")
	graceOfObstacle = causeJobCannotStart.AtLeast("the grace of its pod's own fault")
)

func jobFails(f *facts) (worst *finding) {
	for _, job := range f.releaseJobs() {
		if job.Failure() == nil && !job.Running() {
			continue
		}
		if x := f.diagnoseJob(job); x != nil && (worst == nil || f.weighed(x).effect > worst.effect) {
			worst = f.weighed(x)
		}
	}
	return worst
}

// diagnoseJob returns nil for a Job that is simply at work.
func (f *facts) diagnoseJob(job *model.Job) *finding {
	subject, failure := "Job "+job.Name+" of this release", job.Failure()
	obstacle, lastTry := f.inspectJob(job.Object)
	var x *finding
	switch {
	case failure != nil:
		x = causeJobFailed.found(failure.LastTransitionTime.Time, "Job "+job.Name+" failed", subject+" has failed")
		x.cite("status of "+job.String(), text.Join(": ", failure.Reason, failure.Message))
		if reason := cmp.Or(lastTry, obstacle); reason != nil {
			x.retell(reason)
		}
		if lastTry == nil {
			x.add("%s.", quote(cmp.Or(failure.Message, failure.Reason)))
		}
	case obstacle != nil:
		x = causeJobCannotStart.found(obstacle.since, "Job "+job.Name+": "+obstacle.brief, subject+" cannot start")
		x.Extend(graceOfObstacle, obstacle.Grace())
		x.effect, x.quiet, x.fix = obstacle.effect, obstacle.quiet, obstacle.fix
		x.retell(obstacle)
	case lastTry != nil:
		x = causeJobFailed.found(lastTry.since, "Job "+job.Name+" is failing", subject+" has failed, and is trying again")
		x.Allow(jobHasTriesLeft)
		x.retell(lastTry)
	default:
		return nil
	}
	x.culprit.Ref = job.Ref
	x.suggest(f.Kubectl("describe", "job", job.Name))
	if leftItAlone := job.Hook && !runsAnyOf(&job.Object.Spec.Template, f.Template) && job.Created().After(f.Began()); leftItAlone {
		x.DoubtUndo("Undo will not help: the Job's deploy has not changed this workload.")
	} else {
		x.caveat = "An undo does not take back what the Job has done."
	}
	return x
}
