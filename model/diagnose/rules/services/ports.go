package services

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/traffic"
)

// checkPorts is for a Service that selects the new pods.
func checkPorts(pass *diagnose.Pass, service *model.Service) (lost lostService) {
	for i, port := range service.Ports {
		certainty := deadPort(pass, service, port)
		// A Service's further ports are often for metrics or debugging, and the rest works without them.
		if isMinor := i > 0 && !isRouted(pass, service, &port); isMinor {
			certainty = min(certainty, traffic.Likely)
		}
		if certainty > lost.certainty {
			lost = lostService{Service: service, cause: causeServicePort, certainty: certainty,
				how: describePort(port, pass.Template)}
			lost.reached = lastReached(pass, func(old *corev1.PodTemplateSpec) bool {
				return traffic.Selects(service, old) && traffic.DeadPort(port, pass.Template, old) != traffic.NoSign
			})
		}
	}
	return lost
}

func deadPort(pass *diagnose.Pass, service *model.Service, port corev1.ServicePort) (certainty traffic.Certainty) {
	if traffic.Declares(pass.Template, port.TargetPort) {
		return traffic.WrongProtocol(service, port, pass.Template)
	}
	for _, old := range pass.Old {
		certainty = max(certainty, traffic.DeadPort(port, pass.Template, old.Template))
	}
	isNamed := port.TargetPort.Type == intstr.String
	switch {
	case certainty != traffic.NoSign:
		return certainty
	case isNamed && pass.New.Count(model.Serving) > 0:
		// No revision has declared the name, but an injected container or another workload may.
		if endpoints := endpointsOf(pass, service); len(endpoints.ports) == 0 &&
			(endpoints.any || endpoints.known && pass.Age(model.Latest(service.Edit.Time, pass.Began())) > time.Minute && len(traffic.Ports(pass.Template)) > 0) {
			return traffic.Sure
		}
	case !isNamed && len(service.Ports) == 1 && traffic.ListensOnlyElsewhere(pass.Template, port):
		return traffic.Sure
	case !isNamed && service.WasEdited() && traffic.ListensElsewhere(pass.Template, port.TargetPort):
		return traffic.Likely
	}
	return traffic.NoSign
}

func describePort(port corev1.ServicePort, template *corev1.PodTemplateSpec) string {
	if traffic.Declares(template, port.TargetPort) {
		return fmt.Sprintf("has the protocol %s for port %s, on which the pods serve TCP", port.Protocol, port.TargetPort.String())
	}
	target := "port " + port.TargetPort.String()
	if port.TargetPort.Type == intstr.String {
		target = "the port named " + port.TargetPort.StrVal
	}
	if ports := traffic.Ports(template); len(ports) > 0 {
		return "sends to " + target + ", and the pods have " + text.List(ports, 3)
	}
	return "sends to " + target + ", which the pods do not have"
}

// Unreached says why a Service that is meant for the rollout would not reach each old revision that it would not.
func Unreached(pass *diagnose.Pass) map[string]string {
	if pass.Template == nil {
		return nil
	}
	services := Own(pass)
	for _, lost := range lostServices(pass) {
		if lost.certainty == traffic.Sure {
			services = append(services, lost.Service)
		}
	}
	loss := map[string]string{}
	for _, old := range pass.Old {
		for _, service := range slices.Backward(services) {
			if how := whyUnreached(pass, service, old.Template); how != "" {
				loss[old.Name] = fmt.Sprintf("Service %s would reach no pod of %s: it %s", service.Name, old.Label(),
					how)
			}
		}
	}
	return loss
}

func whyUnreached(pass *diagnose.Pass, service *model.Service, old *corev1.PodTemplateSpec) string {
	if old == nil {
		return ""
	}
	if !traffic.Selects(service, old) {
		return describeMismatch(service, old)
	}
	if len(service.Ports) == 0 {
		return ""
	}
	port := service.Ports[0]
	lacksTheName := port.TargetPort.Type == intstr.String && !traffic.Declares(old, port.TargetPort)
	isDeadAlready := deadPort(pass, service, port) == traffic.Sure &&
		traffic.DeadPort(port, pass.Template, old) == traffic.NoSign
	if traffic.DeadPort(port, old, pass.Template) == traffic.Sure ||
		isDeadAlready && (lacksTheName || port.TargetPort.Type == intstr.Int) {
		return describePort(port, old)
	}
	return ""
}
