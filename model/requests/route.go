package requests

import (
	"path"
	"regexp"
	"strings"

	"github.com/rolltop/rolltop/model/text"
)

// A Route is a method and a path without its ids, such as "GET /orders/:id". Either part may be missing.
type Route string

const (
	// Unnamed has the requests whose route is not known, or was not kept.
	Unnamed Route = ""
	// Probe has those of the kubelet, of load balancers and of Prometheus, where the log says who made them.
	Probe Route = "(probe)"
)

// ScraperAgent is what rolltop calls itself when it reads a pod's metrics.
const ScraperAgent = "rolltop-metrics"

// MostRoutes bounds what is kept of one read. The rarer ones are counted as Unnamed.
const MostRoutes = 40

const (
	mostSegments   = 5
	longestSegment = 32
)

var (
	// A segment is a name if it has no digit and does not stand for a parameter, as {id}, <int:id> and :id do.
	name    = regexp.MustCompile(`^([\pL_.*-]*|v\d{1,2}((alpha|beta)\d)?|oauth2)$`)
	service = regexp.MustCompile(`^[\pL_]+(\.[\pL_]\w*)+$`)
)

// RouteOf leaves out the query, and whatever in the path looks like an id.
func RouteOf(method, path string) Route {
	if end := strings.IndexAny(path, "?#;"); end >= 0 {
		path = path[:end]
	}
	segments := strings.Split(path, "/")
	if len(segments) > mostSegments+1 {
		segments = append(segments[:mostSegments+1], "*")
	}
	for i, segment := range segments {
		isGRPC := i == 1 && len(segment) <= 2*longestSegment && service.MatchString(segment) // as in /shop.v1.Cart/Add
		if !isGRPC && (len(segment) > longestSegment || !name.MatchString(segment)) {
			segments[i] = ":id"
		}
	}
	if method = strings.ToUpper(method); !IsMethod(method) {
		method = ""
	}
	return Route(text.Join(" ", method, strings.Join(segments, "/")))
}

// IsMethod reports whether a word is an HTTP method, in upper case.
func IsMethod(word string) bool {
	switch word {
	case "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS":
		return true
	}
	return false
}

// Path is the route without its method.
func (r Route) Path() string {
	if method, path, _ := strings.Cut(string(r), " "); IsMethod(method) {
		return path
	}
	return string(r)
}

// Wider puts a star in place of the last segment, which may be a name that varies, as in /users/ann. A route with one
// segment stays as it is.
func (r Route) Wider() Route {
	own := r.Path()
	if parent := path.Dir(strings.TrimSuffix(own, "/")); len(parent) > 1 && !strings.HasSuffix(own, "/:id") {
		return Route(strings.TrimSuffix(string(r), own) + parent + "/*")
	}
	return r
}
