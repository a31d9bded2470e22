package wording

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// A Description is what goes into describing one object.
type Description struct {
	Verdict *model.Verdict
	// With neither Pod nor Revision, it is of the workload.
	Pod      *model.Pod
	Revision *model.Revision
	Manifest model.Answer
	Usage    *model.Usage
	Now      time.Time
	Secrecy  podspec.Secrecy
}

// described covers pods, workloads and revisions alike.
type described struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		corev1.PodSpec
		Template *corev1.PodTemplateSpec
	}
	Data struct {
		Spec struct{ Template *corev1.PodTemplateSpec }
	}
	Status struct {
		Conditions              []metav1.Condition
		PodIP, QOSClass, Reason string
		Message                 string
	}
}

type sheet struct{ lines []line.Line }

const fieldWidth = 16

// field leaves out what is empty, and gives each further value a row.
func (s *sheet) field(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			s.lines = append(s.lines, line.New(themes.Muted, name).Fit(fieldWidth).Hang().Add(themes.Plain, text.Excerpt(value, 1000)))
			name = ""
		}
	}
}

func (s *sheet) section(title string) { s.lines = append(s.lines, heading(title)...) }

// Describe tells what kubectl describe does, with the abnormal part first.
func Describe(d Description) []line.Line {
	var object described
	var s sheet
	read := d.Manifest.Status == model.Present && json.Unmarshal(manifest(d.Manifest, d.Secrecy), &object) == nil
	s.abnormal(d, object)
	uid := d.Verdict.UID()
	switch {
	case d.Pod != nil:
		uid = d.Pod.UID
		s.pod(d, object)
	case d.Revision != nil:
		uid = d.Revision.UID()
		s.section(string(d.Revision.Kind) + " " + d.Revision.Name)
		s.field("Revision", d.Revision.Label())
		s.field("Replicas", Counts(d.Verdict, d.Revision))
	default:
		s.workload(d.Verdict)
	}
	if !read {
		s.lines = append(s.lines, line.Line{}, unavailable("The rest", d.Manifest))
	} else {
		s.metadata(object.Metadata, d.Now)
		if template := cmp.Or(object.Spec.Template, object.Data.Spec.Template); template != nil {
			s.field("Pod labels", pairs(template.Labels)...)
			s.field("Pod annotations", pairs(template.Annotations)...)
			object.Spec.PodSpec = template.Spec
		}
		s.podSpec(&object.Spec.PodSpec, d)
		s.conditions(object.Status.Conditions, d.Now)
	}
	s.section("Events")
	return append(s.lines[1:], Events(d.Verdict.Events[uid], d.Verdict.Visibility.Events, d.Now)...)
}

func (s *sheet) abnormal(d Description, object described) {
	var faults []string
	if d.Pod != nil {
		faults = append(faults, text.Join(": ", object.Status.Reason, object.Status.Message))
		for _, c := range suspectFirst(d.Pod) {
			if !c.Ready && !c.Done() && c.State != (corev1.ContainerState{}) {
				faults = append(faults, c.String()+" is "+containerState(c, d.Now))
			}
			if c.State.Waiting != nil && c.Waiting() != "CrashLoopBackOff" {
				faults = append(faults, c.State.Waiting.Message)
			}
			if exit := c.Failure(); exit != nil {
				faults = append(faults, fmt.Sprintf("%s last ended %s ago: %s, exit %s", c, text.Age(d.Now.Sub(exit.FinishedAt.Time)), exit.Reason, model.ExitOf(exit)))
			}
		}
	} else if d.Revision == nil && d.Verdict.State != model.Complete {
		for _, cause := range d.Verdict.Causes {
			faults = append(faults, cause.Summary)
		}
	}
	for _, c := range object.Status.Conditions {
		badWhenTrue := c.Type == "ReplicaFailure" || c.Type == string(corev1.DisruptionTarget)
		echo := c.Reason == "ContainersNotReady" || c.Reason == "ContainersNotInitialized" || c.Reason == "" // of what is said above
		if (c.Status == metav1.ConditionTrue) == badWhenTrue && !echo {
			faults = append(faults, text.Join(": ", c.Type+" is "+string(c.Status), c.Reason, c.Message))
		}
	}
	if deleted := object.Metadata.DeletionTimestamp; deleted != nil {
		faults = append(faults, "being deleted; its grace period ends at "+Clock(deleted.Time, d.Now))
	}
	if faults = slices.DeleteFunc(faults, func(fault string) bool { return fault == "" }); len(faults) > 0 {
		s.section("Abnormal")
	}
	for _, fault := range faults {
		s.lines = append(s.lines, line.New(themes.Bad, "✖ ").Hang().Add(themes.Plain, text.Excerpt(fault, 1000)))
	}
}

func (s *sheet) pod(d Description, object described) {
	s.section("Pod " + d.Pod.Name)
	s.field("Status", fmt.Sprintf("%s (phase %s), %s", d.Pod.Status(), d.Pod.Phase, text.Count(d.Pod.Restarts(), "restart")))
	s.field("Node", d.Pod.Node)
	s.field("IP", object.Status.PodIP)
	s.field("QoS class", object.Status.QOSClass)
	if d.Usage != nil {
		cpu, memory := Usage(*d.Usage, d.Pod.Limit())
		s.field("Usage", "CPU "+cpu+", memory "+memory)
	}
}

