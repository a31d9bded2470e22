package model

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Rollout is a workload of any kind, with its revisions and their pods. It is never changed once built.
type Rollout struct {
	Ref
	Object   Object
	Template *corev1.PodTemplateSpec
	Selector string
	// Observed is false while the controller has not seen the latest spec, and Reported describes an earlier one.
	Observed bool
	Wanted   int32
	Reported Counts
	Strategy Strategy
	MinReady time.Duration
	Paused   bool
	// Deadline is when the controller will give up hope, or did if Overdue. It is zero if no deadline is running.
	Deadline time.Time
	Overdue  bool
	// Completed is when the controller called the new revision rolled out. Only Deployments record that.
	Completed time.Time
	// Refusal is the controller's word on why it cannot create a revision or its pods.
	Refusal    Refusal
	Collisions int32

	// New is the revision that matches Template. It is nil until the controller has made one.
	New *Revision
	// Old is newest first.
	Old []*Revision
	// Pair is set for two ReplicationControllers in a kubectl rolling-update.
	Pair *Pair

	Sight  Sight
	Events map[types.UID][]*Event
	// Overlaps are other workloads whose pods match the selector. They are looked for only when it is of use.
	Overlaps []Ref
	// Gone are deleted pods that had failed, kept as evidence.
	Gone []*Pod
	// Actions are what the user has done to it through rolltop.
	Actions []ActionRecord
}

// Counts are a controller's own figures.
type Counts struct{ Pods, Updated, Ready, Available int32 }

// A Refusal is an API server's refusal, as a controller reports it.
type Refusal struct {
	Message string
	Since   time.Time
}

// A StrategyType is a way of replacing pods. Unknown ones are kept as they are.
type StrategyType string

// The strategies that rolltop can reason about.
const (
	RollingUpdate StrategyType = "RollingUpdate"
	Recreate      StrategyType = "Recreate"
	OnDelete      StrategyType = "OnDelete"
)

// A Strategy has its percentages resolved to pods. A workload that never replaces pods has no Type.
type Strategy struct {
	Type                     StrategyType
	MaxSurge, MaxUnavailable int32
	Partition, FirstOrdinal  int32
	// Ordered says that any pod which is not ready stops the others.
	Ordered bool
}

// A Revision is one version of the pod template.
type Revision struct {
	Ref
	Object   Object
	Number   int64
	Template *corev1.PodTemplateSpec
	// Reused says that it was rolled out before, under another number.
	Reused bool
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

// Sight says how much of what belongs to a rollout could be read.
type Sight struct{ Revisions, Pods, Events Status }

// An Index finds the objects that belong to a workload.
type Index interface {
	Revisions(owner types.UID) []Object
	Pods(owner types.UID) []*Pod
	Controllers(namespace string) []*corev1.ReplicationController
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

// UID identifies the workload.
func (r *Rollout) UID() types.UID { return r.Object.GetUID() }

// Revisions returns the new revision, if there is one, and then the old.
func (r *Rollout) Revisions() []*Revision {
	if r.New == nil {
		return r.Old
	}
	return append([]*Revision{r.New}, r.Old...)
}

// Pods returns every pod, those of the new revision first.
func (r *Rollout) Pods() (pods []*Pod) {
	for _, revision := range r.Revisions() {
		pods = append(pods, revision.Pods...)
	}
	return pods
}

// CountOld counts the pods of old revisions that meet a condition.
func (r *Rollout) CountOld(meets func(*Pod) bool) (n int32) {
	for _, revision := range r.Old {
		n += revision.Count(meets)
	}
	return n
}

// Is reports whether a target names this rollout. Either name of a pair does.
func (r *Rollout) Is(target Ref) bool {
	return target.Namespace == r.Namespace && (target.Kind == "" || target.Kind == r.Kind) &&
		(target.Name == r.Name || r.Pair != nil && target.Name == r.Old[0].Name)
}

// Began is when the present template was asked for.
func (r *Rollout) Began() time.Time {
	if r.New != nil && !r.New.Reused && r.New.Object != nil {
		return r.New.Created()
	}
	began := Latest(r.Author().Time, r.Object.GetCreationTimestamp().Time)
	for _, old := range r.Old {
		began = Latest(began, old.Created())
	}
	return began
}

// AllEvents returns the events of the workload, its revisions and its pods.
func (r *Rollout) AllEvents() (all []*Event) {
	for _, events := range r.Events {
		all = append(all, events...)
	}
	return all
}

// An Edit is a program's last write to an object, from managedFields.
type Edit struct {
	Manager string
	Time    time.Time
}

// Author returns the last write to the pod template.
func (r *Rollout) Author() Edit {
	return lastEdit(r.Object, OwnsTemplate)
}

// OwnsTemplate reports whether a manager wrote any of a workload's pod template.
func OwnsTemplate(entry metav1.ManagedFieldsEntry) bool {
	return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:template"`))
}

// LastEdit returns the last write to anything but an object's status.
func LastEdit(object metav1.Object) Edit {
	edit := lastEdit(object, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "status" })
	edit.Time = Latest(edit.Time, object.GetCreationTimestamp().Time)
	return edit
}

func lastEdit(object metav1.Object, counts func(metav1.ManagedFieldsEntry) bool) (edit Edit) {
	for _, entry := range object.GetManagedFields() {
		if entry.Time != nil && counts(entry) && !entry.Time.Time.Before(edit.Time) {
			edit = Edit{entry.Manager, entry.Time.Time}
		}
	}
	return edit
}

// Program names the writer as a person knows it.
func (e Edit) Program() string {
	if e.Manager == "kubectl-client-side-apply" {
		return "kubectl apply"
	}
	return strings.Replace(e.Manager, "kubectl-", "kubectl ", 1)
}

func newRollout(kind Kind, object Object, template *corev1.PodTemplateSpec, observed int64) *Rollout {
	return &Rollout{Ref: refOf(kind, object), Object: object, Template: template, Observed: observed >= object.GetGeneration()}
}

func refOf(kind Kind, object Object) Ref { return Ref{kind, object.GetNamespace(), object.GetName()} }

func sortNewestFirst(revisions []*Revision) {
	slices.SortFunc(revisions, func(a, b *Revision) int {
		return cmp.Or(cmp.Compare(b.Number, a.Number), b.Created().Compare(a.Created()), cmp.Compare(a.Name, b.Name))
	})
}

func replicas(n *int32) int32 {
	if n == nil {
		return 1
	}
	return *n
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// ChangeCause returns the note that was left with a release.
func ChangeCause(object metav1.Object) string {
	return object.GetAnnotations()["kubernetes.io/change-cause"]
}
