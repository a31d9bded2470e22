package kinds

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/model"
)

var daemonSet = Definition{
	Kind: model.DaemonSet, Version: appsv1.SchemeGroupVersion, Resource: "daemonsets",
	Object: &appsv1.DaemonSet{}, List: &appsv1.DaemonSetList{},
	Alias: "ds", Prefix: "ds", Revisions: model.ControllerRevision, StrategyField: "updateStrategy",
	Traits: model.Traits{OnePerNode: true, Surges: true, DeletesFailedPods: true, RefusalsOnlyInEvents: true},
	Build:  Builder(buildDaemonSet),
}

func buildDaemonSet(set *appsv1.DaemonSet, index Index) *model.Rollout {
	status := set.Status
	r := NewRollout(model.DaemonSet, set, &set.Spec.Template, status.ObservedGeneration)
	r.Selector, r.Wanted, r.MinReady = SelectorOf(set.Spec.Selector), status.DesiredNumberScheduled, Seconds(set.Spec.MinReadySeconds)
	r.Reported = model.Counts{
		Pods: status.CurrentNumberScheduled, Updated: status.UpdatedNumberScheduled,
		Ready: status.NumberReady, Available: status.NumberAvailable,
	}
	r.Strategy.Type = model.StrategyType(set.Spec.UpdateStrategy.Type)
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		r.Strategy.MaxSurge, r.Strategy.MaxUnavailable = Scaled(rolling.MaxSurge, r.Wanted, RoundUp), Scaled(rolling.MaxUnavailable, r.Wanted, RoundUp)
		if r.Strategy.MaxSurge == 0 {
			r.Strategy.MaxUnavailable = max(1, r.Strategy.MaxUnavailable)
		}
	}
	addControllerRevisions(r, index, "", func(hash string) string { return set.Name + "-" + hash })
	adoptCurrentPods(r, set, index)
	r.Uncounted = uncountedPods(r, set.Status.NumberMisscheduled)
	return r
}

// adoptCurrentPods gives the new revision the pods that were made from its template under another hash. An upgrade of
// Kubernetes that changes how a template is written makes a second revision, and the controller replaces no pod for it.
func adoptCurrentPods(r *model.Rollout, set *appsv1.DaemonSet, index Index) {
	generation := set.Annotations[appsv1.DeprecatedTemplateGeneration]
	if r.New == nil || generation == "" {
		return
	}
	for _, old := range r.Old {
		isCurrent := func(p *model.Pod) bool { return p.TemplateGeneration == generation }
		if old.Count(isCurrent) == 0 {
			continue
		}
		isAnotherTemplate := old.Object != nil && !index.Template(old.UID()).Matches(r.Template)
		if isAnotherTemplate && !r.ReportedDone() {
			continue
		}
		for _, pod := range old.Pods {
			if isCurrent(pod) {
				r.New.Pods = append(r.New.Pods, pod)
			}
		}
		old.Pods = slices.DeleteFunc(old.Pods, isCurrent)
	}
}

// uncountedPods finds the pods on nodes that are down. Unless a DaemonSet tolerates every taint, its controller leaves
// those nodes out of what it wants, and counts them as misscheduled.
func uncountedPods(r *model.Rollout, misscheduled int32) (uncounted []*model.Pod) {
	isWhole := r.ReportedDone() && r.New.Count(model.Serving) >= r.Wanted
	if misscheduled == 0 && !isWhole {
		return nil
	}
	for _, revision := range r.Revisions() {
		for _, pod := range revision.Pods {
			// A pod that was not ready when its node went down bears no mark of that.
			isSpare := isWhole && misscheduled > 0 && !pod.Ready && pod.Active()
			if pod.CutOff() || isSpare {
				uncounted = append(uncounted, pod)
			}
		}
	}
	return uncounted
}
