package jobs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/timeline"
)

// jobMemory is how long a failed Job counts. One that is left for longer has been lived with.
const jobMemory = 24 * time.Hour

// releaseJobs are those of the latest deploy that no later Job has replaced, the newest first.
func releaseJobs(pass *diagnose.Pass) []*model.Job {
	if len(pass.Neighbours.UnfinishedJobsOf) == 0 || pass.Template == nil {
		return nil
	}
	return lists.Filter(jobsAmong(pass, pass.Neighbours.UnfinishedJobsOf), func(job *model.Job) bool {
		return isItsJob(pass, job) && !isReplaced(pass, job) && isOfLatestDeploy(pass, job)
	})
}

// jobsAmong returns those that may be the rollout's, the newest first.
func jobsAmong(pass *diagnose.Pass, jobs map[model.JobKey][]*model.Job) (near []*model.Job) {
	for _, key := range pass.JobKeys() {
		near = append(near, jobs[key]...)
	}
	slices.SortFunc(near, func(a, b *model.Job) int {
		return cmp.Or(b.Created().Compare(a.Created()), a.Compare(b.Ref))
	})
	return slices.Compact(near)
}

func isReplaced(pass *diagnose.Pass, job *model.Job) bool {
	task := taskOf(job)
	return slices.ContainsFunc(jobsAmong(pass, pass.Neighbours.JobsOf), func(other *model.Job) bool {
		return other.Created().After(job.Created()) && taskOf(other) == task
	})
}

// runSuffix is what tells one run's name from another's: a number, a version, a hash or a word for a retry.
var runSuffix = regexp.MustCompile(`([-.](\w*\d\w*|retry|rerun|again|manual))+$`)

func taskOf(job *model.Job) string {
	return runSuffix.ReplaceAllString(cmp.Or(strings.TrimSuffix(job.Object.GenerateName, "-"), job.Name), "")
}

// isItsJob tells the rollout's own Jobs from those of other workloads, in a release that can have hundreds.
func isItsJob(pass *diagnose.Pass, job *model.Job) bool {
	template := &job.Object.Spec.Template
	hasItsName := strings.HasPrefix(job.Name, model.Stem(pass.Name)+"-") ||
		strings.HasSuffix(job.Name, "-"+model.Stem(pass.Name))
	hasItsLabel := slices.ContainsFunc([]string{"app", "app.kubernetes.io/name"}, func(key string) bool {
		value := pass.Template.Labels[key]
		return value != "" && (job.Object.Labels[key] == value || template.Labels[key] == value)
	})
	hasItsProgram := slices.ContainsFunc(template.Spec.Containers, func(c corev1.Container) bool {
		return slices.Contains(pass.JobKeys(), model.JobKey{Repository: model.Repository(c.Image)})
	})
	cameWithIt := job.Created().Sub(pass.Began()).Abs() < timeline.OneDeploy
	switch {
	case lists.Overlap(job.Releases(), pass.Releases()):
		return hasItsName || hasItsLabel || hasItsProgram || cameWithIt || job.Hook && (pass.HelmRelease().Exists() || pass.Owner().Tool == model.ArgoCD)
	case len(job.Releases()) > 0 && !job.Hook || len(pass.Releases()) > 0 && !job.Hook:
		return false // one of the two has an owner, and the other is not of it
	}
	if job.Hook && hasItsProgram && job.MarkedRelease() == "" {
		if latest := latestHelmRevision(pass); latest.Number > 0 && !latest.Status.Succeeded() && latest.Covers(job.Created()) {
			return true
		}
	}
	// With no owner's mark, only a Job that came with this very release can be told from one that someone ran.
	cameWithItsImage := runsAnyOf(template, pass.Template) && job.Created().Sub(pass.Began()) < timeline.OneCommand
	return (hasItsName || hasItsLabel) && (cameWithItsImage || job.Hook)
}

func runsAnyOf(template, other *corev1.PodTemplateSpec) bool {
	return other != nil && slices.ContainsFunc(template.Spec.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(other.Spec.Containers, func(o corev1.Container) bool { return o.Image == c.Image })
	})
}

func isOfLatestDeploy(pass *diagnose.Pass, job *model.Job) bool {
	template, before, failure := &job.Object.Spec.Template, pass.Began().Sub(job.Created()), job.Failure()
	hasNewImage := runsAnyOf(template, pass.Template) && !runsAnyOf(template, pass.PreviousTemplate())
	hasOldImage := !runsAnyOf(template, pass.Template) && runsAnyOf(template, pass.PreviousTemplate())
	switch {
	case failure != nil && pass.Age(failure.LastTransitionTime.Time) > jobMemory:
		return false
	case before >= 0 && hasOldImage:
		return false
	case before > time.Second && failure != nil && job.Hook: // a hook that fails stops its deploy, so this was another
		return false
	case before > time.Second && (!hasNewImage || before > timeline.OneDeploy):
		return false
	}
	return !job.Hook || !deployedSince(pass, job.Created())
}

// deployedSince finds a rollback, a revert or an upgrade that changed no template, and so left no other trace.
func deployedSince(pass *diagnose.Pass, moment time.Time) bool {
	if pass.Owner().Tool == model.ArgoCD {
		d := deployers.DeliveryOf(pass.Rollout, deployers.Finder(1, pass.Ask))
		return d.Phase == model.Delivered || d.IsDue() || d.Phase == model.Delivering && d.Since.After(moment)
	}
	latest := latestHelmRevision(pass)
	return latest.Status.Succeeded() && !latest.Created.Before(moment)
}

// latestHelmRevision is zero if Helm does not deploy the rollout, or its state cannot be read.
func latestHelmRevision(pass *diagnose.Pass) model.HelmRevision {
	release := pass.HelmRelease()
	if !release.Exists() {
		return model.HelmRevision{}
	}
	secrets := model.Query{
		Source: model.ObjectWatch, Ref: model.Ref{Kind: model.Secret,
			Namespace: cmp.Or(release.Namespace, pass.Namespace)},
		Labels: helm.Selector(release.Name),
	}
	return lists.First(helm.History(release.Name, pass.Ask(model.Need{Query: secrets}).Objects))
}
