package scrape

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/model/mask"
)

func TestServedRequestsAreReadUnderTheUsualNames(t *testing.T) {
	for name, c := range map[string]struct{ page, want string }{
		"Go": {`# TYPE http_requests_total counter
http_requests_total{code="200"} 7
http_requests_total{code="503"} 3
# TYPE http_request_duration_seconds histogram
http_request_duration_seconds_bucket{le="0.1"} 8
http_request_duration_seconds_bucket{le="1"} 9
http_request_duration_seconds_bucket{le="+Inf"} 10
http_request_duration_seconds_count 10
promhttp_metric_handler_requests_total{code="500"} 99
`, "map[:{10 3 3 0 0 0 [{0 100 8} {100 1000 1} {1000 2147483647 1}]}]"},
		"Spring": {`# TYPE http_server_requests_seconds summary
http_server_requests_seconds_count{method="GET",status="500",uri="/orders/{id}"} 4
# TYPE http_client_requests_seconds summary
http_client_requests_seconds_count{method="GET",status="500",uri="/ads"} 9
`, "map[GET /orders/:id:{4 4 0 0 0 0 []}]"},
		"FastAPI": {"shop_http_requests_total{handler=\"/a\",method=\"POST\",status=\"4xx\"} 2\n", "map[POST /a:{2 0 0 2 0 0 []}]"},
		"Istio": {`istio_requests_total{reporter="destination",response_code="200",grpc_response_status="14"} 2
istio_requests_total{reporter="destination",response_code="200",grpc_response_status=""} 5
istio_requests_total{reporter="destination",response_code="0",response_flags="DC"} 3
istio_requests_total{reporter="source",response_code="500"} 9
`, "map[:{10 2 0 0 3 0 []}]"},
		"gRPC": {`grpc_server_handled_total{grpc_code="Internal",grpc_method="Add"} 1
grpc_server_handled_total{grpc_code="NotFound",grpc_method="Add"} 2
`, "map[Add:{3 1 0 0 0 0 []}]"},
		"only calls that it makes": {"payments_client_http_requests_total{code=\"500\"} 5\njobs_total{status=\"500\"} 1\n", "map[]"},
		"a token in a label":       {"http_requests_total{code=\"200\",path=\"/a?password=zebrafish\"} 1\n", "map[/a:{1 0 0 0 0 0 []}]"},
	} {
		routes, err := Parse(strings.NewReader(c.page), mask.Text)
		if got := fmt.Sprint(routes); err != nil || got != c.want {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}

func TestAPageThatIsNoMetricsIsNotQuoted(t *testing.T) {
	if _, err := Parse(strings.NewReader("password zebrafish\n"), mask.Text); err == nil || strings.Contains(err.Error(), "zebra") {
		t.Error(err)
	}
}
