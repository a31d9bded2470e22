package model

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// IsNew reports whether a pod is of the new revision.
func (r *Rollout) IsNew(p *Pod) bool { return r.New != nil && slices.Contains(r.New.Pods, p) }

// NewPods counts the new revision's pods that its controller counts as replicas.
func (r *Rollout) NewPods() int32 { return r.New.Count(r.CountsAsReplica) }

// OldPods counts the same of the old revisions, without those that a canary keeps only as a quick way back.
func (r *Rollout) OldPods() int32 { return r.CountOld(r.CountsAsReplica) - r.Canary.StandbyPods() }

// PodsHeldBack counts the old pods that stay on purpose.
func (r *Rollout) PodsHeldBack() int32 {
	return r.CountOld(func(p *Pod) bool { return p.Active() && r.HeldBack(p) })
}

// OldCannotGoFirst reports whether the strategy keeps every old pod until a new one is available.
func (r *Rollout) OldCannotGoFirst() bool {
	return r.Strategy.MaxUnavailable == 0 && r.CountOld(Serving) > 0
}

// LastActivity is the last time that anyone edited the workload, or that one of its pods came, went or turned ready.
func (r *Rollout) LastActivity() time.Time {
	last := LastEdit(r.Object).Time
	for _, revision := range r.Revisions() {
		if revision.Object != nil {
			last = Latest(last, LastEdit(revision.Object).Time)
		}
		for _, pod := range revision.Pods {
			last = Latest(last, pod.Created, pod.ReadyChanged, pod.DeletionAsked())
		}
	}
	return last
}

// OldTemplate returns that of the newest old revision that has pods, or nil.
func (r *Rollout) OldTemplate() *corev1.PodTemplateSpec {
	for _, revision := range r.Old {
		if slices.ContainsFunc(revision.Pods, (*Pod).Active) {
			return revision.Template
		}
	}
	return nil
}

// PreviousTemplate is that of the old pods, or with none of those, of the revision before. It may be nil.
func (r *Rollout) PreviousTemplate() *corev1.PodTemplateSpec {
	if len(r.Old) == 0 {
		return nil
	}
	return cmp.Or(r.OldTemplate(), r.Old[0].Template)
}
