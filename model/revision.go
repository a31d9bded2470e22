package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Revision is one version of the pod template.
type Revision struct {
	Ref
	Object   Object
	Number   int64
	Template *corev1.PodTemplateSpec
	// Reused says that it was rolled out before, under another number.
	Reused bool
	// Formerly has those numbers, where they are on record.
	Formerly string
	// Scale is nil where a revision has no replica count of its own.
	Scale *Scale
	Pods  []*Pod
}

// A Scale is what a ReplicaSet or ReplicationController wants and reports.
type Scale struct {
	Wanted   int32
	Reported Counts
	Observed bool
}

// Label names a revision in a sentence.
func (v *Revision) Label() string {
	if v.Number == 0 {
		return v.Name
	}
	return fmt.Sprintf("revision %d", v.Number)
}

// UID is empty for a revision that is known only from its pods.
func (v *Revision) UID() types.UID {
	if v.Object == nil {
		return ""
	}
	return v.Object.GetUID()
}

// Created is when the revision was first made.
func (v *Revision) Created() time.Time {
	if v.Object == nil {
		return time.Time{}
	}
	return v.Object.GetCreationTimestamp().Time
}

// Predates reports whether it was first made before another. Times are in whole seconds, so within one second it is
// taken to be the older if it has come back.
func (v *Revision) Predates(other *Revision) bool {
	order := v.Created().Compare(other.Created())
	return order < 0 || order == 0 && v.Reused
}

// WasRenumbered is for a ControllerRevision, which is written again when it is brought back. Adoption writes it too.
func (v *Revision) WasRenumbered() bool {
	return v.Object != nil && LastEdit(v.Object).Time.After(v.Created())
}

// Count counts the pods that meet a condition. A nil revision has none.
func (v *Revision) Count(meets func(*Pod) bool) (n int32) {
	if v == nil {
		return 0
	}
	for _, pod := range v.Pods {
		if meets(pod) {
			n++
		}
	}
	return n
}

// Live reports whether the revision has pods or is meant to.
func (v *Revision) Live() bool {
	return v.Scale != nil && v.Scale.Wanted+v.Scale.Reported.Pods > 0 || v.Count(func(p *Pod) bool { return p.Active() || p.Terminating() }) > 0
}

// Serving reports whether a pod takes traffic.
func Serving(p *Pod) bool { return p.Active() && p.Ready }

// SeenFailing reports whether rolltop has kept a failed pod of a revision.
func (r *Rollout) SeenFailing(revision *Revision) bool {
	return slices.ContainsFunc(r.Gone, func(p *Pod) bool {
		return p.Owner == revision.UID() || p.RevisionHash != "" && strings.HasSuffix(revision.Name, p.RevisionHash)
	})
}
