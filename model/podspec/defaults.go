package podspec

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// WithDefaults returns a template with the common defaults that the API server fills in for its own kinds. A custom
// resource's template has none, and so would differ from its ReplicaSet's in fields that nobody wrote.
func WithDefaults(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	filled := template.DeepCopy()
	spec := &filled.Spec
	fill(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&spec.DNSPolicy, corev1.DNSClusterFirst)
	fill(&spec.SchedulerName, corev1.DefaultSchedulerName)
	fill(&spec.SecurityContext, &corev1.PodSecurityContext{})
	fill(&spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	fill(&spec.DeprecatedServiceAccount, spec.ServiceAccountName)
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			fillContainer(&containers[i])
		}
	}
	for _, volume := range spec.Volumes {
		switch {
		case volume.ConfigMap != nil:
			fill(&volume.ConfigMap.DefaultMode, new(corev1.ConfigMapVolumeSourceDefaultMode))
		case volume.Secret != nil:
			fill(&volume.Secret.DefaultMode, new(corev1.SecretVolumeSourceDefaultMode))
		case volume.Projected != nil:
			fill(&volume.Projected.DefaultMode, new(corev1.ProjectedVolumeSourceDefaultMode))
		case volume.HostPath != nil:
			fill(&volume.HostPath.Type, new(corev1.HostPathUnset))
		}
	}
	return filled
}

func fill[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func fillContainer(c *corev1.Container) {
	name, _, pinned := strings.Cut(path.Base(c.Image), "@")
	if strings.HasSuffix(name, ":latest") || !pinned && !strings.Contains(name, ":") {
		fill(&c.ImagePullPolicy, corev1.PullAlways)
	}
	fill(&c.ImagePullPolicy, corev1.PullIfNotPresent)
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		fill(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, variable := range c.Env {
		if from := variable.ValueFrom; from != nil && from.FieldRef != nil {
			fill(&from.FieldRef.APIVersion, "v1")
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if probe == nil {
			continue
		}
		fill(&probe.TimeoutSeconds, 1)
		fill(&probe.PeriodSeconds, 10)
		fill(&probe.SuccessThreshold, 1)
		fill(&probe.FailureThreshold, 3)
		if probe.HTTPGet != nil {
			fill(&probe.HTTPGet.Path, "/")
			fill(&probe.HTTPGet.Scheme, corev1.URISchemeHTTP)
		}
	}
}
