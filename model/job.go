package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// A Job is one that may be part of a release.
type Job struct {
	Ref
	Object *batchv1.Job
	// Hook says that Helm or Argo CD runs it as a step of a deploy.
	Hook bool
}

// A JobKey is a way in which a Job and a workload may belong together. Only one of its parts is set.
type JobKey struct {
	// Release is the name of a Helm release, an Argo CD app or a Flux object.
	Release string
	// Repository is an image's name without its tag.
	Repository string
}

// IsScheduled reports whether a CronJob has made it.
func (j *Job) IsScheduled() bool { return ControllerOf(j.Object).Kind == string(CronJobKind) }

// NewJob returns nil for a Job that tells nothing of a deploy: a test, one that an operator runs, or a CronJob's run
// that has not failed.
func NewJob(job *batchv1.Job) *Job {
	if run := (&Job{Ref: Ref{JobKind, job.Namespace, job.Name}, Object: job}); run.IsScheduled() && run.Failure() != nil {
		return run
	}
	helmHook, argoHook := job.Annotations["helm.sh/hook"], job.Annotations["argocd.argoproj.io/hook"]
	helmDeploys := strings.Contains(helmHook, "install") || strings.Contains(helmHook, "upgrade") ||
		strings.Contains(helmHook, "rollback")
	argoDeploys := strings.Contains(strings.ReplaceAll(argoHook, "SyncFail", ""), "Sync")
	isOtherHook := helmHook+argoHook != "" && !helmDeploys && !argoDeploys
	if isOtherHook || ControllerOf(job).UID != "" {
		return nil
	}
	return &Job{Ref: Ref{JobKind, job.Namespace, job.Name}, Object: job, Hook: helmDeploys || argoDeploys}
}

// Keys returns those under which a rollout finds the Job.
func (j *Job) Keys() (keys []JobKey) {
	for _, name := range j.Releases() {
		keys = append(keys, JobKey{Release: name})
	}
	return append(keys, repositoryKeys(&j.Object.Spec.Template)...)
}

// MarkedRelease returns the release that its labels or annotations name, or is empty.
func (j *Job) MarkedRelease() string {
	if owner := OwnerOf(JobKind, j.Object); owner.Name != "" || !j.Hook {
		return owner.Name
	}
	return cmp.Or(j.Object.Labels["app.kubernetes.io/instance"], j.Object.Labels["release"])
}

// Releases returns the names that its release may have. Helm does not mark its hooks, so only what the chart gave
// them tells: the usual labels, or a name that begins with the release's.
func (j *Job) Releases() (names []string) {
	if name := j.MarkedRelease(); name != "" {
		return []string{name}
	}
	if !j.Hook {
		return nil
	}
	for i, letter := range j.Name {
		if letter == '-' {
			names = append(names, j.Name[:i])
		}
	}
	return names
}

// JobKeys returns those under which the rollout's Jobs are.
func (r *Rollout) JobKeys() (keys []JobKey) {
	for _, name := range r.Releases() {
		keys = append(keys, JobKey{Release: name})
	}
	return append(keys, repositoryKeys(r.Template)...)
}

// Releases returns the names of what deploys the workload: two where Flux drives Helm.
func (r *Rollout) Releases() []string {
	names := slices.Compact([]string{r.Owner().Name, r.HelmRelease().Name})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func repositoryKeys(template *corev1.PodTemplateSpec) (keys []JobKey) {
	for _, c := range template.Spec.Containers {
		keys = append(keys, JobKey{Repository: Repository(c.Image)})
	}
	return keys
}

// Repository is an image's name without its tag or digest.
func Repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

// RunsFirst reports whether it is a hook that runs before the deploy changes anything.
func (j *Job) RunsFirst() bool {
	events := strings.ToLower(j.Object.Annotations["helm.sh/hook"] + j.Object.Annotations["argocd.argoproj.io/hook"])
	return strings.Contains(events, "pre") && !strings.Contains(events, "post")
}

// Created is when the Job was made.
func (j *Job) Created() time.Time { return j.Object.CreationTimestamp.Time }

func (j *Job) condition(kinds ...batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range j.Object.Status.Conditions {
		if slices.Contains(kinds, c.Type) && c.Status == corev1.ConditionTrue {
			return &j.Object.Status.Conditions[i]
		}
	}
	return nil
}

// Failure is nil unless the Job has given up.
func (j *Job) Failure() *batchv1.JobCondition {
	return j.condition(batchv1.JobFailed, batchv1.JobFailureTarget)
}

// Succeeded reports whether it has done its work.
func (j *Job) Succeeded() bool {
	return j.condition(batchv1.JobComplete, batchv1.JobSuccessCriteriaMet) != nil
}

// Running reports whether it is still trying.
func (j *Job) Running() bool {
	return j.Failure() == nil && !j.Succeeded() && j.condition(batchv1.JobSuspended) == nil
}
