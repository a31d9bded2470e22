package model

import (
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The annotations with which kubectl rolling-update ties two controllers together.
const (
	SourceAnnotation   = "kubectl.kubernetes.io/update-source-id"
	DesiredAnnotation  = "kubectl.kubernetes.io/desired-replicas"
	originalAnnotation = "kubectl.kubernetes.io/original-replicas"
)

// ClientPause outlasts the minute that kubectl rolling-update sleeps between steps by default.
const ClientPause = 70 * time.Second

// A Pair is a kubectl rolling-update from Old[0] to New.
type Pair struct {
	// RollingBack says that New is the controller which the update first set out to replace.
	RollingBack bool
	// Original is the size that Old[0] had when the update began.
	Original int32
}

// SourceID is how one controller's annotation refers to another.
func SourceID(rc Object) string { return rc.GetName() + ":" + string(rc.GetUID()) }

func buildReplicationController(rc *corev1.ReplicationController, index Index) *Rollout {
	var source *corev1.ReplicationController
	rollingBack := false
	for _, other := range index.Controllers(rc.Namespace) {
		if rc.Annotations[SourceAnnotation] == "" && other.Annotations[SourceAnnotation] == "" {
			continue
		}
		replaces, replaced := rc.Annotations[SourceAnnotation] == SourceID(other), other.Annotations[SourceAnnotation] == SourceID(rc)
		switch {
		case other.UID == rc.UID:
		// In a rollback each names the other, and the pods go back to the older one.
		case replaces && (!replaced || older(rc, other)):
			source, rollingBack = other, replaced
		case replaced:
			return nil
		}
	}

	r := newRollout(ReplicationController, rc, rc.Spec.Template, rc.Status.ObservedGeneration)
	r.New = controllerRevision(rc, index)
	r.Wanted, r.Reported, r.MinReady = r.New.Scale.Wanted, r.New.Scale.Reported, seconds(rc.Spec.MinReadySeconds)
	for _, c := range rc.Status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue {
			r.Refusal = Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		}
	}
	selector := maps.Clone(rc.Spec.Selector)
	if source != nil {
		old := controllerRevision(source, index)
		r.Old, r.Strategy = []*Revision{old}, Strategy{Type: RollingUpdate, MaxSurge: 1}
		r.Wanted = annotatedCount(rc, DesiredAnnotation, r.Wanted)
		r.Pair = &Pair{RollingBack: rollingBack, Original: annotatedCount(source, originalAnnotation, r.Wanted)}
		r.Reported.Pods += old.Scale.Reported.Pods
		r.Reported.Ready += old.Scale.Reported.Ready
		r.Reported.Available += old.Scale.Reported.Available
		maps.DeleteFunc(selector, func(key, value string) bool { return source.Spec.Selector[key] != value })
	}
	r.Selector = labels.Set(selector).String()
	return r
}

func older(a, b *corev1.ReplicationController) bool {
	if a.CreationTimestamp.Equal(&b.CreationTimestamp) {
		return a.Annotations[originalAnnotation] != "" && (b.Annotations[originalAnnotation] == "" || a.Name < b.Name)
	}
	return a.CreationTimestamp.Before(&b.CreationTimestamp)
}

func controllerRevision(rc *corev1.ReplicationController, index Index) *Revision {
	status := rc.Status
	return &Revision{
		Ref: refOf(ReplicationController, rc), Object: rc, Template: rc.Spec.Template, Pods: index.Pods(rc.UID),
		Scale: &Scale{
			Wanted: replicas(rc.Spec.Replicas), Observed: status.ObservedGeneration >= rc.Generation,
			Reported: Counts{status.Replicas, status.Replicas, status.ReadyReplicas, status.AvailableReplicas},
		},
	}
}

func annotatedCount(rc *corev1.ReplicationController, annotation string, otherwise int32) int32 {
	n, err := strconv.ParseInt(rc.Annotations[annotation], 10, 32)
	if err != nil || n < 0 {
		return otherwise
	}
	return int32(n)
}
