package messages

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// PromisesNode matches the events with which cluster-autoscaler and Karpenter say that they are making room for a pod.
func PromisesNode(reason string) bool { return reason == "TriggeredScaleUp" || reason == "Nominated" }

// RefusesNode matches those with which they say that they cannot. Karpenter's has the scheduler's reason.
func RefusesNode(reason, message string) bool {
	return reason == "NotTriggerScaleUp" || reason == "FailedScaleUp" ||
		reason == "FailedScheduling" && strings.HasPrefix(message, "Failed to schedule pod")
}

// IsStartupTaint matches the taints that a node has from when it joins until it and its agents are ready.
func IsStartupTaint(key string) bool {
	return key == corev1.TaintNodeNetworkUnavailable || containsAny(key,
		"not-ready", "notready", "uninitialized", "unregistered", "startup", "ignore-taint.", "readiness.k8s.io/")
}
