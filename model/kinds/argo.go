package kinds

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

const (
	argoRevisionAnnotation = "rollout.argoproj.io/revision"
	argoHistoryAnnotation  = "rollout.argoproj.io/revision-history"
	// argoStandbyAnnotation holds the time until which a replaced ReplicaSet keeps its pods.
	argoStandbyAnnotation = "scale-down-deadline"
	argoDefaultDeadline   = 600
)

var argoVersion = schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}

var argoRollout = Definition{
	Kind: model.ArgoRolloutKind, Version: argoVersion, Resource: "rollouts", Optional: true,
	object: &model.ArgoRollout{}, list: &model.CustomList[model.ArgoRollout]{},
	Alias: "ro", Prefix: "ro", Revisions: model.ReplicaSet, StrategyField: "strategy",
	Traits: model.Traits{Surges: true, Pausable: true, RevisionsOwnPods: true, Promotable: true},
	build:  builder(buildArgoRollout), uses: argoUses, mayUse: argoMayUse, readEvents: readArgoEvents,
}

// argoReference names the Deployment that holds a Rollout's template. ok is false if none does.
func argoReference(ro *model.ArgoRollout) (ref model.Ref, ok bool) {
	written := ro.Spec.WorkloadRef
	ref = model.Ref{Kind: model.Deployment, Namespace: ro.Namespace, Name: written.Name}
	return ref, written.Kind == string(model.Deployment) && written.Name != ""
}

func argoUses(object model.Object) (used []model.Ref) {
	ro := object.(*model.ArgoRollout)
	if ref, ok := argoReference(ro); ok {
		used = append(used, ref)
	}
	if len(ro.Spec.Analyses()) > 0 {
		used = append(used, model.Ref{Kind: model.AnalysisRunKind, Namespace: ro.Namespace})
	}
	return used
}

func argoMayUse(object model.Object) bool {
	if d, ok := object.(*appsv1.Deployment); ok {
		return onlyHoldsTemplate(d)
	}
	return isArgoRevision(object)
}

func isArgoRevision(object model.Object) bool {
	owner := model.ControllerOf(object)
	return owner.Kind == model.ArgoRolloutKind.Name() && owner.APIVersion == argoVersion.String()
}

// onlyHoldsTemplate is false of a Deployment that still runs pods beside its Rollout, as during a migration.
func onlyHoldsTemplate(d *appsv1.Deployment) bool {
	return replicas(d.Spec.Replicas) == 0 && d.Status.Replicas == 0
}

func buildArgoRollout(ro *model.ArgoRollout, index Index) *model.Rollout {
	spec, status := &ro.Spec, &ro.Status
	r := newRollout(model.ArgoRolloutKind, ro, &spec.Template.PodTemplateSpec, ArgoObservedGeneration(ro))
	r.Selector, r.Wanted, r.Paused = selectorOf(spec.Selector), replicas(spec.Replicas), spec.Paused
	r.MinReady = seconds(spec.MinReadySeconds)
	r.Reported = model.Counts{
		Pods: status.Replicas, Updated: status.UpdatedReplicas,
		Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
	}
	r.Strategy = argoStrategy(spec, r.Wanted)
	readReference(r, ro, index)
	readArgoRevisions(r, ro, index)
	r.Canary = readArgoTrial(r, ro, index)
	r.Unfinished = r.Canary.OnTrial
	readArgoConditions(r, ro)
	return r
}

// ArgoObservedGeneration is the generation that a Rollout's controller has seen. Early versions wrote a hash there,
// which counts as the present one.
func ArgoObservedGeneration(ro *model.ArgoRollout) int64 {
	observed, err := strconv.ParseInt(cmp.Or(ro.Status.ObservedGeneration, "0"), 10, 64)
	if err != nil {
		return ro.Generation
	}
	return observed
}

func argoStrategy(spec *model.ArgoSpec, wanted int32) model.Strategy {
	if blueGreen := spec.Strategy.BlueGreen; blueGreen != nil {
		return model.Strategy{Type: model.Trial, MaxUnavailable: scaled(blueGreen.MaxUnavailable, wanted, roundDown)}
	}
	unavailable := new(intstr.FromString("25%"))
	if canary := spec.Strategy.Canary; canary != nil {
		unavailable = cmp.Or(canary.MaxUnavailable, unavailable)
	}
	return model.Strategy{Type: model.Trial, MaxUnavailable: scaled(unavailable, wanted, roundDown)}
}

