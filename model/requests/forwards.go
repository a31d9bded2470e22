package requests

import (
	"regexp"
	"slices"
	"strings"
)

// A Forward says where a proxy sends the requests whose path has a prefix. Recordings hold these.
type Forward struct {
	Prefix string `json:"prefix"`
	// Host is empty if the proxy answers by itself, or if its config does not tell.
	Host string `json:"host,omitempty"`
}

// hostOfURL leaves out the scheme, any credentials and the port.
const hostOfURL = `"?(?:\w+://)?(?:[^\s/;]*@)?([\w.$-]+)`

var (
	comment       = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	nginxUpstream = regexp.MustCompile(`\bupstream\s+(\S+)\s*\{[^}]*?\bserver\s+` + hostOfURL)
	nginxVariable = regexp.MustCompile(`\bset\s+(\$\w+)\s+` + hostOfURL)
	// A block starts with nginx's location, or with Caddy's handle or route.
	blockStart = regexp.MustCompile(`\b(?:location|handle|handle_path|route)\s+(?:(=|\^~|~\*?)\s*)?([^\s{]*)\s*\{`)
	passesOn   = regexp.MustCompile(`\b(?:(?:proxy|grpc|uwsgi|fastcgi)_pass|reverse_proxy)\s+` + hostOfURL)
	// Apache, and Caddy in its short form, have the prefix and the host on one line.
	oneLine = regexp.MustCompile(`(?i)\b(?:ProxyPass|reverse_proxy)\s+"?(/[^\s"]*)"?\s+` + hostOfURL)
)

// Forwards reads the config of nginx, Apache or Caddy, whose usual access logs do not say where a request went.
func Forwards(config string) (forwards []Forward) {
	config = comment.ReplaceAllString(config, "")
	aliases := map[string]string{}
	for _, found := range slices.Concat(nginxUpstream.FindAllStringSubmatch(config, -1), nginxVariable.FindAllStringSubmatch(config, -1)) {
		if earlier, isSet := aliases[found[1]]; isSet && earlier != found[2] {
			found[2] = ""
		}
		aliases[found[1]] = found[2]
	}
	add := func(prefix, host string) {
		if aliased, isAlias := aliases[host]; isAlias {
			host = aliased
		}
		forwards = append(forwards, Forward{RouteOf("", strings.TrimSuffix(prefix, "*")).Path(), host})
	}
	blocks := blockStart.FindAllStringSubmatch(config, -1)
	for i, body := range blockStart.Split(config, -1)[1:] {
		modifier, prefix, host := blocks[i][1], blocks[i][2], ""
		if found := passesOn.FindStringSubmatch(body); found != nil {
			host = found[1]
		}
		switch isPrefix := strings.HasPrefix(prefix, "/") && !strings.HasPrefix(modifier, "~"); {
		case isPrefix:
			add(prefix, host)
		case host != "": // any path may match a pattern, so that where the rest go is no longer sure
			add("/", "")
			add("/", host)
		}
	}
	for _, found := range oneLine.FindAllStringSubmatch(config, -1) {
		add(found[1], found[2])
	}
	return forwards[:min(len(forwards), 5*MostRoutes)]
}

// HostFor returns where a route is sent, by the longest prefix. It is empty if that is to no host, or to one of several.
func HostFor(forwards []Forward, route Route) (host string) {
	longest := 0
	for _, f := range forwards {
		switch {
		case !strings.HasPrefix(route.Path(), f.Prefix) || len(f.Prefix) < longest:
		case len(f.Prefix) > longest:
			longest, host = len(f.Prefix), f.Host
		case f.Host != host:
			host = ""
		}
	}
	return host
}
