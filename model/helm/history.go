// Package helm reads what Helm keeps of a release in its Secrets.
package helm

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

// The annotations with which rolltop marks one of Helm's Secrets. Helm drops them when it next writes that Secret.
const (
	// LockAnnotation has the time at which a rolltop set out to roll the revision back.
	LockAnnotation = "rolltop/rollback-began"
	// EndedAnnotation is on a rollback that Helm has given up and left pending.
	EndedAnnotation = "rolltop/rollback-ended"
)

// Selector selects the Secrets of one release, or of all if name is empty.
func Selector(name string) string {
	if name == "" {
		return "owner=helm"
	}
	return "owner=helm,name=" + name
}

// Need asks for the metadata of Helm's Secrets in a namespace, or in all. Most are superseded, and tell nothing of
// how a release stands now.
func Need(namespace string) model.Need {
	need := model.NeedObjects(model.Ref{Kind: model.Secret, Namespace: namespace})
	need.Labels = Selector("") + ",status!=" + string(model.HelmSuperseded)
	return need
}

// History returns the revisions of a release, newest first. It needs only metadata, and skips other Secrets.
func History(name string, secrets []model.Object) (history []model.HelmRevision) {
	for _, secret := range secrets {
		labels := secret.GetLabels()
		number, err := strconv.Atoi(labels["version"])
		if err != nil || labels["owner"] != "helm" || labels["name"] != name {
			continue
		}
		history = append(history, model.HelmRevision{
			Number: number, Status: model.HelmStatus(labels["status"]), Secret: secret.GetName(),
			Created: secret.GetCreationTimestamp().Time,
			// Helm 4 copies the label modifiedAt from the revision before, so that cannot be used.
			Modified: lastWrite(secret), ByFlux: slices.ContainsFunc(secret.GetManagedFields(), isFlux),
			Ended: secret.GetAnnotations()[EndedAnnotation] != "",
		})
	}
	slices.SortFunc(history, func(a, b model.HelmRevision) int { return cmp.Compare(b.Number, a.Number) })
	return history
}

// lastWrite passes over rolltop's own marks.
func lastWrite(secret model.Object) time.Time {
	last := secret.GetCreationTimestamp().Time
	for _, entry := range secret.GetManagedFields() {
		if entry.Time != nil && entry.Manager != model.FieldManager {
			last = model.Latest(last, entry.Time.Time)
		}
	}
	return last
}

func isFlux(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == "helm-controller" }
