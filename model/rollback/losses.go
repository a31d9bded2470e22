package rollback

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// A Revert is a change that was made outside Helm, and that the rollback would take back.
type Revert struct {
	// Field is empty where it is the whole object: one that was deleted by hand, and comes back.
	Field string
	// Manager is the program that made it, or empty if that is not on record.
	Manager    string
	inTemplate bool
}

// autoscalerManager sets replicas for a HorizontalPodAutoscaler.
const autoscalerManager = "kube-controller-manager"

// reverts finds the changes in an effect that no deploy accounts for.
func (r rehearsal) reverts(e *Effect) (reverts []Revert) {
	current, deployed := r.release.Current().Objects[e.Ref], r.release.Deployed().Objects[e.Ref]
	switch {
	case e.Fate == Created && current != nil && deployed != nil:
		return []Revert{{}}
	case e.live == nil:
		return nil
	case e.Fate == Deleted:
		return editsOfDeleted(e.live)
	}
	var manifests []fields
	for _, manifest := range []json.RawMessage{current, deployed, r.target.Objects[e.Ref]} {
		manifests = append(manifests, fieldsOf(parse(manifest).tree()))
	}
	for _, change := range e.changes {
		manager := outsideManager(e.live, change.path)
		isRestart := change.path[len(change.path)-1] == podspec.RestartAnnotation
		isAutoscaled := manager == autoscalerManager && slices.Equal(change.path, replicasPath)
		// Whoever removes a field leaves no record. But what every manifest agrees on, no deploy has changed.
		if !isRestart && !isAutoscaled && (manager != "" || chartedAlike(manifests, change.path)) {
			reverts = append(reverts, Revert{fieldName(change.path), manager, change.inTemplate()})
		}
	}
	return slices.Compact(reverts)
}

func chartedAlike(manifests []fields, path model.Path) bool {
	first, charted := manifests[0][keyOf(path)]
	return charted && !slices.ContainsFunc(manifests, func(other fields) bool { return other[keyOf(path)].value != first.value })
}

// editsOfDeleted finds what a person has put into an object. What controllers add to it goes with it.
func editsOfDeleted(live *object) (reverts []Revert) {
	for _, entry := range live.ManagedFields {
		for _, path := range ownedPaths(entry) {
			isContent := path[0] != "metadata" && path[len(path)-1] != podspec.RestartAnnotation
			if strings.HasPrefix(entry.Manager, "kubectl") && isContent {
				reverts = append(reverts, Revert{Field: fieldName(path), Manager: entry.Manager})
			}
		}
	}
	return slices.Compact(reverts)
}

// outsideManager names a program other than Helm that has set a field, or is empty.
func outsideManager(live *object, path model.Path) string {
	overlaps := func(owned model.Path) bool { return startsWith(path, owned) || startsWith(owned, path) }
	marksRelease := func(owned model.Path) bool { return owned[len(owned)-1] == releaseNameAnnotation }
	for _, entry := range live.ManagedFields {
		owned := ownedPaths(entry)
		// Terraform and Pulumi run Helm under names of their own.
		isHelm := strings.Contains(strings.ToLower(entry.Manager), HelmManager) || slices.ContainsFunc(owned, marksRelease)
		if !isHelm && entry.Manager != "before-first-apply" && slices.ContainsFunc(owned, overlaps) {
			return entry.Manager
		}
	}
	return ""
}

// ownedPaths ends a path at a list whose items are not known by name.
func ownedPaths(entry metav1.ManagedFieldsEntry) (paths []model.Path) {
	set := fieldpath.NewSet()
	if entry.FieldsV1 == nil || entry.Subresource == "status" || set.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
		return nil
	}
	for owned := range set.Leaves().All() {
		var path model.Path
		for _, step := range owned {
			name, named := nameOf(step)
			if !named {
				break
			}
			path = append(path, name)
		}
		paths = append(paths, path)
	}
	return paths
}

func nameOf(step fieldpath.PathElement) (name string, named bool) {
	switch {
	case step.FieldName != nil:
		return *step.FieldName, true
	case step.Key != nil && len(*step.Key) == 1 && (*step.Key)[0].Name == "name" && (*step.Key)[0].Value.IsString():
		return (*step.Key)[0].Value.AsString(), true
	}
	return "", false
}

var replicasPath = model.Path{"spec", "replicas"}

// scaled has the fields of any kind that bear on its replicas and its claims.
type scaled struct {
	Spec struct {
		Replicas, MaxReplicas                *int64
		Ordinals                             struct{ Start int64 }
		VolumeClaimTemplates                 []struct{ Metadata metav1.ObjectMeta }
		PersistentVolumeClaimRetentionPolicy appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy
	}
	Status struct{ CurrentReplicas int64 }
}

func scaleOf(o *object) (s scaled) {
	if o != nil {
		_ = json.Unmarshal(o.raw, &s) // another kind may have other things under those names
	}
	return s
}

// countLosses sets Replicas, and the Claims that a StatefulSet's retention policy would delete.
func (e *Effect) countLosses() {
	live, after := scaleOf(e.live), scaleOf(e.after)
	switch {
	case e.Fate == Changed && live.Spec.Replicas != nil && after.Spec.Replicas != nil:
		e.Replicas.From, e.Replicas.To = *live.Spec.Replicas, *after.Spec.Replicas
	case e.Fate == Changed && e.Kind == model.Autoscaler && after.Spec.MaxReplicas != nil:
		e.Replicas.From, e.Replicas.To = live.Status.CurrentReplicas, min(live.Status.CurrentReplicas, *after.Spec.MaxReplicas)
	}
	if e.Kind != model.StatefulSet || live.Spec.Replicas == nil {
		return
	}
	const deletes = appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	was, is := live.Spec.PersistentVolumeClaimRetentionPolicy, after.Spec.PersistentVolumeClaimRetentionPolicy
	losesAll := e.Fate == Deleted && was.WhenDeleted == deletes
	losesSurplus := e.Fate == Changed && (was.WhenScaled == deletes || is.WhenScaled == deletes)
	for i := range *live.Spec.Replicas {
		ordinal := live.Spec.Ordinals.Start + i
		stays := ordinal >= after.Spec.Ordinals.Start && ordinal < after.Spec.Ordinals.Start+e.Replicas.To
		for _, template := range live.Spec.VolumeClaimTemplates {
			if losesAll || losesSurplus && !stays {
				e.Claims = append(e.Claims, fmt.Sprintf("%s-%s-%d", template.Metadata.Name, e.Name, ordinal))
			}
		}
	}
}

// DeletesData reports whether the object is deleted, and is of a kind that holds data or other objects.
func (e *Effect) DeletesData() bool {
	const definition model.Kind = "CustomResourceDefinition.apiextensions.k8s.io"
	return e.Fate == Deleted && slices.Contains([]model.Kind{model.Claim, model.Volume, model.Namespace, definition}, e.Kind)
}

// DeletesCustomResource reports whether a controller that rolltop does not know decides what goes with the object.
func (e *Effect) DeletesCustomResource() bool {
	return e.Fate == Deleted && e.live != nil && !e.DeletesData() && !scheme.Scheme.Recognizes(e.live.GroupVersionKind())
}
