package argo

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/podspec"
)

const (
	revisionAnnotation = "rollout.argoproj.io/revision"
	historyAnnotation  = "rollout.argoproj.io/revision-history"
	// standbyAnnotation holds the time until which a replaced ReplicaSet keeps its pods.
	standbyAnnotation = "scale-down-deadline"
	defaultDeadline   = 600
)

// referencedDeployment names the Deployment that holds a Rollout's template. ok is false if none does.
func referencedDeployment(ro *Rollout) (ref model.Ref, ok bool) {
	written := ro.Spec.WorkloadRef
	ref = model.Ref{Kind: model.Deployment, Namespace: ro.Namespace, Name: written.Name}
	return ref, written.Kind == string(model.Deployment) && written.Name != ""
}

func uses(object model.Object) (used []model.Ref) {
	ro := object.(*Rollout)
	if ref, ok := referencedDeployment(ro); ok {
		used = append(used, ref)
	}
	if len(ro.Spec.Analyses()) > 0 {
		used = append(used, model.Ref{Kind: AnalysisRunKind, Namespace: ro.Namespace})
	}
	return used
}

func mayUse(object model.Object) bool {
	if d, ok := object.(*appsv1.Deployment); ok {
		return onlyHoldsTemplate(d)
	}
	return isRevision(object)
}

func isRevision(object model.Object) bool {
	owner := model.ControllerOf(object)
	return owner.Kind == RolloutKind.Name() && owner.APIVersion == version.String()
}

// onlyHoldsTemplate is false of a Deployment that still runs pods beside its Rollout, as during a migration.
func onlyHoldsTemplate(d *appsv1.Deployment) bool {
	return kinds.Replicas(d.Spec.Replicas) == 0 && d.Status.Replicas == 0
}

func build(ro *Rollout, index kinds.Index) *model.Rollout {
	spec, status := &ro.Spec, &ro.Status
	r := kinds.NewRollout(RolloutKind, ro, &spec.Template.PodTemplateSpec, ObservedGeneration(ro))
	r.Selector, r.Wanted, r.Paused = kinds.SelectorOf(spec.Selector), kinds.Replicas(spec.Replicas), spec.Paused
	r.MinReady = kinds.Seconds(spec.MinReadySeconds)
	r.Reported = model.Counts{
		Pods: status.Replicas, Updated: status.UpdatedReplicas,
		Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
	}
	r.Strategy = strategyOf(spec, r.Wanted)
	readReference(r, ro, index)
	readRevisions(r, ro, index)
	r.Canary = readCanary(r, ro, index)
	r.Unfinished = r.Canary.Unpromoted
	readConditions(r, ro)
	return r
}

// ObservedGeneration is the generation that a Rollout's controller has seen. Early versions wrote a hash there,
// which counts as the present one.
func ObservedGeneration(ro *Rollout) int64 {
	observed, err := strconv.ParseInt(cmp.Or(ro.Status.ObservedGeneration, "0"), 10, 64)
	if err != nil {
		return ro.Generation
	}
	return observed
}

func strategyOf(spec *Spec, wanted int32) model.Strategy {
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		return model.Strategy{Type: model.CanaryStrategy, MaxUnavailable: kinds.Scaled(blueGreen.MaxUnavailable, wanted, kinds.RoundDown)}
	}
	unavailable := new(intstr.FromString("25%"))
	if canary := spec.Strategy.Canary; canary != nil {
		unavailable = cmp.Or(canary.MaxUnavailable, unavailable)
	}
	return model.Strategy{Type: model.CanaryStrategy, MaxUnavailable: kinds.Scaled(unavailable, wanted, kinds.RoundDown)}
}

