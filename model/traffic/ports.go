package traffic

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// A Certainty says how sure it is that a Service's port leads nowhere.
type Certainty int

// The certainties.
const (
	// NoSign is also for a number that no revision has declared: declaring a port is optional.
	NoSign Certainty = iota
	Likely
	Sure
)

// DeadPort says whether a Service's port leads nowhere in the pods of a template. other is a revision to go by.
func DeadPort(port corev1.ServicePort, template, other *corev1.PodTemplateSpec) Certainty {
	target := port.TargetPort
	switch {
	case other == nil || Declares(template, target) || isProbed(template, target):
		return NoSign
	case target.Type == intstr.String && Declares(other, target):
		return Sure
	case target.Type == intstr.String:
		return NoSign
	case Declares(other, target) && hasPortThatLacks(template, other):
		return Sure
	case !isProbed(other, target) || len(probedPorts(template)) == 0:
		return NoSign
	case toldToListenElsewhere(template, other, target):
		return Sure
	}
	return Likely // the probe alone may have moved, to a port for management
}

func containerPorts(template *corev1.PodTemplateSpec) (ports []corev1.ContainerPort) {
	for _, c := range podspec.Containers(&template.Spec) {
		ports = append(ports, c.Ports...)
	}
	return ports
}

// Declares reports whether a container of the template has a port of that name or number.
func Declares(template *corev1.PodTemplateSpec, target intstr.IntOrString) bool {
	return slices.ContainsFunc(containerPorts(template), func(port corev1.ContainerPort) bool {
		if target.Type == intstr.String {
			return port.Name == target.StrVal
		}
		return port.ContainerPort == target.IntVal
	})
}

// Ports lists those that a template declares, or failing that, those that its probes ask.
func Ports(template *corev1.PodTemplateSpec) (ports []string) {
	for _, port := range containerPorts(template) {
		if port.Name == "" {
			ports = append(ports, fmt.Sprint(port.ContainerPort))
		} else {
			ports = append(ports, fmt.Sprintf("%s (%d)", port.Name, port.ContainerPort))
		}
	}
	if len(ports) == 0 {
		for _, port := range probedPorts(template) {
			ports = append(ports, port.String())
		}
	}
	return slices.Compact(ports)
}

// hasPortThatLacks tells a port that has moved from one that is merely no longer declared.
func hasPortThatLacks(template, other *corev1.PodTemplateSpec) bool {
	return slices.ContainsFunc(containerPorts(template), func(port corev1.ContainerPort) bool {
		return !Declares(other, intstr.FromInt32(port.ContainerPort))
	})
}

func probedPorts(template *corev1.PodTemplateSpec) (ports []intstr.IntOrString) {
	for _, c := range template.Spec.Containers {
		for _, probe := range []*corev1.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
			if port, ok := podspec.ProbePort(probe); ok && port.Type == intstr.Int {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func isProbed(template *corev1.PodTemplateSpec, target intstr.IntOrString) bool {
	return slices.Contains(probedPorts(template), target)
}

// toldToListenElsewhere looks for a variable that has left the target for a port that the probes now ask. PORT is
// the convention for where a server listens, so it counts even if it was not set before.
func toldToListenElsewhere(template, other *corev1.PodTemplateSpec, target intstr.IntOrString) bool {
	before := map[string]string{"PORT": target.String()}
	for _, c := range other.Spec.Containers {
		for _, env := range c.Env {
			before[env.Name] = env.Value
		}
	}
	for _, c := range template.Spec.Containers {
		for _, env := range c.Env {
			if portIn(before[env.Name]) == target && isProbed(template, portIn(env.Value)) {
				return true
			}
		}
	}
	return false
}

// portIn reads 8080, :8080 or 0.0.0.0:8080.
func portIn(address string) intstr.IntOrString {
	return intstr.Parse(address[strings.LastIndex(address, ":")+1:])
}

// ListensElsewhere reports whether a template declares its ports, and neither they nor its probes have the target.
func ListensElsewhere(template *corev1.PodTemplateSpec, target intstr.IntOrString) bool {
	return len(containerPorts(template)) > 0 && !Declares(template, target) && !isProbed(template, target)
}

var namedForTCP = regexp.MustCompile(`^(http|http2|grpc|tcp)(-|$)`)

// WrongProtocol says whether a Service sends UDP or SCTP, and nothing else, to a port that a template declares for TCP.
// That is the default for a container's port, so it takes a probe of that port, or a name such as http, to be sure.
func WrongProtocol(service *model.Service, port corev1.ServicePort, template *corev1.PodTemplateSpec) Certainty {
	isTCP := func(protocol corev1.Protocol) bool { return cmp.Or(protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP }
	hasTCPToo := slices.ContainsFunc(service.Ports, func(other corev1.ServicePort) bool {
		return other.TargetPort == port.TargetPort && isTCP(other.Protocol)
	})
	certainty := NoSign
	for _, declared := range containerPorts(template) {
		number, name := intstr.FromInt32(declared.ContainerPort), intstr.FromString(declared.Name)
		switch {
		case port.TargetPort != number && port.TargetPort != name:
		case hasTCPToo || !isTCP(declared.Protocol):
			return NoSign
		case isProbed(template, number) || namedForTCP.MatchString(port.Name):
			certainty = Sure
		default:
			certainty = max(certainty, Likely)
		}
	}
	return certainty
}

// ListensOnlyElsewhere reports whether all the signs agree on one port that is not a Service's target: the template
// declares and probes only that, never mentions the target, and the Service's own port or a variable has it too. Without
// that last sign it may be a port for management, beside one that is not declared.
func ListensOnlyElsewhere(template *corev1.PodTemplateSpec, port corev1.ServicePort) bool {
	declared := containerPorts(template)
	if len(declared) != 1 || len(template.Spec.Containers) != 1 {
		return false
	}
	only := intstr.FromInt32(declared[0].ContainerPort)
	c := template.Spec.Containers[0]
	settings, isTold := slices.Concat(c.Command, c.Args), port.Port == only.IntVal
	for _, env := range c.Env {
		settings = append(settings, env.Value)
		isTold = isTold || env.Name == "PORT" && portIn(env.Value) == only
	}
	return isTold && only != port.TargetPort && isProbed(template, only) && !isProbed(template, port.TargetPort) &&
		len(c.EnvFrom) == 0 && !strings.Contains(strings.Join(settings, " "), port.TargetPort.String())
}
