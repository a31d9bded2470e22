package logs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model/requests"
)

func TestRouteDurationAndUpstreamAreRead(t *testing.T) {
	const ms, untimed = time.Millisecond, -1
	for _, c := range []struct {
		line string
		key  requests.Key
		took time.Duration
	}{
		{`10.0.0.1 - - [01/Mar/2026:12:00:00 +0000] "POST /pay/17?k=v HTTP/1.1" 500 265 "-" "Mozilla/5.0 (X11; 5s)"`,
			requests.Key{Route: "POST /pay/:id"}, untimed},
		{`10.0.0.1 - - [01/Mar/2026:12:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "curl/8.100" 1.250`, requests.Key{Route: "GET /a"}, 1250 * ms},
		{`10.0.0.1 - - [01/Mar/2026:12:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "curl" 81 0.004 [shop-api-80] [] 10.1.0.7:8000 5 0.004 200 ab`,
			requests.Key{Route: "GET /a", Upstream: "shop-api-80"}, 4 * ms},
		{`[2026-03-01T12:00:00.000Z] "GET /v1/a HTTP/1.1" 200 - via_upstream - "-" 0 91 42 41 "-" "curl" "id" "api" "10.1.0.7:80" outbound|80||api.shop.svc.cluster.local`,
			requests.Key{Route: "GET /v1/a", Upstream: "api.shop.svc.cluster.local"}, 42 * ms},
		{`GET /a 502 3.1 ms - 12`, requests.Key{Route: "GET /a"}, 3100 * time.Microsecond},
		{`[GIN] 2026/03/01 - 12:00:00 | 500 |  1.5s | 10.0.0.1 | GET      "/a"`, requests.Key{Route: "GET /a"}, 1500 * ms},
		{`"GET http://api:80/a HTTP/1.1" from 10.0.0.1:5 - 200 12B in 7ms`, requests.Key{Route: "GET /a"}, 7 * ms},
		{`Completed 200 OK in 9ms (Views: 1.0ms)`, requests.Key{}, 9 * ms},
		{`INFO HTTP Request: GET http://api/a "HTTP/1.1 200 OK"`, requests.Key{Route: "GET /a", Upstream: "api", Outgoing: true}, untimed},
		{`{"level":30,"req":{"method":"GET","url":"/a/9"},"res":{"statusCode":200},"responseTime":12,"msg":"done"}`,
			requests.Key{Route: "GET /a/:id"}, 12 * ms},
		{`{"time":"t","level":"INFO","msg":"r","method":"GET","path":"/a","status":200,"duration":2000000}`, requests.Key{Route: "GET /a"}, 2 * ms},
		{`{"level":"info","method":"GET","path":"/a","status":200,"duration":12}`, requests.Key{Route: "GET /a"}, untimed},
		{`{"request":"GET /a HTTP/1.1","status":"200","request_time":"0.020","upstream_addr":"10.2.0.1:80"}`,
			requests.Key{Route: "GET /a", Upstream: "10.2.0.1:80"}, 20 * ms},
		{`level=info method=GET path=/a status=200 latency=1.5ms`, requests.Key{Route: "GET /a"}, 1500 * time.Microsecond},
		{`"GET /healthz HTTP/1.1" 200 2 "-" "kube-probe/1.34"`, requests.Key{Route: requests.Probe}, untimed},
	} {
		got := Read(c.line)
		if got.Status == 0 || got.key(c.line) != c.key || got.Timed != (c.took != untimed) || got.Timed && got.Took != c.took {
			t.Errorf("%s\n%+v, %+v", c.line, got.Request, got.key(c.line))
		}
	}
}

func TestManyRoutesAreFoldedAndNoRequestIsLost(t *testing.T) {
	lines := []string{"GET /cart 500 1 ms", "GET /cart 500 1 ms"}
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("GET /users/%c%c 200 1 ms", 'a'+i/26, 'a'+i%26))
	}
	totals := map[requests.Route]int{}
	for _, series := range sampleOf(lines...).Requests {
		totals[series.Route] += series.Slots[noon.Unix()].Total
	}
	if len(totals) != 2 || totals["GET /cart"] != 2 || totals["GET /users/*"] != 200 {
		t.Error(totals)
	}
}

func TestAnErrorKeepsItsWholeTraceMasked(t *testing.T) {
	log := []string{
		"ERROR shop: Exception on /a [GET]", "Traceback (most recent call last):", `  File "app.py", line 3, in query`,
		`    connect("postgres://app:zebrafish@db/shop")`, `psycopg2.errors.UndefinedColumn: column "title" does not exist`,
		"LINE 1: select id, title", "                   ^", "",
	}
	patterns := sampleOf(log...).Patterns
	if len(patterns) != 1 || !strings.HasSuffix(patterns[0].Example, log[4]) || len(patterns[0].Trace) != len(log) ||
		patterns[0].Trace[2] != log[2] || strings.Contains(fmt.Sprint(patterns), "zebra") {
		t.Errorf("%+v", patterns)
	}
}

func TestEnvoysStatusZeroIsAHangOnlyWhereTheClientLeft(t *testing.T) {
	for line, want := range map[string]int{
		`[2026-03-01T12:00:00.000Z] "GET /a HTTP/1.1" 0 DC downstream_remote_disconnect - "-" 0 0 3006 - "-" "curl"`: 499,
		`{"method":"GET","path":"/a","response_code":0,"response_flags":"DC"}`:                                       499,
		`{"method":"GET","path":"/a","response_code":200,"response_flags":"DC"}`:                                     200,
		`{"method":null,"response_code":0,"response_flags":"-"}`:                                                     0,
		`GET /a 0 rows`: 0,
	} {
		if got := Read(line).Status; got != want {
			t.Errorf("%s has the status %d", line, got)
		}
	}
}
