// Package helm reads what Helm keeps of a release in its Secrets.
package helm

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rolltop/rolltop/model"
)

// Selector selects the Secrets of one release, or of all if name is empty.
func Selector(name string) string {
	if name == "" {
		return "owner=helm"
	}
	return "owner=helm,name=" + name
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
			Modified: model.LastEdit(secret).Time,
		})
	}
	slices.SortFunc(history, func(a, b model.HelmRevision) int { return cmp.Compare(b.Number, a.Number) })
	return history
}
