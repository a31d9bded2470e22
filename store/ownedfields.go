package store

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

// All workloads share these.
var (
	ownsTemplate = metav1.NewFieldsV1(`{"f:spec":{"f:template":{}}}`)
	ownsReplicas = metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)
	ownsBoth     = metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{},"f:template":{}}}`)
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
	switch template, replicas := model.OwnsTemplate(edit), model.OwnsReplicas(edit); {
	case template && replicas:
		return ownsBoth
	case template:
		return ownsTemplate
	case replicas:
		return ownsReplicas
	}
	return nil
}
