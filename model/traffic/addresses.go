package traffic

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// SettingsOf joins the variables and arguments that can hold an address.
func SettingsOf(template *corev1.PodTemplateSpec) string {
	var settings []string
	for _, c := range podspec.Containers(&template.Spec) {
		for _, env := range c.Env {
			if addressName.MatchString(env.Name) || strings.ContainsAny(env.Value, ":.") {
				settings = append(settings, env.Value)
			}
		}
		settings = slices.Concat(settings, c.Command, c.Args)
	}
	return strings.Join(settings, " ")
}

var (
	addressName = regexp.MustCompile(`(?i)host|addr|url|uri|endpoint|server|service|broker|upstream|backend|dsn`)
	hostLike    = regexp.MustCompile(`[\w][\w.-]*`)
)

// ServicesNamedIn finds those of a rollout's namespace, by name or by address.
func ServicesNamedIn(r *model.Rollout, words string) (named []*model.Service) {
	for _, host := range hostLike.FindAllString(words, -1) {
		host = strings.TrimSuffix(host, ".")
		name, domain, _ := strings.Cut(host, ".")
		isHere := domain == "" || domain == r.Namespace || strings.HasPrefix(domain, r.Namespace+".svc")
		service := r.Neighbours.Services[name]
		if service == nil || !isHere {
			service = serviceAt(r, host)
		}
		if service != nil && len(service.Selector) > 0 && !slices.Contains(named, service) {
			named = append(named, service)
		}
	}
	return named
}

func serviceAt(r *model.Rollout, address string) *model.Service {
	if IsAddress(address) {
		for _, service := range r.Neighbours.Services {
			if service.ClusterIP == address {
				return service
			}
		}
	}
	return nil
}

// IsAddress reports whether a host is an IPv4 address, with or without a port.
func IsAddress(host string) bool {
	return strings.Trim(host, "0123456789.:") == "" && strings.Count(host, ".") == 3
}
