package model

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RouteOfIngress condenses an Ingress.
func RouteOfIngress(ingress *networkingv1.Ingress) *Route {
	route := &Route{
		Ref: Ref{IngressKind, ingress.Namespace, ingress.Name}, Created: ingress.CreationTimestamp.Time, Edit: LastEdit(ingress),
	}
	add := func(backend *networkingv1.IngressBackend) {
		// The AWS load balancer controller takes this port's name to mean that the backend is an action, not a Service.
		if backend == nil || backend.Service == nil || backend.Service.Port.Name == "use-annotation" {
			return
		}
		port := intstr.FromInt32(backend.Service.Port.Number)
		if name := backend.Service.Port.Name; name != "" {
			port = intstr.FromString(name)
		}
		route.add(Backend{backend.Service.Name, port})
	}
	add(ingress.Spec.DefaultBackend)
	for _, rule := range ingress.Spec.Rules {
		if rule.HTTP != nil {
			for _, path := range rule.HTTP.Paths {
				add(&path.Backend)
			}
		}
	}
	return route
}

// RouteOfHTTPRoute condenses an HTTPRoute or a GRPCRoute, leaving out the backends that get no traffic.
func RouteOfHTTPRoute(kind Kind, source *HTTPRoute) *Route {
	route := &Route{
		Ref: Ref{kind, source.Namespace, source.Name}, Created: source.CreationTimestamp.Time, Edit: LastEdit(source),
	}
	for _, parent := range source.Status.Parents {
		accepted := meta.FindStatusCondition(parent.Conditions, "Accepted")
		if accepted == nil || accepted.Status != metav1.ConditionFalse || accepted.ObservedGeneration != 0 && accepted.ObservedGeneration < source.Generation {
			route.Refusal = nil // one Gateway that takes it is enough
			break
		}
		route.Refusal = accepted
	}
	for _, rule := range source.Spec.Rules {
		for _, backend := range rule.BackendRefs {
			isService := backend.Group == "" && cmp.Or(backend.Kind, string(ServiceKind)) == string(ServiceKind)
			isHere := cmp.Or(backend.Namespace, source.Namespace) == source.Namespace
			getsTraffic := backend.Weight == nil || *backend.Weight > 0
			if isService && isHere && getsTraffic {
				route.add(Backend{backend.Name, intstr.FromInt32(backend.Port)})
			}
		}
	}
	return route
}

func (r *Route) add(backend Backend) {
	if !slices.Contains(r.Backends, backend) {
		r.Backends = append(r.Backends, backend)
	}
}

// Is reports whether the backend names a port of its Service.
func (b Backend) Is(port corev1.ServicePort) bool {
	if b.Port.Type == intstr.String {
		return port.Name == b.Port.StrVal
	}
	return port.Port == b.Port.IntVal
}

// A Route is an Ingress, an HTTPRoute or a GRPCRoute.
type Route struct {
	Ref
	Backends []Backend
	Created  time.Time
	Edit     Edit
	// Refusal is nil unless every Gateway that it names has refused it.
	Refusal *metav1.Condition
}

// A Backend is a port of a Service in the route's namespace, by its number or its name.
type Backend struct {
	Service string
	Port    intstr.IntOrString
}