// readReference takes the template, and perhaps the selector, from the Deployment of a workloadRef.
func readReference(r *model.Rollout, ro *model.ArgoRollout, index Index) {
	ref, ok := argoReference(ro)
	d, exists := index.Workload(ref).(*appsv1.Deployment)
	if !ok || !exists {
		return
	}
	r.Holder = buildDeployment(d, Parts{})
	r.Holder.Traits = deployment.Traits
	r.Template, r.Undos = r.Holder.Template, r.Holder.Undos
	r.Selector = cmp.Or(r.Selector, r.Holder.Selector)
	r.Observed = r.Observed && ro.Status.WorkloadObservedGeneration == strconv.FormatInt(d.Generation, 10)
	if onlyHoldsTemplate(d) {
		r.Parts = append(r.Parts, model.Part{Ref: ref, Object: d})
	}
}

func argoHash(revision *model.Revision) string {
	return revision.Object.GetLabels()[model.ArgoHashLabel]
}

func readArgoRevisions(r *model.Rollout, ro *model.ArgoRollout, index Index) {
	for _, object := range index.Revisions(ro.UID) {
		set, ok := object.(*appsv1.ReplicaSet)
		if !ok {
			continue
		}
		revision := replicaSetRevision(set, index)
		revision.Number, _ = strconv.ParseInt(set.Annotations[argoRevisionAnnotation], 10, 64)
		revision.Formerly = set.Annotations[argoHistoryAnnotation]
		revision.Reused, revision.Template = revision.Formerly != "", index.Template(set.UID).Template
		r.Old = append(r.Old, revision)
	}
	sortNewestFirst(r.Old)

	// The controller's word is the surest, but it is about the last template that it has seen.
	isNew := func(revision *model.Revision) bool { return argoHash(revision) == ro.Status.CurrentPodHash }
	templateIsUnseen := len(r.Template.Spec.Containers) == 0
	if !r.Observed && !templateIsUnseen {
		asked := podspec.WithDefaults(r.Template)
		isNew = func(revision *model.Revision) bool { return podspec.SameTemplate(revision.Template, asked) }
	}
	if i := slices.IndexFunc(r.Old, isNew); i >= 0 {
		r.New = r.Old[i]
		r.Old = slices.Delete(r.Old, i, i+1)
		r.Template, r.Refusal = r.New.Template, replicaSetRefusal(r.New.Object)
	} else {
		r.Template = podspec.WithDefaults(r.Template)
	}
	for _, revision := range r.Revisions() {
		part := model.Part{Ref: revision.Ref, Object: revision.Object, Revision: revision}
		r.Parts = append(r.Parts, part)
	}
}

func readArgoConditions(r *model.Rollout, ro *model.ArgoRollout) {
	trial := r.Canary
	for _, c := range ro.Status.Conditions {
		deadlineRuns := r.Observed && !r.Paused && !trial.Aborted && trial.Wait.For == model.AwaitsPods
		switch {
		case c.Type == "InvalidSpec" && c.Status == corev1.ConditionTrue:
			trial.Invalid = model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		case c.Type != "Progressing":
		case c.Reason == "ReplicaSetCreateError" && r.New == nil:
			r.Refusal = model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		case trial.Aborted && (c.Reason == "RolloutAborted" || c.Reason == "ProgressDeadlineExceeded"):
			trial.AbortMessage = c.Message
			if isArgoTimeout(c.Message) {
				trial.Trigger = model.ByDeadline
			}
		case c.Reason == "ProgressDeadlineExceeded" && deadlineRuns:
			r.Deadline, r.Overdue = c.LastUpdateTime.Time, true
		case c.Reason != "NewReplicaSetAvailable" && deadlineRuns:
			limit := cmp.Or(ro.Spec.ProgressDeadlineSeconds, new(int32(argoDefaultDeadline)))
			r.Deadline = c.LastUpdateTime.Add(seconds(*limit))
		}
	}
}

// standbyUntil is zero for a revision that is not being kept for a quick way back.
func standbyUntil(revision *model.Revision) time.Time {
	until, _ := time.Parse(time.RFC3339, revision.Object.GetAnnotations()[argoStandbyAnnotation])
	return until
}
