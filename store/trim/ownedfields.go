package trim

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

// keptFields cuts the list of a manager's fields down to those that a rule asks about.
func keptFields(object model.Object, edit metav1.ManagedFieldsEntry) *metav1.FieldsV1 {
	switch object.(type) {
	case *corev1.ConfigMap, *corev1.Secret:
		fields, known := model.ConfigFieldsOf(edit)
		if !known {
			return nil
		}
		encoded, _ := json.Marshal(fields) // sets of names always encode
		return metav1.NewFieldsV1(string(encoded))
	}
	var owned []string
	if model.OwnsPause(edit) {
		owned = append(owned, `"f:paused":{}`)
	}
	if model.OwnsSuspension(edit) {
		owned = append(owned, `"f:suspend":{}`)
	}
	if model.OwnsReplicas(edit) {
		owned = append(owned, `"f:replicas":{}`)
	}
	if model.OwnsTemplate(edit) {
		owned = append(owned, `"f:template":{}`)
	}
	if len(owned) == 0 {
		return nil
	}
	return metav1.NewFieldsV1(`{"f:spec":{` + strings.Join(owned, ",") + `}}`)
}
