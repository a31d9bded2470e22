package model

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	corev1 "k8s.io/api/core/v1"
)

// A CustomList is a list of a custom resource.
type CustomList[Item any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Item `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *CustomList[Item]) DeepCopyObject() runtime.Object { return CopyThroughJSON(l) }

// CopyThroughJSON spares custom resources generated code. It is slow, and is used only where one has something to mask.
func CopyThroughJSON[T any](original *T) *T {
	encoded, _ := json.Marshal(original) // API types always encode
	copied := new(T)
	_ = json.Unmarshal(encoded, copied)
	return copied
}

// The store masks a custom resource through the next three interfaces. A resource implements those that apply to it.

// WithTemplate is a resource that holds a pod template, whose credentials are then hidden wherever they are quoted.
type WithTemplate interface {
	PodTemplate() *corev1.PodTemplateSpec
}

// WithMessages is a resource that holds free text, which may quote a credential.
type WithMessages interface {
	// Messages points into the resource, so that each text can be replaced.
	Messages() []*string
}

// WithArguments is a resource that holds arguments or headers, whose values may be credentials.
type WithArguments interface {
	// Arguments points into the resource, so that each list can be dropped.
	Arguments() []*[]Argument
}

// An Argument is an argument or a header. It is read only so that its value can be hidden where a message
// quotes it, and is dropped as it enters the store.
type Argument struct {
	Name  string `json:"name,omitempty"`
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
}
