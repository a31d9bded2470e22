package traffic

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
		service := r.Neighbours.Services[name]
		if service == nil || !isHere(r, domain) {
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

// An Address is a host of the rollout's own namespace that a setting or a message names.
type Address struct {
	// Host is as it is written, and Service the name that it would have.
	Host, Service string
	// Port is zero if none is given. Variable is empty unless the address is from one.
	Port     int32
	Variable string
}

var (
	hostAndPort = regexp.MustCompile(`(?:^|[\s"'=,(@]|://)([a-z][a-z0-9.-]*):(\d{2,5})\b`)
	hostOfURL   = regexp.MustCompile(`://(?:[^\s/@]*@)?([a-z][a-z0-9.-]*)()(?:[/?\s"']|$)`)
	onlyAHost   = regexp.MustCompile(`^([a-z][a-z0-9.-]*)()$`)
	hostName    = regexp.MustCompile(`(?i)(host|hostname|addr|address)$`)
	// How Go, Node, libpq, Java, curl and busybox name a host that they cannot look up.
	lookedUp = regexp.MustCompile(`(?:lookup|ENOTFOUND|EAI_AGAIN|host name|UnknownHostException:|resolve host:?|bad address|` +
		`host not found in upstream) +\\?["']?([a-z][a-z0-9.-]*)()`)
)

// AddressesOf returns those in a template's variables.
func AddressesOf(r *model.Rollout) (all []Address) {
	for _, c := range podspec.Containers(&r.Template.Spec) {
		for _, env := range c.Env {
			patterns := []*regexp.Regexp{hostAndPort, hostOfURL}
			if hostName.MatchString(env.Name) {
				patterns = append(patterns, onlyAHost)
			}
			for _, address := range addressesIn(r, env.Value, patterns...) {
				address.Variable = env.Name
				all = append(all, address)
			}
		}
	}
	return all
}

// AddressesNamedIn returns those that an error is about: the ones of the settings that it names, or else its own.
func AddressesNamedIn(r *model.Rollout, message string) (named []Address) {
	for _, address := range AddressesOf(r) {
		if address.IsNamedIn(r, message) {
			named = append(named, address)
		}
	}
	if len(named) > 0 {
		return named
	}
	// A source file and its line look like a host and its port, so those count only if there is such a Service.
	withPort := slices.DeleteFunc(addressesIn(r, message, hostAndPort), func(a Address) bool { return r.Neighbours.Services[a.Service] == nil })
	return slices.Concat(withPort, addressesIn(r, message, lookedUp))
}

// IsNamedIn also goes by the Service's address and the port, as a program gives them once it has looked the host up.
func (a Address) IsNamedIn(r *model.Rollout, message string) bool {
	service := r.Neighbours.Services[a.Service]
	isIt := func(host string) bool { return strings.TrimSuffix(host, ".") == a.Host }
	return slices.ContainsFunc(hostLike.FindAllString(message, -1), isIt) ||
		service != nil && service.ClusterIP != "" && strings.Contains(message, fmt.Sprint(service.ClusterIP, ":", a.Port))
}

func addressesIn(r *model.Rollout, words string, patterns ...*regexp.Regexp) (all []Address) {
	for _, pattern := range patterns {
		for _, found := range pattern.FindAllStringSubmatch(words, -1) {
			host := strings.TrimSuffix(found[1], ".")
			name, domain, _ := strings.Cut(host, ".")
			isAlias := func(alias corev1.HostAlias) bool { return slices.Contains(alias.Hostnames, host) }
			if isHere(r, domain) && name != "localhost" && !slices.ContainsFunc(r.Template.Spec.HostAliases, isAlias) {
				port, _ := strconv.ParseInt(found[2], 10, 32) // zero if there is none
				all = append(all, Address{Host: host, Service: name, Port: int32(port)})
			}
		}
	}
	return all
}

func isHere(r *model.Rollout, domain string) bool {
	return domain == "" || domain == r.Namespace || strings.HasPrefix(domain, r.Namespace+".svc")
}
