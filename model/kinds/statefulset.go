package kinds

import (
	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/model"
)

var statefulSet = Definition{
	Kind: model.StatefulSet, Version: appsv1.SchemeGroupVersion, Resource: "statefulsets",
	Object: &appsv1.StatefulSet{}, List: &appsv1.StatefulSetList{},
	Alias: "sts", Prefix: "sts", Revisions: model.ControllerRevision, StrategyField: "updateStrategy",
	Traits: model.Traits{StableNames: true, DeletesFailedPods: true, RefusalsOnlyInEvents: true},
	Build:  Builder(buildStatefulSet),
}

func buildStatefulSet(set *appsv1.StatefulSet, index Index) *model.Rollout {
	r := NewRollout(model.StatefulSet, set, &set.Spec.Template, set.Status.ObservedGeneration)
	r.Selector, r.Wanted, r.MinReady = SelectorOf(set.Spec.Selector), Replicas(set.Spec.Replicas), Seconds(set.Spec.MinReadySeconds)
	r.Reported = model.Counts{
		Pods: set.Status.Replicas, Updated: set.Status.UpdatedReplicas,
		Ready: set.Status.ReadyReplicas, Available: set.Status.AvailableReplicas,
	}
	if r.MinReady == 0 { // before 1.22 a model.StatefulSet has neither minReadySeconds nor availableReplicas
		r.Reported.Available = r.Reported.Ready
	}
	r.Strategy = model.Strategy{
		Type: model.StrategyType(set.Spec.UpdateStrategy.Type), MaxUnavailable: 1,
		Ordered: set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
	}
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		r.Strategy.MaxUnavailable = max(1, Scaled(rolling.MaxUnavailable, r.Wanted, RoundDown))
		if rolling.Partition != nil {
			r.Strategy.Partition = *rolling.Partition
		}
	}
	if set.Spec.Ordinals != nil {
		r.Strategy.FirstOrdinal = set.Spec.Ordinals.Start
	}
	for _, claim := range set.Spec.VolumeClaimTemplates {
		r.ClaimPrefixes = append(r.ClaimPrefixes, claim.Name+"-"+set.Name+"-")
	}
	r.Unfinished = set.Status.CurrentRevision != set.Status.UpdateRevision
	current := ""
	if r.Observed {
		current = set.Status.UpdateRevision
	}
	addControllerRevisions(r, index, current, func(hash string) string { return hash })
	// A first revision is current from the start, and one that an undo brought back may have stayed so.
	r.Finished = !r.Unfinished && r.New != nil && !r.New.Reused && len(r.Old) > 0
	return r
}
