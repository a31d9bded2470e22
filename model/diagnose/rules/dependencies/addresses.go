package dependencies

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/podspec"
)

// settingsOf joins the variables and arguments that can hold an address.
func settingsOf(template *corev1.PodTemplateSpec) string {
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

// servicesNamedIn finds those of this namespace, by name or by address.
func servicesNamedIn(pass *diagnose.Pass, words string) (named []*model.Service) {
	for _, host := range hostLike.FindAllString(words, -1) {
		host = strings.TrimSuffix(host, ".")
		name, domain, _ := strings.Cut(host, ".")
		isHere := domain == "" || domain == pass.Namespace || strings.HasPrefix(domain, pass.Namespace+".svc")
		service := pass.Neighbours.Services[name]
		if service == nil || !isHere {
			service = serviceAt(pass, host)
		}
		if service != nil && len(service.Selector) > 0 && !slices.Contains(named, service) {
			named = append(named, service)
		}
	}
	return named
}

func serviceAt(pass *diagnose.Pass, address string) *model.Service {
	if isNumeric := strings.Trim(address, "0123456789.") == "" && strings.Count(address, ".") == 3; isNumeric {
		for _, service := range pass.Neighbours.Services {
			if service.ClusterIP == address {
				return service
			}
		}
	}
	return nil
}
