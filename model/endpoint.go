package model

import (
	"cmp"
	"regexp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// An Endpoint is where a pod serves its metrics. Recordings hold these.
type Endpoint struct {
	Port int32  `json:"port"`
	Path string `json:"path"`
}

// ScrapeAnnotations are those with which a pod or its Service declares an endpoint.
var ScrapeAnnotations = []string{"prometheus.io/scrape", "prometheus.io/port", "prometheus.io/path", "prometheus.io/scheme"}

var plainPath = regexp.MustCompile(`^/[\w./-]*$`)

// DeclaredEndpoint reads those annotations. Without a port they mean each of the pod's, so they count only if it has
// just one.
func DeclaredEndpoint(annotations map[string]string, spec *corev1.PodSpec) (endpoint Endpoint, ok bool) {
	var ports []corev1.ContainerPort
	for _, c := range spec.Containers {
		ports = append(ports, c.Ports...)
	}
	endpoint.Path = cmp.Or(annotations["prometheus.io/path"], "/metrics")
	if written := annotations["prometheus.io/port"]; written != "" {
		port, _ := strconv.ParseUint(written, 10, 16) // zero if it is no number
		endpoint.Port = int32(port)
	} else if len(ports) == 1 {
		endpoint.Port = ports[0].ContainerPort
	}
	isPlainHTTP := cmp.Or(annotations["prometheus.io/scheme"], "http") == "http"
	return endpoint, annotations["prometheus.io/scrape"] == "true" && endpoint.Port > 0 && isPlainHTTP && plainPath.MatchString(endpoint.Path)
}

// meshPaths has the path of each mesh's metrics, under the name that its sidecar gives their port.
var meshPaths = map[string]string{"http-envoy-prom": "/stats/prometheus", "linkerd-admin": "/metrics"}

func meshEndpoint(container *corev1.Container) *Endpoint {
	for _, port := range container.Ports {
		if path := meshPaths[port.Name]; path != "" {
			return &Endpoint{port.ContainerPort, path}
		}
	}
	return nil
}