func (s *sheet) workload(v *model.Verdict) {
	s.section(string(v.Kind) + " " + v.Name)
	s.field("Replicas", fmt.Sprintf("%d wanted; reported: %d in all, %d updated, %d ready, %d available", v.Wanted, v.Reported.Pods, v.Reported.Updated, v.Reported.Ready, v.Reported.Available))
	s.field("Strategy", Budget(v))
	s.field("Selector", v.Selector)
	if v.MinReady > 0 {
		s.field("Min ready", text.Span(v.MinReady))
	}
	var revisions []string
	for _, revision := range v.Revisions() {
		revisions = append(revisions, fmt.Sprintf("%s (%s): %s", revision.Name, revision.Label(), Counts(v, revision)))
	}
	s.field("Revisions", revisions...)
	if owner := v.Owner(); owner.Exists() {
		s.field("Managed by", owner.String())
	}
}

func (s *sheet) metadata(m metav1.ObjectMeta, now time.Time) {
	s.field("Namespace", m.Namespace)
	s.field("Created", fmt.Sprintf("%s, %s ago", m.CreationTimestamp.In(now.Location()).Format(time.DateTime), text.Age(now.Sub(m.CreationTimestamp.Time))))
	if owner := model.ControllerOf(&m); owner.UID != "" {
		s.field("Controlled by", owner.Kind+"/"+owner.Name)
	}
	s.field("Labels", pairs(m.Labels)...)
	delete(m.Annotations, corev1.LastAppliedConfigAnnotation)
	s.field("Annotations", pairs(m.Annotations)...)
	s.field("Finalizers", m.Finalizers...)
}

func (s *sheet) podSpec(spec *corev1.PodSpec, d Description) {
	for i, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		if i < len(spec.InitContainers) {
			s.section("Init container " + c.Name)
		} else {
			s.section("Container " + c.Name)
		}
		s.field("Image", c.Image)
		if d.Pod != nil && i < len(d.Pod.Containers) {
			status := &d.Pod.Containers[i]
			s.field("Image ID", status.ImageID)
			s.field("State", containerState(status, d.Now)+", "+text.Count(status.Restarts, "restart"))
		}
		s.container(c)
	}
	s.section("Pod spec")
	s.field("Service account", spec.ServiceAccountName)
	s.field("Volumes", phrases(spec.Volumes)...)
	s.field("Node selector", pairs(spec.NodeSelector)...)
	s.field("Affinity", podspec.Phrase(spec.Affinity))
	s.field("Spread", phrases(spec.TopologySpreadConstraints)...)
	s.field("Tolerations", phrases(spec.Tolerations)...)
	s.field("Security", podspec.Phrase(spec.SecurityContext))
	s.field("Pull secrets", phrases(spec.ImagePullSecrets)...)
	s.field("Priority class", spec.PriorityClassName)
	s.field("Readiness gates", phrases(spec.ReadinessGates)...)
	if grace := spec.TerminationGracePeriodSeconds; grace != nil {
		s.field("Grace period", fmt.Sprintf("%ds", *grace))
	}
}

func (s *sheet) container(c corev1.Container) {
	s.field("Command", strings.Join(c.Command, " "))
	s.field("Args", strings.Join(c.Args, " "))
	s.field("Ports", phrases(c.Ports)...)
	s.field("Requests", podspec.Phrase(c.Resources.Requests))
	s.field("Limits", podspec.Phrase(c.Resources.Limits))
	for i, probe := range []*corev1.Probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		if probe != nil {
			s.field([]string{"Startup", "Liveness", "Readiness"}[i], fmt.Sprintf("%s, after %ds, every %ds, timeout %ds, fails at %d",
				podspec.ProbeTarget(probe), probe.InitialDelaySeconds, probe.PeriodSeconds, probe.TimeoutSeconds, probe.FailureThreshold))
		}
	}
	s.field("Hooks", podspec.Phrase(c.Lifecycle))
	s.field("Security", podspec.Phrase(c.SecurityContext))
	var environment, mounts []string
	for _, env := range c.Env {
		environment = append(environment, env.Name+"="+env.Value+podspec.Phrase(env.ValueFrom))
	}
	s.field("Environment", append(phrases(c.EnvFrom), environment...)...)
	for _, mount := range c.VolumeMounts {
		mounts = append(mounts, mount.MountPath+" from "+text.Join("/", mount.Name, mount.SubPath)+map[bool]string{true: " (ro)"}[mount.ReadOnly])
	}
	s.field("Mounts", mounts...)
}

func (s *sheet) conditions(conditions []metav1.Condition, now time.Time) {
	if len(conditions) > 0 {
		s.section("Conditions")
	}
	for _, c := range conditions {
		s.field(string(c.Status)+", "+text.Age(now.Sub(c.LastTransitionTime.Time)), text.Join(": ", c.Type, c.Reason))
	}
}

func pairs(values map[string]string) (rows []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		rows = append(rows, key+"="+values[key])
	}
	return rows
}

func phrases[T any](parts []T) (rows []string) {
	for _, part := range parts {
		rows = append(rows, podspec.Phrase(part))
	}
	return rows
}
