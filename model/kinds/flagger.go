package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rolltop/rolltop/model"
)

// primarySuffix ends the name of all that Flagger copies, and the label by which the copy's pods are selected.
const primarySuffix = "-primary"

var flaggerVersion = schema.GroupVersion{Group: "flagger.app", Version: "v1beta1"}

var flaggerCanary = Definition{
	Kind: model.FlaggerCanaryKind, Version: flaggerVersion, Resource: "canaries", Optional: true,
	object: &model.FlaggerCanary{}, list: &model.CustomList[model.FlaggerCanary]{},
	Alias: "canary", Prefix: "canary", Traits: model.Traits{PromotesByCopy: true},
	build: builder(buildFlaggerCanary), uses: flaggerUses, mayUse: HasFlaggerMark, readEvents: readFlaggerEvents,
}

// flaggerUses returns the target and then the primary, or nothing if the target has no pods of its own.
func flaggerUses(object model.Object) []model.Ref {
	written := object.(*model.FlaggerCanary).Spec.TargetRef
	target := model.Ref{Kind: model.Kind(written.Kind), Namespace: object.GetNamespace(), Name: written.Name}
	if target.Kind != model.Deployment && target.Kind != model.DaemonSet || target.Name == "" {
		return nil
	}
	primary := target
	primary.Name += primarySuffix
	return []model.Ref{target, primary}
}

// HasFlaggerMark is true of what a Canary owns, and of a target for as long as Flagger was the last to scale it.
func HasFlaggerMark(object model.Object) bool {
	switch object.(type) {
	case *appsv1.Deployment, *appsv1.DaemonSet, *corev1.Service:
		owner := model.ControllerOf(object)
		isOwned := owner.Kind == model.FlaggerCanaryKind.Name() && strings.HasPrefix(owner.APIVersion, flaggerVersion.Group+"/")
		return isOwned || slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return entry.Manager == "flagger"
		})
	}
	return false
}

// A flaggerPair is the workload to which releases are deployed, and the copy of it that serves. Either may be nil.
type flaggerPair struct{ target, primary *model.Rollout }

func findFlaggerPair(canary *model.FlaggerCanary, index Index) (pair flaggerPair) {
	build := func(ref model.Ref) *model.Rollout {
		if workload := index.Workload(ref); workload != nil {
			return Build(workload, index)
		}
		return nil
	}
	if refs := flaggerUses(canary); refs != nil {
		pair = flaggerPair{build(refs[0]), build(refs[1])}
	}
	if pair.primary != nil && model.ControllerOf(pair.primary.Object).UID != canary.UID {
		pair.primary = nil // a namesake
	}
	return pair
}

func (p flaggerPair) seen() []*model.Rollout {
	return slices.DeleteFunc([]*model.Rollout{p.target, p.primary}, func(r *model.Rollout) bool { return r == nil })
}

// selector matches the pods of both.
func (p flaggerPair) selector() string {
	if p.target == nil || p.primary == nil {
		return cmp.Or(p.target, p.primary).Selector
	}
	label, value, _ := strings.Cut(p.primary.Selector, "=")
	if !strings.HasSuffix(value, primarySuffix) || strings.Contains(value, ",") {
		return selectorOf(nil)
	}
	return fmt.Sprintf("%s in (%s,%s)", label, strings.TrimSuffix(value, primarySuffix), value)
}

func buildFlaggerCanary(canary *model.FlaggerCanary, index Index) *model.Rollout {
	r := newRollout(model.FlaggerCanaryKind, canary, &corev1.PodTemplateSpec{}, canary.Generation)
	r.Strategy.Type = model.Trial
	pair := findFlaggerPair(canary, index)
	run := newFlaggerRun(canary, pair, index)
	if len(pair.seen()) > 0 {
		readFlaggerWorkloads(r, pair, run.stage)
		joinFlaggerRevisions(r, run, index)
	}
	r.Canary = run.trial(r)
	r.Unfinished = run.stage != resting
	return r
}

func readFlaggerWorkloads(r *model.Rollout, pair flaggerPair, stage flaggerStage) {
	deployed, serving := cmp.Or(pair.target, pair.primary), cmp.Or(pair.primary, pair.target)
	r.Holder, r.Primary = pair.target, pair.primary
	r.Traits, r.Template, r.Undos, r.Paused = deployed.Traits, withoutFlaggerMarks(deployed.Template), deployed.Undos, deployed.Paused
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
