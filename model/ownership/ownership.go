// Package ownership reads and rewrites managedFields, so that an action is not in the way of the next deploy.
//
// The API server credits every changed field to its writer. A tool that deploys by server-side apply then fails with a
// conflict on those fields, or, if it forces, never removes those that its manifest no longer has.
package ownership

import (
	"bytes"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// Entries are an object's managedFields.
type Entries []metav1.ManagedFieldsEntry

var (
	template            = fieldpath.MakePathOrDie("spec", "template")
	templateAnnotations = fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations")
	restartedAt         = append(templateAnnotations.Copy(), fieldpath.FieldNameElement(podspec.RestartAnnotation))
	changeCause         = fieldpath.MakePathOrDie("metadata", "annotations", model.ChangeCauseAnnotation)
	lastApplied         = fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
)

// describesRevision reports whether a field is one that an undo restores. A restart's stamp is not: a deploy that
// removed it would replace every pod again.
func describesRevision(field fieldpath.Path) bool {
	inTemplate := len(field) > len(template) && field[:len(template)].Equals(template)
	return inTemplate && !field.Equals(restartedAt) && !field.Equals(templateAnnotations) || field.Equals(changeCause)
}

func (e Entries) fields(i int) *fieldpath.Set {
	set := fieldpath.NewSet()
	if i >= 0 && e[i].FieldsV1 != nil {
		_ = set.FromJSON(bytes.NewReader(e[i].FieldsV1.GetRawBytes())) // the server wrote it
	}
	return set
}

func (e Entries) setFields(i int, set *fieldpath.Set) {
	encoded, _ := set.ToJSON() // it was read from JSON
	e[i].FieldsV1 = metav1.NewFieldsV1(string(encoded))
}

func (e Entries) ours() int {
	return slices.IndexFunc(e, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == model.FieldManager
	})
}

// applier finds the tool that applies the template. Where several do, such as an injector, it owns the most.
func (e Entries) applier() int {
	found := -1
	size := func(i int) int { return len(e[i].FieldsV1.GetRawBytes()) }
	for i, entry := range e {
		applies := entry.Operation == metav1.ManagedFieldsOperationApply && model.OwnsTemplate(entry)
		if applies && (found < 0 || size(i) > size(found)) {
			found = i
		}
	}
	return found
}

// Applier names the manager that deploys the workload by server-side apply, or is empty.
func (e Entries) Applier() string {
	if i := e.applier(); i >= 0 {
		return e[i].Manager
	}
	return ""
}

// HasOrphans reports whether an undo has left fields with rolltop that the applier should have.
func (e Entries) HasOrphans() (found bool) {
	if e.ours() < 0 || e.applier() < 0 {
		return false
	}
	e.fields(e.ours()).Iterate(func(field fieldpath.Path) { found = found || describesRevision(field) })
	return found
}

// HandBack returns the entries with rolltop's fields where the next deploy expects them, and whether any moved.
// before are the entries from ahead of the action.
func (e Entries) HandBack(before Entries) (result Entries, moved bool) {
	ours, applier := e.ours(), e.applier()
	if ours < 0 || applier < 0 {
		return e, false
	}
	wasAppliers, wasOthers := fieldpath.NewSet(), fieldpath.NewSet()
	for i, entry := range before {
		if entry.Manager == e[applier].Manager && entry.Operation == e[applier].Operation {
			wasAppliers = before.fields(i)
		} else if entry.Manager != model.FieldManager {
			wasOthers = wasOthers.Union(before.fields(i))
		}
	}
	kept, applied := fieldpath.NewSet(), e.fields(applier)
	e.fields(ours).Iterate(func(field fieldpath.Path) {
		switch {
		case wasAppliers.Has(field):
			applied.Insert(field)
		case field.Equals(lastApplied), describesRevision(field) && wasOthers.Has(field):
			// With no owner it is in nobody's way, and the applier, which never set it, does not remove it.
		case describesRevision(field):
			applied.Insert(field)
		default:
			kept.Insert(field)
		}
	})
	if kept.Equals(e.fields(ours)) {
		return e, false
	}
	result = slices.Clone(e)
	result.setFields(applier, applied)
	result.setFields(ours, kept)
	if kept.Empty() {
		result = slices.Delete(result, ours, ours+1)
	}
	return result, true
}
