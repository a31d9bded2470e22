package store

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
)

// specFields are the fields of a workload's spec that a manager owns, of those that are asked about.
type specFields struct{ paused, replicas, template bool }

// sharedFields has every combination, so that all workloads share them. Owning none is nil.
var sharedFields = map[specFields]*metav1.FieldsV1{
	{template: true}:                 specOf(`"f:template":{}`),
	{replicas: true}:                 specOf(`"f:replicas":{}`),
	{replicas: true, template: true}: specOf(`"f:replicas":{},"f:template":{}`),
	{paused: true}:                   specOf(`"f:paused":{}`),
	{paused: true, template: true}:   specOf(`"f:paused":{},"f:template":{}`),
	{paused: true, replicas: true}:   specOf(`"f:paused":{},"f:replicas":{}`),
	{true, true, true}:               specOf(`"f:paused":{},"f:replicas":{},"f:template":{}`),
}

func specOf(fields string) *metav1.FieldsV1 { return metav1.NewFieldsV1(`{"f:spec":{` + fields + `}}`) }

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
	return sharedFields[specFields{model.OwnsPause(edit), model.OwnsReplicas(edit), model.OwnsTemplate(edit)}]
}
