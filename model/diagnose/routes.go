package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var causeRouteBroken = declare(Cause{
	ID: "route-broken", Stage: Serving, Grace: settleGrace,
	Meaning: "An Ingress or HTTPRoute that is meant for the workload names a Service, or a port of one, that does not exist.",
	Fix:     "Make the route and the Service agree.",
})

func routeBroken(f *facts) *finding {
	if f.Wanted == 0 || f.Template == nil || len(f.Neighbours.RoutesTo) == 0 || !f.Neighbours.Status.Services.Seen() {
		return nil
	}
	own := f.ownServices()
	for _, route := range f.nearRoutes(own) {
		for _, backend := range route.Backends {
			if x := f.checkBackend(route, backend, own); x != nil {
				x.culprit.Ref = route.Ref
				x.DoubtUndo("Undo will not help: it changes neither the route nor the Service.")
				x.suggest(f.Kubectl("describe", route.Kind.Lower(), route.Name))
				return x
			}
		}
	}
	return nil
}

// nearRoutes have the workload's name, or a backend with that name or the name of one of its Services.
func (f *facts) nearRoutes(own []*model.Service) []*model.Route {
	near := slices.Clone(f.Neighbours.RoutesTo[model.Stem(f.Name)])
	for _, service := range own {
		near = append(near, f.Neighbours.RoutesTo[model.Stem(service.Name)]...)
	}
	slices.SortFunc(near, func(a, b *model.Route) int { return a.Compare(b.Ref) })
	return slices.Compact(near)
}

// isRouted reports whether a route leads to a Service, or to that port of it.
func (f *facts) isRouted(service *model.Service, port *corev1.ServicePort) bool {
	return slices.ContainsFunc(f.Neighbours.RoutesTo[model.Stem(service.Name)], func(route *model.Route) bool {
		return slices.ContainsFunc(route.Backends, func(backend model.Backend) bool {
			return backend.Service == service.Name && (port == nil || backend.Is(*port))
		})
	})
}

func (f *facts) checkBackend(route *model.Route, backend model.Backend, own []*model.Service) *finding {
	name, service := route.Kind.Name()+" "+route.Name, f.Neighbours.Services[backend.Service]
	since := route.Edit.Time
	var ownNames []string
	for _, s := range own {
		since, ownNames = model.Latest(since, s.Edit.Time), append(ownNames, s.Name)
	}
	if slices.Contains(own, service) && !slices.ContainsFunc(service.Ports, backend.Is) {
		var ports []string
		for _, port := range service.Ports {
			ports = append(ports, text.Join(" ", port.Name, fmt.Sprint(port.Port)))
		}
		return causeRouteBroken.found(since, name+" names a port that is gone", fmt.Sprintf(
			"%s sends traffic to port %s of Service %s, which has no such port: it has %s",
			name, backend.Port.String(), service.Name, cmp.Or(text.List(ports, 3), "none")))
	}
	if service != nil || !f.isMeantFor(route, backend, own) {
		return nil
	}
	x := causeRouteBroken.found(since, name+" has no Service "+backend.Service,
		fmt.Sprintf("%s sends traffic to Service %s, which does not exist", name, backend.Service))
	if len(own) > 0 {
		x.add("Its pods are behind Service %s.", text.List(ownNames, 2))
	}
	return x
}

// isMeantFor goes by names, since a Service that is gone says nothing of what it selected.
func (f *facts) isMeantFor(route *model.Route, missing model.Backend, own []*model.Service) bool {
	stem := model.Stem(f.Name)
	if model.Stem(missing.Service) == stem {
		return true
	}
	// With a way in that works, a route's other backends are other workloads' business.
	isReached := slices.ContainsFunc(own, func(s *model.Service) bool { return f.isRouted(s, nil) })
	isLike := func(s *model.Service) bool { return model.Stem(s.Name) == model.Stem(missing.Service) }
	return !isReached && (model.Stem(route.Name) == stem || slices.ContainsFunc(own, isLike))
}
