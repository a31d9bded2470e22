package services

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
)

var causeRouteBroken = diagnose.Declare(diagnose.Cause{
	ID: "route-broken", Stage: diagnose.Serving, Grace: settleGrace,
	Meaning: "An Ingress, HTTPRoute or GRPCRoute that is meant for the workload names a Service, or a port of one, that does not exist. " +
		"Or its Gateways have refused it since it was edited.",
	Fix: "Make the route and the Service agree.",
})

// RouteBroken finds an Ingress or HTTPRoute for the workload that names a Service or a port which does not exist.
func RouteBroken(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Wanted == 0 || pass.Template == nil || len(pass.Neighbours.RoutesTo) == 0 ||
		!pass.Neighbours.Status.Services.Seen() {
		return nil
	}
	own := Own(pass)
	for _, route := range nearRoutes(pass, own) {
		for _, backend := range route.Backends {
			if x := checkBackend(pass, route, backend, own); x != nil {
				x.Culprit.Ref = route.Ref
				x.DoubtUndo("Undo will not help: it changes neither the route nor the Service.")
				x.Suggest(pass.Kubectl("describe", route.Kind.Lower(), route.Name))
				return x
			}
		}
	}
	return nil
}

// nearRoutes have the workload's name, or a backend with that name or the name of one of its Services.
func nearRoutes(pass *diagnose.Pass, own []*model.Service) []*model.Route {
	near := slices.Clone(pass.Neighbours.RoutesTo[model.Stem(pass.Name)])
	for _, service := range own {
		near = append(near, pass.Neighbours.RoutesTo[model.Stem(service.Name)]...)
	}
	slices.SortFunc(near, func(a, b *model.Route) int { return a.Compare(b.Ref) })
	return slices.Compact(near)
}

// isRouted reports whether a route leads to a Service, or to that port of it.
func isRouted(pass *diagnose.Pass, service *model.Service, port *corev1.ServicePort) bool {
	return slices.ContainsFunc(pass.Neighbours.RoutesTo[model.Stem(service.Name)], func(route *model.Route) bool {
		return slices.ContainsFunc(route.Backends, func(backend model.Backend) bool {
			return backend.Service == service.Name && (port == nil || backend.Is(*port))
		})
	})
}

// namesTargetPort is true of an Ingress that gives the pods' port in place of the Service's. The Ingress API does not
// allow for that, but ingress-nginx does.
func namesTargetPort(route *model.Route, backend model.Backend, service *model.Service) bool {
	isTarget := func(port corev1.ServicePort) bool { return port.TargetPort == backend.Port }
	return route.Kind == model.IngressKind && !slices.ContainsFunc(service.Ports, backend.Is) &&
		slices.ContainsFunc(service.Ports, isTarget)
}

// NoteTargetPorts notes an Ingress that works only under some controllers.
func NoteTargetPorts(d *diagnose.Diagnosis) (notes []string) {
	own := Own(d.Pass)
	for _, route := range nearRoutes(d.Pass, own) {
		for _, backend := range route.Backends {
			if service := d.Neighbours.Services[backend.Service]; slices.Contains(own, service) && namesTargetPort(route, backend, service) {
				notes = append(notes, fmt.Sprintf("Ingress %s names port %s, which is the targetPort of Service %s. "+
					"ingress-nginx accepts that, but other controllers do not.", route.Name, backend.Port.String(), service.Name))
			}
		}
	}
	return notes
}

func checkBackend(
	pass *diagnose.Pass, route *model.Route, backend model.Backend, own []*model.Service,
) *diagnose.Finding {
	name, service := route.Kind.Name()+" "+route.Name, pass.Neighbours.Services[backend.Service]
	since := route.Edit.Time
	var ownNames []string
	for _, s := range own {
		since, ownNames = model.Latest(since, s.Edit.Time), append(ownNames, s.Name)
	}
	if slices.Contains(own, service) && !slices.ContainsFunc(service.Ports, backend.Is) && !namesTargetPort(route, backend, service) {
		var ports []string
		for _, port := range service.Ports {
			ports = append(ports, text.Join(" ", port.Name, fmt.Sprint(port.Port)))
		}
		return causeRouteBroken.Found(since, name+" names a port that is gone", fmt.Sprintf(
			"%s sends traffic to port %s of Service %s, which has no such port: it has %s",
			name, backend.Port.String(), service.Name, cmp.Or(text.List(ports, 3), "none")))
	}
	if refusal := route.Refusal; refusal != nil && slices.Contains(own, service) && wasAcceptedBefore(route) {
		return causeRouteBroken.Found(refusal.LastTransitionTime.Time, name+" is refused",
			name+" is no longer accepted by its Gateway: "+diagnose.Quote(text.Join(": ", refusal.Reason, refusal.Message)))
	}
	if service != nil || !isMeantFor(pass, route, backend, own) {
		return nil
	}
	x := causeRouteBroken.Found(since, name+" has no Service "+backend.Service,
		fmt.Sprintf("%s sends traffic to Service %s, which does not exist", name, backend.Service))
	if len(own) > 0 {
		x.Add("Its pods are behind Service %s.", text.List(ownNames, 2))
	}
	return x
}

// wasAcceptedBefore goes by a refusal that came well after the route did.
func wasAcceptedBefore(route *model.Route) bool {
	return route.Refusal.LastTransitionTime.Sub(route.Created) > time.Minute
}

// DoubtRoutes finds a route to the workload that no Gateway has ever accepted.
func DoubtRoutes(d *diagnose.Diagnosis) (doubts []model.Ground) {
	own := Own(d.Pass)
	for _, route := range nearRoutes(d.Pass, own) {
		leadsHere := func(backend model.Backend) bool { return slices.Contains(own, d.Neighbours.Services[backend.Service]) }
		if route.Refusal != nil && !wasAcceptedBefore(route) && slices.ContainsFunc(route.Backends, leadsHere) {
			doubts = append(doubts, model.Ground{
				Aspect: model.RoutesAspect, Health: model.Suspect,
				Detail: route.Kind.Name() + " " + route.Name + " is not accepted: " + diagnose.Quote(cmp.Or(route.Refusal.Message, route.Refusal.Reason)),
			})
		}
	}
	return doubts
}

// isMeantFor goes by names, since a Service that is gone says nothing of what it selected.
func isMeantFor(pass *diagnose.Pass, route *model.Route, missing model.Backend, own []*model.Service) bool {
	stem := model.Stem(pass.Name)
	if model.Stem(missing.Service) == stem {
		return true
	}
	// With a way in that works, a route's other backends are other workloads' business.
	isReached := slices.ContainsFunc(own, func(s *model.Service) bool { return isRouted(pass, s, nil) })
	isLike := func(s *model.Service) bool { return model.Stem(s.Name) == model.Stem(missing.Service) }
	return !isReached && (model.Stem(route.Name) == stem || slices.ContainsFunc(own, isLike))
}