// readReference takes the template, and perhaps the selector, from the Deployment of a workloadRef.
func readReference(r *model.Rollout, ro *Rollout, index kinds.Index) {
	ref, ok := referencedDeployment(ro)
	d, exists := index.Workload(ref).(*appsv1.Deployment)
	if !ok || !exists {
		return
	}
	r.Holder = kinds.Build(d, kinds.Parts{})
	r.Template, r.Undos = r.Holder.Template, r.Holder.Undos
	r.Selector = cmp.Or(r.Selector, r.Holder.Selector)
	r.Observed = r.Observed && ro.Status.WorkloadObservedGeneration == strconv.FormatInt(d.Generation, 10)
	if onlyHoldsTemplate(d) {
		r.Parts = append(r.Parts, model.Part{Ref: ref, Object: d})
	}
}

func hashOf(revision *model.Revision) string {
	return revision.Object.GetLabels()[HashLabel]
}

func readRevisions(r *model.Rollout, ro *Rollout, index kinds.Index) {
	for _, object := range index.Revisions(ro.UID) {
		set, ok := object.(*appsv1.ReplicaSet)
		if !ok {
			continue
		}
		revision := kinds.ReplicaSetRevision(set, index)
		revision.Number, _ = strconv.ParseInt(set.Annotations[revisionAnnotation], 10, 64)
		revision.Formerly = set.Annotations[historyAnnotation]
		revision.Reused, revision.Template = revision.Formerly != "", index.Template(set.UID).Template
		r.Old = append(r.Old, revision)
	}
	kinds.SortNewestFirst(r.Old)

	// The controller's word is the surest, but it is about the last template that it has seen.
	isNew := func(revision *model.Revision) bool { return hashOf(revision) == ro.Status.CurrentPodHash }
	templateIsUnseen := len(r.Template.Spec.Containers) == 0
	if !r.Observed && !templateIsUnseen {
		asked := podspec.WithDefaults(r.Template)
		isNew = func(revision *model.Revision) bool { return podspec.SameTemplate(revision.Template, asked) }
	}
	if i := slices.IndexFunc(r.Old, isNew); i >= 0 {
		r.New = r.Old[i]
		r.Old = slices.Delete(r.Old, i, i+1)
		r.Template, r.Refusal = r.New.Template, kinds.ReplicaSetRefusal(r.New.Object)
	} else {
		r.Template = podspec.WithDefaults(r.Template)
	}
	for _, revision := range r.Revisions() {
		part := model.Part{Ref: revision.Ref, Object: revision.Object, Revision: revision}
		r.Parts = append(r.Parts, part)
	}
}

func readConditions(r *model.Rollout, ro *Rollout) {
	progress := r.Canary
	for _, c := range ro.Status.Conditions {
		deadlineRuns := r.Observed && !r.Paused && !progress.Aborted && progress.Wait.For == model.AwaitsPods
		switch {
		case c.Type == "InvalidSpec" && c.Status == corev1.ConditionTrue:
			progress.Invalid = model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		case c.Type != "Progressing":
		case c.Reason == "ReplicaSetCreateError" && r.New == nil:
			r.Refusal = model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		case progress.Aborted && (c.Reason == "RolloutAborted" || c.Reason == "ProgressDeadlineExceeded"):
			progress.AbortMessage = c.Message
			if isTimeout(c.Message) {
				progress.Trigger = model.ByDeadline
			}
		case c.Reason == "ProgressDeadlineExceeded" && deadlineRuns:
			r.Deadline, r.Overdue = c.LastUpdateTime.Time, true
		case c.Reason != "NewReplicaSetAvailable" && deadlineRuns:
			limit := cmp.Or(ro.Spec.ProgressDeadlineSeconds, new(int32(defaultDeadline)))
			r.Deadline = c.LastUpdateTime.Add(kinds.Seconds(*limit))
		}
	}
}

// standbyUntil is zero for a revision that is not being kept for a quick way back.
func standbyUntil(revision *model.Revision) time.Time {
	until, _ := time.Parse(time.RFC3339, revision.Object.GetAnnotations()[standbyAnnotation])
	return until
}
