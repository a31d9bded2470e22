package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Pod is the little that rolltop keeps of each of many thousand pods.
type Pod struct {
	Name, Node   string
	UID, Owner   types.UID
	Version      string
	RevisionHash string
	Phase        corev1.PodPhase
	Created      time.Time
	Ready        bool
	ReadyChanged time.Time
	Containers   []Container
	// TemplateGeneration is the count of its DaemonSet's templates at the time that the pod was made.
	TemplateGeneration string
	// MeshMetrics is nil unless a mesh has given it a sidecar.
	MeshMetrics *Endpoint
	// Full is kept only for a pod that needs explaining: see Untroubled.
	Full *corev1.Pod
}

// A Role says when in a pod's life a container runs.
type Role string

// The roles, as they are written before a container's name.
const (
	App     Role = "container"
	Init    Role = "init container"
	Sidecar Role = "sidecar"
)

// A Container joins a container's spec and status.
type Container struct {
	Name, Image, ImageID string
	Role                 Role
	Ready, Started       bool
	Restarts             int32
	State                corev1.ContainerState
	Last                 *corev1.ContainerStateTerminated
	Limit                Usage
	// Spec is nil unless the pod's Full is kept.
	Spec *corev1.Container
}

// Untroubled reports whether a pod is ready, has never restarted and is not being deleted.
func Untroubled(pod *corev1.Pod) bool {
	restarted := func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 }
	return pod.DeletionTimestamp == nil && podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue &&
		!slices.ContainsFunc(pod.Status.ContainerStatuses, restarted) && !slices.ContainsFunc(pod.Status.InitContainerStatuses, restarted)
}

// NewPod condenses a pod.
func NewPod(pod *corev1.Pod) *Pod {
	ready := podCondition(pod, corev1.PodReady)
	p := &Pod{
		Name: pod.Name, UID: pod.UID, Version: pod.ResourceVersion, Created: pod.CreationTimestamp.Time,
		Node: oneCopy(pod.Spec.NodeName), Owner: oneCopy(ControllerOf(pod).UID), Phase: oneCopy(pod.Status.Phase),
		RevisionHash: pod.Labels[appsv1.ControllerRevisionHashLabelKey],
		Ready:        ready.Status == corev1.ConditionTrue, ReadyChanged: ready.LastTransitionTime.Time,
		Containers: make([]Container, 0, len(pod.Spec.InitContainers)+len(pod.Spec.Containers)),
	}
	p.TemplateGeneration = pod.Labels["pod-template-generation"]
	if !Untroubled(pod) {
		p.Full = pod
	}
	for i, spec := range pod.Spec.InitContainers {
		role := Init
		if spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			role = Sidecar
		}
		p.addContainer(&pod.Spec.InitContainers[i], role, pod.Status.InitContainerStatuses)
	}
	for i := range pod.Spec.Containers {
		p.addContainer(&pod.Spec.Containers[i], App, pod.Status.ContainerStatuses)
	}
	return p
}

func (p *Pod) addContainer(spec *corev1.Container, role Role, statuses []corev1.ContainerStatus) {
	c := Container{Name: oneCopy(spec.Name), Image: oneCopy(spec.Image), Role: role, Limit: UsageOf(spec.Resources.Limits)}
	p.MeshMetrics = cmp.Or(p.MeshMetrics, meshEndpoint(spec))
	if p.Full != nil {
		c.Spec = spec
	}
	for _, s := range statuses {
		if s.Name == spec.Name {
			c.ImageID, c.Ready, c.Started, c.Restarts = oneCopy(s.ImageID), s.Ready, s.Started != nil && *s.Started, s.RestartCount
			c.State, c.Last = s.State, s.LastTerminationState.Terminated
		}
	}
	p.Containers = append(p.Containers, c)
}

// oneCopy saves memory on a value that many pods have.
func oneCopy[T ~string](value T) T { return unique.Make(value).Value() }

// ControllerOf returns an object's controlling owner, or the zero value.
func ControllerOf(object metav1.Object) metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return *owner
	}
	return metav1.OwnerReference{}
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// Condition returns a condition of a troubled pod, or the zero value.
func (p *Pod) Condition(kind corev1.PodConditionType) corev1.PodCondition {
	if p.Full == nil {
		return corev1.PodCondition{}
	}
	return podCondition(p.Full, kind)
}

// Troubled is the opposite of Untroubled.
func (p *Pod) Troubled() bool { return p.Full != nil }

// Discarded reports whether the kubelet evicted the pod or turned it away.
func (p *Pod) Discarded() bool {
	return p.Phase == corev1.PodFailed && p.Troubled() && p.Full.Status.Reason != ""
}

// Container returns the first that meets a condition, or nil.
func (p *Pod) Container(meets func(*Container) bool) *Container {
	for i := range p.Containers {
		if meets(&p.Containers[i]) {
			return &p.Containers[i]
		}
	}
	return nil
}

// Terminating reports whether the pod is being deleted.
func (p *Pod) Terminating() bool { return p.Full != nil && p.Full.DeletionTimestamp != nil }

// Finished reports whether the pod has ended for good.
func (p *Pod) Finished() bool { return p.Phase == corev1.PodFailed || p.Phase == corev1.PodSucceeded }

// Active reports whether controllers count the pod as a replica.
func (p *Pod) Active() bool { return !p.Terminating() && !p.Finished() }

