package model

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// A CustomList is a list of a custom resource.
type CustomList[Item any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Item `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *CustomList[Item]) DeepCopyObject() runtime.Object { return copyThroughJSON(l) }

// copyThroughJSON spares custom resources generated code. It is slow, but rolltop itself never copies them.
func copyThroughJSON[T any](original *T) *T {
	encoded, _ := json.Marshal(original) // API types always encode
	copied := new(T)
	_ = json.Unmarshal(encoded, copied)
	return copied
}
