// Package rcpair is all that rolltop knows of ReplicationControllers, and of the pairs that kubectl rolling-update
// makes of them.
package rcpair

import (
	"maps"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// The annotations with which kubectl rolling-update ties two controllers together.
const (
	SourceAnnotation   = "kubectl.kubernetes.io/update-source-id"
	DesiredAnnotation  = "kubectl.kubernetes.io/desired-replicas"
	originalAnnotation = "kubectl.kubernetes.io/original-replicas"
)

// ClientPause outlasts the minute that kubectl rolling-update sleeps between steps by default.
const ClientPause = 70 * time.Second

// SourceID is how one controller's annotation refers to another.
func SourceID(rc model.Object) string { return rc.GetName() + ":" + string(rc.GetUID()) }

// Workload is the ReplicationController. Two that a rolling update has tied together are one rollout.
var Workload = kinds.Definition{
	Kind: model.ReplicationController, Version: corev1.SchemeGroupVersion, Resource: "replicationcontrollers",
	Object: &corev1.ReplicationController{}, List: &corev1.ReplicationControllerList{},
	Alias: "rc", Prefix: "rc", Paired: true,
	Traits: model.Traits{EditedInPlace: true, Surges: true},
	Build:  kinds.Builder(build),
}

func build(rc *corev1.ReplicationController, index kinds.Index) *model.Rollout {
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

	r := kinds.NewRollout(model.ReplicationController, rc, rc.Spec.Template, rc.Status.ObservedGeneration)
	r.New = controllerRevision(rc, index)
	r.Wanted, r.Reported, r.MinReady = r.New.Scale.Wanted, r.New.Scale.Reported, kinds.Seconds(rc.Spec.MinReadySeconds)
	for _, c := range rc.Status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue {
			r.Refusal = model.Refusal{Message: c.Message, Since: c.LastTransitionTime.Time}
		}
	}
	selector := maps.Clone(rc.Spec.Selector)
	if source != nil {
		old := controllerRevision(source, index)
		r.Old, r.Strategy = []*model.Revision{old}, model.Strategy{Type: model.RollingUpdate, MaxSurge: 1}
		r.Wanted = annotatedCount(rc, DesiredAnnotation, r.Wanted)
		r.Pair = &model.Pair{RollingBack: rollingBack, Original: annotatedCount(source, originalAnnotation, r.Wanted)}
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

func controllerRevision(rc *corev1.ReplicationController, index kinds.Index) *model.Revision {
	status := rc.Status
	return &model.Revision{
		Ref: kinds.RefOf(rc), Object: rc, Template: rc.Spec.Template, Pods: index.Pods(rc.UID),
		Scale: &model.Scale{
			Wanted: kinds.Replicas(rc.Spec.Replicas), Observed: status.ObservedGeneration >= rc.Generation,
			Reported: model.Counts{
				Pods: status.Replicas, Updated: status.Replicas,
				Ready: status.ReadyReplicas, Available: status.AvailableReplicas,
			},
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
