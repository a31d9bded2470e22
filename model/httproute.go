package model

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// An HTTPRoute has the few fields of the Gateway API's route that say where traffic goes.
type HTTPRoute struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Rules []struct {
			BackendRefs []RouteBackend `json:"backendRefs,omitempty"`
		} `json:"rules,omitempty"`
	} `json:"spec"`
	Status struct {
		Parents []struct {
			Conditions []metav1.Condition `json:"conditions,omitempty"`
		} `json:"parents,omitempty"`
	} `json:"status,omitzero"`
}

// A GRPCRoute names its backends and its state as an HTTPRoute does.
type GRPCRoute HTTPRoute

// DeepCopyObject implements runtime.Object.
func (r *GRPCRoute) DeepCopyObject() runtime.Object { return CopyThroughJSON(r) }

// A RouteBackend is a Service, unless it names another group or kind.
type RouteBackend struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Port      int32  `json:"port,omitempty"`
	Weight    *int32 `json:"weight,omitempty"`
}

// DeepCopyObject implements runtime.Object.
func (r *HTTPRoute) DeepCopyObject() runtime.Object { return CopyThroughJSON(r) }
