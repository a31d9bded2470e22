package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// CutOff reports whether the pod was ready until its node stopped reporting. The node controller then clears Ready
// and nothing else, which no living kubelet would leave so.
func (p *Pod) CutOff() bool {
	return !p.Ready && p.Condition(corev1.ContainersReady).Status == corev1.ConditionTrue &&
		p.Condition(corev1.PodReady).Reason != "ReadinessGatesNotReady"
}

// NotTakenOn reports whether the pod has a node whose kubelet has yet to say anything of it.
func (p *Pod) NotTakenOn() bool {
	return p.Node != "" && p.Troubled() && p.Full.Status.StartTime == nil
}

// IsUncounted reports whether a pod is on a node that its controller no longer counts.
func (r *Rollout) IsUncounted(p *Pod) bool { return slices.Contains(r.Uncounted, p) }

// CountsAsReplica reports whether a pod is one of those that the controller is measured by.
func (r *Rollout) CountsAsReplica(p *Pod) bool { return p.Active() && !r.IsUncounted(p) }
