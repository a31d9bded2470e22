package logs

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model/requests"
)

// A Request is what a line tells of one. Whatever it does not tell is zero.
type Request struct {
	// Status is the HTTP status. A line without one is not about a request.
	Status int
	Method string
	// Target is a path, or the whole URL of a request that the program made.
	Target string
	// Upstream is where a proxy sent it.
	Upstream string
	Took     time.Duration
	Timed    bool
}

var (
	// What follows the method in most access logs: the path, perhaps the protocol, and the status. Go's chi also names
	// the client, and Python's httpx has the protocol inside the status's quotes.
	pathAndStatus = regexp.MustCompile(`^ +"?((?:/|https?://)[^\s"?]*)\S*(?: "?HTTP/[\d.]+)?` +
		`\\?"?( from \S+)?[ :=>-]+([1-5]\d\d|0)($|[ ,"].*)`)
	ginRequest   = regexp.MustCompile(`^\[GIN\][^|]*\| *([1-5]\d\d) *\|(.*)\| *([A-Z]+) +"?([^\s"?]*)`)
	railsRequest = regexp.MustCompile(`^(?:\[\S+\] )*Completed ([1-5]\d\d) ([A-Z].*)`)
)

// withRequest reads a line of an access log, and drops the client's address and browser.
func withRequest(entry Entry) Entry {
	message, status, rest := entry.Message, "", ""
	for start, end := nextWord(message, 0); start < end && status == ""; start, end = nextWord(message, end) {
		if !requests.IsMethod(message[start:end]) {
			continue
		}
		if found := pathAndStatus.FindStringSubmatch(message[end:]); found != nil && statusBefore(found[3], found[4]) != 0 {
			entry.Method, entry.Target, status, rest = message[start:end], found[1], found[3], found[4]
			if found[2] != "" { // there, the whole URL is the server's own
				_, entry.Target = splitURL(entry.Target)
			}
		}
	}
	if found := ginRequest.FindStringSubmatch(message); found != nil {
		status, rest, entry.Method, entry.Target = found[1], found[2], found[3], found[4]
	}
	if status != "" && !entry.Level.Troubled() {
		entry.Message = entry.Method + " " + entry.Target + " " + status
	}
	if found := railsRequest.FindStringSubmatch(message); found != nil {
		status, rest = found[1], found[2]
	}
	if strings.Contains(message, `" failed (2: No such file`) { // how nginx's error log tells of a 404
		status = "404"
	}
	entry.Status = statusBefore(status, rest)
	if entry.Status != 0 && !entry.Timed {
		entry.Took, entry.Timed = durationIn(rest)
	}
	if found := upstreamInText.FindStringSubmatch(rest); found != nil && entry.Upstream == "" {
		entry.Upstream = cmp.Or(found[1:]...)
	}
	return entry
}

// statusBefore reads a status with the rest of its line, where Envoy has its flags first.
func statusBefore(status, rest string) int {
	flags, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return requests.Status(status, flags)
}

var (
	quoted       = regexp.MustCompile(`"[^"]*"`)
	withUnit     = regexp.MustCompile(`(?:^|[ =(|])(\d+(?:\.\d+)?) ?(ns|µs|us|ms|s)\b`)
	nginxSeconds = regexp.MustCompile(`(?:^|[ =])(\d+\.\d{3})(?:$|[ ,])`)
	// Envoy has flags, the bytes received and sent, and then the milliseconds.
	envoyMilliseconds = regexp.MustCompile(`^ [A-Z,-]+ (?:\D\S* )*\d+ \d+ (\d+) (?:\d+|-) `)
	// In order: ingress-nginx's name for a Service, Istio's, and an address and port.
	upstreamInText = regexp.MustCompile(`\[([a-z][\w.-]+)\] \[|\|\|([\w.-]+)|[ "](\d+\.\d+\.\d+\.\d+:\d+)"?(?:$| \d|,)`)
)

// durationIn reads what follows the status. A number counts only where its unit is known.
func durationIn(rest string) (time.Duration, bool) {
	rest = quoted.ReplaceAllString(rest, "-")
	if found := withUnit.FindStringSubmatch(rest); found != nil {
		return duration(found[1], found[2])
	}
	if found := nginxSeconds.FindStringSubmatch(rest); found != nil {
		return duration(found[1], "s")
	}
	if found := envoyMilliseconds.FindStringSubmatch(rest); found != nil {
		return duration(found[1], "ms")
	}
	return 0, false
}

// duration takes the unit that is written, or else the one that is given, which may be empty.
func duration(written, unit string) (time.Duration, bool) {
	if number, err := strconv.ParseFloat(written, 64); err == nil && unit != "" {
		written = strconv.FormatFloat(number, 'f', -1, 64) + unit
	}
	took, err := time.ParseDuration(strings.ReplaceAll(written, " ", ""))
	return took, err == nil && took >= 0 && written != "0"
}

var wholeURL = regexp.MustCompile(`^https?://(?:[^/]*@)?([^/?]*)(.*)`)

// splitURL returns no host for a path alone.
func splitURL(target string) (host, path string) {
	if found := wholeURL.FindStringSubmatch(target); found != nil {
		return found[1], cmp.Or(found[2], "/")
	}
	return "", target
}

var (
	probeAgents = []string{"kube-probe/", "ELB-HealthChecker/", "GoogleHC/", "Prometheus/", "Envoy/HC", requests.ScraperAgent}
	plainHost   = regexp.MustCompile(`^[\w.:|@-]{2,120}$`)
)

// key says with which other requests that of a line is counted.
func (r Request) key(line string) requests.Key {
	if containsAny(line, probeAgents) {
		return requests.Key{Route: requests.Probe}
	}
	host, path := splitURL(r.Target)
	key := requests.Key{Outgoing: host != ""}
	if path != "" {
		key.Route = requests.RouteOf(r.Method, path)
	}
	upstream, _ := splitURL(r.Upstream)
	if upstream = cmp.Or(host, upstream, r.Upstream); plainHost.MatchString(upstream) {
		key.Upstream = upstream
	}
	return key
}

func (r Request) counts() requests.Counts {
	counts := requests.WithStatus(r.Status, 1)
	if r.Timed {
		counts.Took = []requests.Bucket{requests.BucketOf(r.Took)}
	}
	return counts
}
