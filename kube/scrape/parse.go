package scrape

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	prometheus "github.com/prometheus/common/model"

	"github.com/rolltop/rolltop/model/requests"
)

// These are the endings of the names that count served requests, or time them. One request can be in several families,
// so only the first that a page has is read.
var (
	counted = []string{
		"istio_requests_total", "http_server_request_duration_seconds", "http_server_requests_seconds",
		"http_server_duration_milliseconds", "http_request_duration_seconds", "http_requests_total", "http_request_total",
		"http_requests_received_total", "http_responses_total_by_status_view_method_total", "grpc_server_handled_total",
		"response_total",
	}
	timed = []string{
		"istio_request_duration_milliseconds", "http_server_request_duration_seconds", "http_server_requests_seconds",
		"http_server_duration_milliseconds", "http_request_duration_seconds", "http_requests_latency_seconds_by_view_method",
		"grpc_server_handling_seconds", "response_latency_ms",
	}
	ofCallsMade = regexp.MustCompile(`client|outbound|outgoing|upstream|external|egress|backend`)
)

var (
	statusLabels = []string{"http_response_status_code", "http_status_code", "status_code", "response_code", "code", "status"}
	routeLabels  = []string{"http_route", "route", "uri", "handler", "path", "endpoint", "view", "grpc_method"}
	methodLabels = []string{"http_request_method", "http_method", "method"}
	// The gRPC codes that are the server's fault, by name and by number.
	grpcFaults = []string{
		"Unknown", "DeadlineExceeded", "Unimplemented", "Internal", "Unavailable", "DataLoss", "2", "4", "12", "13", "14", "15",
	}
)

// errNotMetrics replaces the parser's error, which quotes the page.
var errNotMetrics = errors.New("the page is not in Prometheus's text format")

// Parse reads a page of metrics. It returns no routes if none of the usual names is on it.
func Parse(page io.Reader, mask func(string) string) (map[requests.Route]requests.Counts, error) {
	parser := expfmt.NewTextParser(prometheus.UTF8Validation)
	families, err := parser.TextToMetricFamilies(page)
	if err != nil {
		return nil, errNotMetrics
	}
	routes := map[requests.Route]requests.Counts{}
	add := func(m *dto.Metric, counts requests.Counts) {
		route := requests.Unnamed
		if path := label(m, routeLabels...); path != "" {
			route = requests.RouteOf(label(m, methodLabels...), mask(path))
		}
		routes[route] = routes[route].Plus(counts)
	}
	for _, m := range served(first(families, counted, func(m *dto.Metric) bool { return status(m) != 0 })) {
		total := m.GetCounter().GetValue() + m.GetUntyped().GetValue() +
			float64(m.GetHistogram().GetSampleCount()+m.GetSummary().GetSampleCount())
		add(m, requests.WithStatus(status(m), int(total)))
	}
	durations := first(families, timed, func(m *dto.Metric) bool { return len(m.GetHistogram().GetBucket()) > 1 })
	for _, m := range served(durations) {
		add(m, requests.Counts{Took: buckets(m.GetHistogram(), strings.Contains(durations.GetName(), "_seconds"))})
	}
	return bounded(routes), nil
}

func first(families map[string]*dto.MetricFamily, endings []string, fits func(*dto.Metric) bool) *dto.MetricFamily {
	names := slices.SortedFunc(maps.Keys(families), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	for _, ending := range endings {
		for _, name := range names {
			isSo := name == ending || strings.Contains(ending, "http_") && strings.HasSuffix(name, "_"+ending)
			if isSo && !ofCallsMade.MatchString(name) && slices.ContainsFunc(families[name].GetMetric(), fits) {
				return families[name]
			}
		}
	}
	return nil
}

// served leaves out the calls that a mesh's sidecar has seen the pod make.
func served(family *dto.MetricFamily) []*dto.Metric {
	return slices.DeleteFunc(slices.Clone(family.GetMetric()), func(m *dto.Metric) bool {
		return label(m, "reporter") == "source" || label(m, "direction") == "outbound" || label(m, "authz_name") == "probe"
	})
}

func label(m *dto.Metric, names ...string) string {
	for _, name := range names {
		for _, pair := range m.GetLabel() {
			if pair.GetName() == name && pair.GetValue() != "" {
				return pair.GetValue()
			}
		}
	}
	return ""
}

// status is zero if there is none. A class such as 5xx stands for its first status.
func status(m *dto.Metric) int {
	switch code := label(m, "grpc_code", "grpc_response_status", "grpc_status_code", "grpc_status"); {
	case slices.Contains(grpcFaults, code):
		return 500
	case code != "":
		return 200
	}
	return requests.Status(strings.ReplaceAll(strings.ToLower(label(m, statusLabels...)), "x", "0"), label(m, "response_flags"))
}

func buckets(histogram *dto.Histogram, inSeconds bool) (took []requests.Bucket) {
	var last requests.Bucket
	var below int
	for _, b := range histogram.GetBucket() {
		bound := b.GetUpperBound()
		if inSeconds {
			bound *= 1000
		}
		last = requests.Bucket{From: last.To, To: int(min(math.Ceil(bound), requests.NoBound)), Count: int(b.GetCumulativeCount()) - below}
		if below += last.Count; last.Count > 0 {
			took = append(took, last)
		}
	}
	return took
}

// bounded sums all routes if there are very many, as when a label has raw paths. Keeping the largest would not do:
// a route that moved in or out of the sum would make a total fall.
func bounded(routes map[requests.Route]requests.Counts) map[requests.Route]requests.Counts {
	if len(routes) <= 5*requests.MostRoutes {
		return routes
	}
	return map[requests.Route]requests.Counts{requests.Unnamed: requests.Scrape{Routes: routes}.Sum()}
}