// Available reports whether the pod has been ready for minReady.
func (p *Pod) Available(minReady time.Duration, now time.Time) bool {
	return p.Active() && p.Ready && (minReady == 0 || !now.Before(p.ReadyChanged.Add(minReady)))
}

// Restarts sums the containers' restarts.
func (p *Pod) Restarts() (sum int32) {
	for _, c := range p.Containers {
		sum += c.Restarts
	}
	return sum
}

// Limit sums the limits of the containers that keep running. A resource that any of them leaves open is zero.
func (p *Pod) Limit() (sum Usage) {
	var openCPU, openMemory bool
	for _, c := range p.Containers {
		if c.Role != Init {
			sum = sum.Add(c.Limit)
			openCPU, openMemory = openCPU || c.Limit.MilliCPU == 0, openMemory || c.Limit.Memory == 0
		}
	}
	if openCPU {
		sum.MilliCPU = 0
	}
	if openMemory {
		sum.Memory = 0
	}
	return sum
}

// Suspect returns the container to look at first: the first that is not doing its job, else the main one.
func (p *Pod) Suspect() *Container {
	for _, troubled := range []func(Container) bool{
		func(c Container) bool { return c.Failure() != nil && !c.Ready },
		func(c Container) bool { return !c.Ready && !c.Done() },
		func(c Container) bool { return c.Role == App && c.Restarts > 0 },
		func(c Container) bool { return c.Role == App },
	} {
		if i := slices.IndexFunc(p.Containers, troubled); i >= 0 {
			return &p.Containers[i]
		}
	}
	return &Container{}
}

// Status is the pod's state in a word or two. Unlike kubectl's, it gives a crash's cause in place of CrashLoopBackOff.
func (p *Pod) Status() string {
	c := p.Suspect()
	stage := ""
	if c.Role != App && p.Phase == corev1.PodPending {
		stage = "Init:"
	}
	switch {
	case p.Terminating():
		return "Terminating"
	case p.Ready:
		return "Running"
	case p.Full.Status.Reason != "":
		return p.Full.Status.Reason
	case p.Node == "":
		return cmp.Or(p.Condition(corev1.PodScheduled).Reason, "Pending")
	case c.Failure() != nil && (c.State.Terminated != nil || c.Waiting() == "CrashLoopBackOff"):
		return stage + ExitOf(c.Failure()).Brief()
	case c.Waiting() != "":
		return c.Waiting()
	case c.State.Running != nil && stage != "":
		return stage + c.Name
	case c.State.Running != nil:
		return "NotReady"
	}
	return string(p.Phase)
}

// String gives the role and name: "init container migrate".
func (c *Container) String() string { return fmt.Sprintf("%s %s", c.Role, c.Name) }

// Waiting returns why the container waits, if it does.
func (c *Container) Waiting() string {
	if c.State.Waiting == nil {
		return ""
	}
	return c.State.Waiting.Reason
}

// BeingSetUp reports whether the kubelet has yet to report the container as started or failed.
func (c *Container) BeingSetUp() bool {
	return c.Waiting() == "ContainerCreating" || c.Waiting() == "PodInitializing"
}

// Done reports whether an init container has done its job.
func (c *Container) Done() bool {
	return c.Role == Init && c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
}

// LatestExit returns how the container last ended, or nil.
func (c *Container) LatestExit() *corev1.ContainerStateTerminated {
	return cmp.Or(c.State.Terminated, c.Last)
}

// Failure is LatestExit, unless that was an init container finishing.
func (c *Container) Failure() *corev1.ContainerStateTerminated {
	if exit := c.LatestExit(); exit != nil && (c.Role != Init || exit.ExitCode != 0) {
		return exit
	}
	return nil
}

// A PodState is what a cell of a revision's bar stands for.
type PodState int

// The states, in the order in which pods are listed.
const (
	PodFailing PodState = iota
	PodPending
	PodStarting
	PodReady // but not yet available
	PodTerminating
	PodAvailable
	PodStates
)

// Ordinal returns the number at the end of a StatefulSet pod's name.
func (p *Pod) Ordinal() int32 {
	n, _ := strconv.ParseInt(p.Name[strings.LastIndex(p.Name, "-")+1:], 10, 32)
	return int32(n)
}

// WasReady reports whether the pod has ever been ready. It goes by the Ready condition,
// which is first set when the kubelet takes the pod on.
func (p *Pod) WasReady() bool {
	return p.Ready || p.Full.Status.StartTime != nil && p.ReadyChanged.Sub(p.Full.Status.StartTime.Time) > time.Second
}

// UnreadySince is when the kubelet last found a pod not ready. Ready itself may have been cleared long before, by the
// control plane, while the node was away.
func (p *Pod) UnreadySince() time.Time {
	if containers := p.Condition(corev1.ContainersReady); containers.Status == corev1.ConditionFalse {
		return Latest(p.ReadyChanged, containers.LastTransitionTime.Time)
	}
	return p.ReadyChanged
}

// LastStart is zero for a container that has never started.
func (c *Container) LastStart() time.Time {
	switch {
	case c.State.Running != nil:
		return c.State.Running.StartedAt.Time
	case c.LatestExit() != nil:
		return c.LatestExit().StartedAt.Time
	}
	return time.Time{}
}
