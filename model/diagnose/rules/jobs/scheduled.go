package jobs

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
)

var causeCronJobFailed = diagnose.Declare(diagnose.Cause{
	ID: "cronjob-failed", Stage: diagnose.Serving, Effect: diagnose.Blocks,
	Meaning: "A CronJob of this release used to succeed, was changed in the last day, and has only failed since.",
	Fix:     "Mend what the CronJob fails at.",
})

// mostCronJobs bounds those that are read for one rollout.
const mostCronJobs = 5

// A failingCronJob has had no success since it was last changed. run is its latest failure.
type failingCronJob struct {
	*batchv1.CronJob
	run *model.Job
}

var failingCronJobs = diagnose.PerPass(func(pass *diagnose.Pass) (failing []failingCronJob) {
	if len(pass.Releases()) == 0 {
		return nil
	}
	var read []string
	for _, run := range pass.Neighbours.FailedRuns {
		name := model.ControllerOf(run.Object).Name
		if slices.Contains(read, name) || len(read) == mostCronJobs || pass.Age(run.Created()) > jobMemory {
			continue
		}
		read = append(read, name)
		found, _ := diagnose.Lookup[*batchv1.CronJob](pass, pass.Beside(model.CronJobKind, name))
		cron := lists.First(found)
		if cron == nil || !slices.Contains(pass.Releases(), model.OwnerOf(model.CronJobKind, cron).Name) {
			continue
		}
		edited := model.LastEdit(cron).Time
		isSuspended := cron.Spec.Suspend != nil && *cron.Spec.Suspend
		if !isSuspended && pass.Age(edited) < jobMemory && run.Created().After(edited) && !hasWorkedSince(pass, cron, edited) {
			failing = append(failing, failingCronJob{cron, run})
		}
	}
	return failing
})

// hasWorkedSince leaves out a run that was under way at the edit, since that had the old template. The status has only
// when the last success ended, so if its run has been deleted, it counts.
func hasWorkedSince(pass *diagnose.Pass, cron *batchv1.CronJob, edited time.Time) bool {
	ended := cron.Status.LastSuccessfulTime
	if ended == nil || !ended.After(edited) {
		return false
	}
	all, _ := diagnose.Lookup[*batchv1.Job](pass, pass.Beside(model.JobKind, ""))
	successes := lists.Filter(all, func(run *batchv1.Job) bool {
		return model.ControllerOf(run).UID == cron.UID && run.Status.CompletionTime != nil
	})
	isLast := func(run *batchv1.Job) bool { return run.Status.CompletionTime.Equal(ended) }
	isNew := func(run *batchv1.Job) bool { return run.CreationTimestamp.After(edited) }
	return !slices.ContainsFunc(successes, isLast) || slices.ContainsFunc(successes, isNew)
}

// CronJobBroken finds a CronJob that worked until its release changed it.
func CronJobBroken(pass *diagnose.Pass) *diagnose.Finding {
	for _, cron := range failingCronJobs(pass) {
		if cron.Status.LastSuccessfulTime == nil {
			continue
		}
		failure := cron.run.Failure()
		x := causeCronJobFailed.Found(failure.LastTransitionTime.Time, "CronJob "+cron.Name+" fails",
			"CronJob "+cron.Name+" of this release worked until it was changed "+pass.Ago(model.LastEdit(cron).Time)+" ago, and fails since")
		if obstacle, lastTry := pass.InspectJob(cron.run.Object); cmp.Or(lastTry, obstacle) != nil {
			x.Retell(cmp.Or(lastTry, obstacle))
		} else {
			x.Add("%s.", diagnose.Quote(cmp.Or(failure.Message, failure.Reason)))
		}
		x.Culprit.Ref, x.OfTheDeploy = pass.Beside(model.CronJobKind, cron.Name), true
		x.DoubtUndo("An undo of this workload will not help: it leaves the CronJob as it is.")
		x.Suggest(pass.Kubectl("describe", "job", cron.run.Name))
		return x
	}
	return nil
}

// DoubtNewCronJobs finds those that fail and have never succeeded, so that nothing shows whether that is new.
func DoubtNewCronJobs(d *diagnose.Diagnosis) (doubts []model.Ground) {
	for _, cron := range failingCronJobs(d.Pass) {
		if cron.Status.LastSuccessfulTime == nil {
			doubts = append(doubts, model.Ground{
				Aspect: model.JobsAspect, Health: model.Suspect,
				Detail: "CronJob " + cron.Name + " has never succeeded: " + diagnose.Quote(cron.run.Failure().Message),
			})
		}
	}
	return doubts
}
