package traffic

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
)

// ServicesOf returns those that select a rollout's pods, by name.
func ServicesOf(r *model.Rollout) (own []*model.Service) {
	if r.Template == nil {
		return nil
	}
	for key, value := range r.Template.Labels {
		for _, service := range r.Neighbours.Selecting[model.Label{Key: key, Value: value}] {
			if Selects(service, r.Template) && !slices.Contains(own, service) {
				own = append(own, service)
			}
		}
	}
	slices.SortFunc(own, func(a, b *model.Service) int { return a.Compare(b.Ref) })
	return own
}

var proxyName = regexp.MustCompile(`nginx|openresty|envoy|haproxy|caddy|httpd|apache2|traefik|kong|gateway`)

// IsProxy reports whether a template runs a program whose job is to pass requests on.
func IsProxy(template *corev1.PodTemplateSpec) bool {
	return template != nil && slices.ContainsFunc(template.Spec.Containers, func(c corev1.Container) bool {
		return proxyName.MatchString(c.Name + " " + path.Base(c.Image) + " " + path.Base(lists.First(c.Command)))
	})
}

// MountedConfigMaps names those that a template has as files.
func MountedConfigMaps(template *corev1.PodTemplateSpec) (names []string) {
	for _, volume := range template.Spec.Volumes {
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
	}
	return names
}

// Upstream finds the Service that a proxy means: by its name or address, by Envoy's "outbound|80||name", or by the
// "namespace-name-port" of ingress controllers. It returns nil if that is none of the namespace's.
func Upstream(r *model.Rollout, upstream string) *model.Service {
	host, _, _ := strings.Cut(upstream[strings.LastIndex(upstream, "|")+1:], ":")
	if named := ServicesNamedIn(r, host); len(named) > 0 {
		return named[0]
	}
	host, _, _ = strings.Cut(host, "@")
	rest, isHere := strings.CutPrefix(host, r.Namespace+"-")
	for end := len(rest); isHere && end > 0; end = strings.LastIndex(rest[:end], "-") {
		isThePort := func(port corev1.ServicePort) bool {
			return rest[end:] == "-"+port.Name || rest[end:] == "-"+strconv.Itoa(int(port.Port))
		}
		if service := r.Neighbours.Services[rest[:end]]; service != nil && slices.ContainsFunc(service.Ports, isThePort) {
			return service
		}
	}
	return nil
}
