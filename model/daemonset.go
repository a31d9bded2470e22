package model

import appsv1 "k8s.io/api/apps/v1"

func buildDaemonSet(set *appsv1.DaemonSet, index Index) *Rollout {
	status := set.Status
	r := newRollout(DaemonSet, set, &set.Spec.Template, status.ObservedGeneration)
	r.Selector, r.Wanted, r.MinReady = selectorOf(set.Spec.Selector), status.DesiredNumberScheduled, seconds(set.Spec.MinReadySeconds)
	r.Reported = Counts{status.CurrentNumberScheduled, status.UpdatedNumberScheduled, status.NumberReady, status.NumberAvailable}
	r.Strategy.Type = StrategyType(set.Spec.UpdateStrategy.Type)
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		r.Strategy.MaxSurge, r.Strategy.MaxUnavailable = scaled(rolling.MaxSurge, r.Wanted, roundUp), scaled(rolling.MaxUnavailable, r.Wanted, roundUp)
		if r.Strategy.MaxSurge == 0 {
			r.Strategy.MaxUnavailable = max(1, r.Strategy.MaxUnavailable)
		}
	}
	addControllerRevisions(r, index, "", func(hash string) string { return set.Name + "-" + hash })
	return r
}
