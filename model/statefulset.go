package model

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
)

func buildStatefulSet(set *appsv1.StatefulSet, index Index) *Rollout {
	r := newRollout(StatefulSet, set, &set.Spec.Template, set.Status.ObservedGeneration)
	r.Selector, r.Wanted, r.MinReady = selectorOf(set.Spec.Selector), replicas(set.Spec.Replicas), seconds(set.Spec.MinReadySeconds)
	r.Reported = Counts{set.Status.Replicas, set.Status.UpdatedReplicas, set.Status.ReadyReplicas, set.Status.AvailableReplicas}
	if r.MinReady == 0 { // before 1.22 a StatefulSet has neither minReadySeconds nor availableReplicas
		r.Reported.Available = r.Reported.Ready
	}
	r.Strategy = Strategy{
		Type: StrategyType(set.Spec.UpdateStrategy.Type), MaxUnavailable: 1,
		Ordered: set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
	}
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		r.Strategy.MaxUnavailable = max(1, scaled(rolling.MaxUnavailable, r.Wanted, roundDown))
		if rolling.Partition != nil {
			r.Strategy.Partition = *rolling.Partition
		}
	}
	if set.Spec.Ordinals != nil {
		r.Strategy.FirstOrdinal = set.Spec.Ordinals.Start
	}
	current := ""
	if r.Observed {
		current = set.Status.UpdateRevision
	}
	addControllerRevisions(r, index, current, func(hash string) string { return hash })
	return r
}

// Ordinal returns the number at the end of a StatefulSet pod's name.
func (p *Pod) Ordinal() int32 {
	n, _ := strconv.ParseInt(p.Name[strings.LastIndex(p.Name, "-")+1:], 10, 32)
	return int32(n)
}

// HeldBack reports whether the strategy keeps a pod on its old revision on purpose.
func (r *Rollout) HeldBack(p *Pod) bool {
	return r.Strategy.Type == OnDelete || r.Strategy.Partition > 0 && p.Ordinal() < r.Strategy.FirstOrdinal+r.Strategy.Partition
}
