package flagger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// primarySuffix ends the name of all that Flagger copies, and the label by which the copy's pods are selected.
const primarySuffix = "-primary"

// uses returns the target and then the primary, or nothing if the target has no pods of its own.
func uses(object model.Object) []model.Ref {
	written := object.(*Canary).Spec.TargetRef
	target := model.Ref{Kind: model.Kind(written.Kind), Namespace: object.GetNamespace(), Name: written.Name}
	if target.Kind != model.Deployment && target.Kind != model.DaemonSet || target.Name == "" {
		return nil
	}
	primary := target
	primary.Name += primarySuffix
	return []model.Ref{target, primary}
}

// hasMark is true of what a Canary owns, and of a target for as long as Flagger was the last to scale it.
func hasMark(object model.Object) bool {
	switch object.(type) {
	case *appsv1.Deployment, *appsv1.DaemonSet, *corev1.Service:
		owner := model.ControllerOf(object)
		isOwned := owner.Kind == CanaryKind.Name() && strings.HasPrefix(owner.APIVersion, version.Group+"/")
		return isOwned || slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == "flagger"
		})
	}
	return false
}

// A workloadPair is the workload to which releases are deployed, and the copy of it that serves. Either may be nil.
type workloadPair struct{ target, primary *model.Rollout }

func findPair(canary *Canary, index kinds.Index) (pair workloadPair) {
	find := func(ref model.Ref) *model.Rollout {
		if workload := index.Workload(ref); workload != nil {
			return kinds.Build(workload, index)
		}
		return nil
	}
	if refs := uses(canary); refs != nil {
		pair = workloadPair{find(refs[0]), find(refs[1])}
	}
	if pair.primary != nil && model.ControllerOf(pair.primary.Object).UID != canary.UID {
		pair.primary = nil // a namesake
	}
	return pair
}

func (p workloadPair) seen() []*model.Rollout {
	return slices.DeleteFunc([]*model.Rollout{p.target, p.primary}, func(r *model.Rollout) bool { return r == nil })
}

// selector matches the pods of both.
func (p workloadPair) selector() string {
	if p.target == nil || p.primary == nil {
		return cmp.Or(p.target, p.primary).Selector
	}
	label, value, _ := strings.Cut(p.primary.Selector, "=")
	if !strings.HasSuffix(value, primarySuffix) || strings.Contains(value, ",") {
		return kinds.SelectorOf(nil)
	}
	return fmt.Sprintf("%s in (%s,%s)", label, strings.TrimSuffix(value, primarySuffix), value)
}

func build(canary *Canary, index kinds.Index) *model.Rollout {
	r := kinds.NewRollout(CanaryKind, canary, &corev1.PodTemplateSpec{}, canary.Generation)
	r.Strategy.Type = model.CanaryStrategy
	pair := findPair(canary, index)
	run := newRun(canary, pair, index)
	if len(pair.seen()) > 0 {
		readWorkloads(r, pair, run.stage)
		joinRevisions(r, run, index)
	}
	r.Canary = run.progress(r)
	r.Unfinished = run.stage != resting
	return r
}

func readWorkloads(r *model.Rollout, pair workloadPair, stage runStage) {
	deployed, serving := cmp.Or(pair.target, pair.primary), cmp.Or(pair.primary, pair.target)
	r.Holder, r.Primary = pair.target, pair.primary
	r.Traits, r.Template, r.Undos, r.Paused = deployed.Traits, withoutMarks(deployed.Template), deployed.Undos, deployed.Paused
	r.PromotesByCopy = true
	r.Selector, r.Wanted, r.MinReady = pair.selector(), serving.Wanted, serving.MinReady
	r.Strategy.MaxUnavailable = serving.Strategy.MaxUnavailable
	for _, part := range pair.seen() {
		r.Parts = append(r.Parts, model.Part{Ref: part.Ref, Object: part.Object})
		r.Observed = r.Observed && part.Observed
		r.Refusal = cmp.Or(r.Refusal, part.Refusal)
		r.Reported = sumOf(r.Reported, part.Reported)
	}
	if stage == resting { // a deploy tool may give the target its replicas back, but those take no traffic
		r.Reported, r.Completed, r.Deadline, r.Overdue = serving.Reported, serving.Completed, serving.Deadline, serving.Overdue
	} else {
		r.Reported.Updated = deployed.Reported.Updated
	}
}

func sumOf(a, b model.Counts) model.Counts {
	return model.Counts{
		Pods: a.Pods + b.Pods, Updated: a.Updated + b.Updated, Ready: a.Ready + b.Ready, Available: a.Available + b.Available,
	}
}
