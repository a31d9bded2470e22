package kinds

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/model"
)

var daemonSet = Definition{
	Kind: model.DaemonSet, Version: appsv1.SchemeGroupVersion, Resource: "daemonsets",
	object: &appsv1.DaemonSet{}, list: &appsv1.DaemonSetList{},
	Alias: "ds", Prefix: "ds", Revisions: model.ControllerRevision, StrategyField: "updateStrategy",
	Traits: model.Traits{OnePerNode: true, Surges: true, DeletesFailedPods: true, RefusalsOnlyInEvents: true},
	build:  builder(buildDaemonSet),
}

func buildDaemonSet(set *appsv1.DaemonSet, index Index) *model.Rollout {
	status := set.Status
	r := newRollout(model.DaemonSet, set, &set.Spec.Template, status.ObservedGeneration)
	r.Selector, r.Wanted, r.MinReady = selectorOf(set.Spec.Selector), status.DesiredNumberScheduled, seconds(set.Spec.MinReadySeconds)
	r.Reported = model.Counts{
		Pods: status.CurrentNumberScheduled, Updated: status.UpdatedNumberScheduled,
		Ready: status.NumberReady, Available: status.NumberAvailable,
	}
	r.Strategy.Type = model.StrategyType(set.Spec.UpdateStrategy.Type)
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		r.Strategy.MaxSurge, r.Strategy.MaxUnavailable = scaled(rolling.MaxSurge, r.Wanted, roundUp), scaled(rolling.MaxUnavailable, r.Wanted, roundUp)
		if r.Strategy.MaxSurge == 0 {
			r.Strategy.MaxUnavailable = max(1, r.Strategy.MaxUnavailable)
		}
	}
	addControllerRevisions(r, index, "", func(hash string) string { return set.Name + "-" + hash })
	return r
}
