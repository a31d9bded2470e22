// Package model says what a rollout is. It does no I/O and reads no clock.
package model

import (
	"cmp"
	"slices"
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

// A Kind is a Kubernetes kind, as the API spells it.
type Kind string

// The kinds that rolltop reads.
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
)

// WorkloadKinds are the kinds whose rollouts rolltop understands.
var WorkloadKinds = []Kind{Deployment, StatefulSet, DaemonSet, ReplicationController}

// Lower is the kind as kubectl prints it.
func (k Kind) Lower() string { return strings.ToLower(string(k)) }

// Resource is the kind's name in API paths and RBAC rules.
func (k Kind) Resource() string {
	if k == StorageClass {
		return "storageclasses"
	}
	return k.Lower() + "s"
}

// A Ref names an object. As a target, it may leave Kind empty.
type Ref struct {
	Kind      Kind   `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// String gives kind/name.
func (r Ref) String() string { return text.Join("/", r.Kind.Lower(), r.Name) }

// Kinds returns those that a target could be of.
func (r Ref) Kinds() []Kind {
	if r.Kind == "" {
		return WorkloadKinds
	}
	return []Kind{r.Kind}
}

// Compare orders by namespace, name and kind.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name), cmp.Compare(r.Kind, other.Kind))
}

// A Command is a kubectl command, without the word kubectl.
type Command []string

// Kubectl builds a command in the object's namespace.
func (r Ref) Kubectl(arguments ...string) Command {
	return Command(arguments).with("-n", r.Namespace)
}

// with adds a flag of kubectl's, ahead of any command that it runs.
func (c Command) with(flag, value string) Command {
	end := slices.Index(c, "--")
	if end < 0 {
		end = len(c)
	}
	return slices.Concat(c[:end], Command{flag, value}, c[end:])
}

// In returns the command ready to paste. It names context unless that is empty.
func (c Command) In(context string) string {
	if context != "" {
		c = c.with("--context", context)
	}
	return text.Command(append([]string{"kubectl"}, c...)...)
}
