// Package model says what a rollout is. It does no I/O and reads no clock.
package model

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rolltop/rolltop/model/text"
)

// An Object is any typed Kubernetes object.
type Object interface {
	metav1.Object
	runtime.Object
}

// A Kind is a Kubernetes kind, as the API spells it. That of a custom resource ends in a dot and its group.
type Kind string

// The kinds of Kubernetes itself that rolltop reads. Each tool declares its own.
const (
	Deployment            Kind = "Deployment"
	StatefulSet           Kind = "StatefulSet"
	DaemonSet             Kind = "DaemonSet"
	ReplicationController Kind = "ReplicationController"
	ReplicaSet            Kind = "ReplicaSet"
	ControllerRevision    Kind = "ControllerRevision"
	PodKind               Kind = "Pod"
	EventKind             Kind = "Event"
	Node                  Kind = "Node"
	Namespace             Kind = "Namespace"
	Lease                 Kind = "Lease"
	ConfigMap             Kind = "ConfigMap"
	Secret                Kind = "Secret"
	ServiceAccount        Kind = "ServiceAccount"
	Claim                 Kind = "PersistentVolumeClaim"
	Volume                Kind = "PersistentVolume"
	StorageClass          Kind = "StorageClass"
	LimitRange            Kind = "LimitRange"
	Quota                 Kind = "ResourceQuota"
	Autoscaler            Kind = "HorizontalPodAutoscaler"
	ServiceKind           Kind = "Service"
	EndpointSlice         Kind = "EndpointSlice"
	IngressKind           Kind = "Ingress"
	JobKind               Kind = "Job"
	CronJobKind           Kind = "CronJob"
	NetworkPolicy         Kind = "NetworkPolicy"
	RoleKind              Kind = "Role"
	RoleBinding           Kind = "RoleBinding"
	GRPCRouteKind         Kind = "GRPCRoute.gateway.networking.k8s.io"
	HTTPRouteKind         Kind = "HTTPRoute.gateway.networking.k8s.io"
)

// Name is the kind without its group.
func (k Kind) Name() string {
	name, _, _ := strings.Cut(string(k), ".")
	return name
}

// Lower is the kind as kubectl prints it.
func (k Kind) Lower() string { return strings.ToLower(k.Name()) }

// A Ref names an object. As a target, it may leave Kind empty.
type Ref struct {
	Kind      Kind   `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// String gives kind/name.
func (r Ref) String() string { return text.Join("/", r.Kind.Lower(), r.Name) }

// Compare orders by namespace, name and kind.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name), cmp.Compare(r.Kind, other.Kind))
}

// Beside names an object in the same namespace. With no name, it stands for all of that kind there.
func (r Ref) Beside(kind Kind, name string) Ref { return Ref{kind, r.Namespace, name} }
