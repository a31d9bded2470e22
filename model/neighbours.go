package model

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Neighbours are the other objects of a rollout's namespace that can break it. The zero value has none.
type Neighbours struct {
	ServiceDirectory
	JobDirectory
	// RoutesTo has each route under the stem of its own name, and of each of its backends' names.
	RoutesTo map[string][]*Route
	// Status says how much of each kind could be read.
	Status struct{ Services, Routes, Jobs Status }
	// Workloads has them all only once WorkloadNeeds are answered: a watch of one rollout leaves the others out.
	Workloads     []Object
	WorkloadNeeds []Need
}

// A ServiceDirectory is a namespace's Services, arranged so that a rollout finds its own without a search.
type ServiceDirectory struct {
	Services map[string]*Service
	// Selecting has each Service under each label of its selector, and Named has it under the stem of its name.
	Selecting map[Label][]*Service
	Named     map[string][]*Service
}

// A JobDirectory is the same for its Jobs.
type JobDirectory struct {
	// JobsOf has each Job under the keys by which a rollout may be tied to it.
	JobsOf map[JobKey][]*Job
	// UnfinishedJobsOf leaves out those that have succeeded, which are nearly all.
	UnfinishedJobsOf map[JobKey][]*Job
	// FailedRuns are those of CronJobs, the newest first. They are in neither of the others.
	FailedRuns []*Job
}

// A Label is a key and its value.
type Label struct{ Key, Value string }

// A Service is the little that rolltop keeps of one.
type Service struct {
	Ref
	Selector  labels.Set
	Ports     []corev1.ServicePort
	ClusterIP string
	Created   time.Time
	Edit      Edit
	// ScrapeAnnotations may declare where its pods serve metrics.
	ScrapeAnnotations map[string]string
}

// NewService condenses a Service. One that is only a name for something else selects nothing.
func NewService(s *corev1.Service) *Service {
	service := &Service{
		Ref: Ref{ServiceKind, s.Namespace, s.Name}, Selector: s.Spec.Selector, Ports: s.Spec.Ports,
		ClusterIP: s.Spec.ClusterIP, Created: s.CreationTimestamp.Time, Edit: LastEdit(s), ScrapeAnnotations: s.Annotations,
	}
	if s.Spec.Type == corev1.ServiceTypeExternalName {
		service.Selector, service.Ports = nil, nil
	}
	return service
}

// WasEdited reports whether it has been written to since it was made.
func (s *Service) WasEdited() bool { return s.Edit.Time.After(s.Created) }

var roleSuffixes = []string{"-svc", "-service", "-ingress", "-route", "-deployment", "-deploy"}

// Stem is a name without an ending that only says what kind of object has it.
func Stem(name string) string {
	for _, suffix := range roleSuffixes {
		if stem, has := strings.CutSuffix(name, suffix); has {
			return stem
		}
	}
	return name
}
