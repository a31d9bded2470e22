package logs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/text"
)

// A role is what a field of a structured line is for.
type role int

const (
	levelField role = iota + 1
	messageField
	errorField
	traceField
	statusField
	codeField
	methodField
	pathField
	// requestField has the method, the path and the protocol in one.
	requestField
	upstreamField
	upstreamAddressField
	// The name of a field can give the unit of a duration. If it does not, the value or the logger has to.
	secondsField
	millisecondsField
	microsecondsField
	nanosecondsField
	durationField
	// These are fields that only one logger has.
	envoyField
	caddyField
	traefikField
	timeField
	roles
)

// fieldRoles has keys in lower case. The key of a nested field is tried with its parent's first.
var fieldRoles = map[string]role{
	"level": levelField, "lvl": levelField, "severity": levelField, "levelname": levelField, "loglevel": levelField,
	"log.level": levelField, "log_level": levelField, "level_name": levelField, "severitytext": levelField,
	"severity_text": levelField, "@level": levelField, "@l": levelField,

	"msg": messageField, "message": messageField, "@message": messageField, "@m": messageField, "@mt": messageField,
	"event": messageField, "fields.message": messageField,

	"error": errorField, "err": errorField, "error.message": errorField, "err.message": errorField,
	"exception.message": errorField, "fields.error": errorField,

	"stack_trace": traceField, "stack": traceField, "exception": traceField, "exc_info": traceField, "@x": traceField,
	"stacktrace": traceField, "err.stack": traceField, "error.stack": traceField, "error.stack_trace": traceField,

	"status": statusField, "status_code": statusField, "statuscode": statusField, "http_status": statusField,
	"response_code": statusField, "downstreamstatus": statusField, "http.status": statusField,
	"http.status_code": statusField, "http.response.status_code": statusField, "response.status_code": statusField,
	"response.status": statusField, "res.statuscode": statusField, "httprequest.status": statusField,
	"code": codeField,

	"method": methodField, "http.method": methodField, "req.method": methodField, "request.method": methodField,
	"path": pathField, "uri": pathField, "url": pathField, "req.url": pathField, "request.uri": pathField,
	"requestmethod": methodField, "request_method": methodField, "http_method": methodField,
	"http.request.method": methodField, "httprequest.requestmethod": methodField, "request.requestmethod": methodField,
	"requestpath": pathField, "request_path": pathField, "request_uri": pathField, "route": pathField,
	"http.route": pathField, "http.path": pathField, "http.target": pathField, "url.path": pathField, "req.path": pathField,
	"request.path": pathField, "request.url": pathField, "endpoint": pathField, "request": requestField,

	"upstream": upstreamField, "upstream_addr": upstreamAddressField, "upstream_host": upstreamAddressField,
	"upstream_cluster": upstreamField, "proxy_upstream_name": upstreamField, "servicename": upstreamField,

	"request_time": secondsField, "responsetime": millisecondsField, "event.duration": nanosecondsField,

	"response_flags": envoyField, "bytes_read": caddyField, "originduration": traefikField, "routername": traefikField,
	"time": timeField,
}

func init() {
	units := map[string]role{
		"": durationField, "s": secondsField, "sec": secondsField, "seconds": secondsField, "ms": millisecondsField,
		"millis": millisecondsField, "us": microsecondsField, "ns": nanosecondsField,
	}
	for _, name := range []string{"duration", "dur", "latency", "elapsed", "took", "response_time", "httprequest.latency"} {
		for unit, role := range units {
			fieldRoles[name+unit], fieldRoles[text.Join("_", name, unit)] = role, role
		}
	}
}

// fields holds the first value that a line has for each role.
type fields [roles]string

func (f *fields) set(key, value string) {
	key = strings.ToLower(key)
	role := fieldRoles[key]
	if _, name, isNested := strings.Cut(key, "."); role == 0 && isNested && slices.Contains([]string{"error", "err", "cause"}, name) {
		role = errorField // wherever it is
	}
	f[role] = cmp.Or(f[role], value)
}

// jsonFields goes token by token, so that a long line which has been cut still gives the fields before the cut.
func jsonFields(line string) (found fields) {
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.UseNumber()
	var read func(parent, key string) bool
	read = func(parent, key string) bool {
		token, err := decoder.Token()
		switch token {
		case json.Delim('{'):
			for decoder.More() {
				name, err := decoder.Token()
				if err != nil || !read(key, fmt.Sprint(name)) {
					return false
				}
			}
			_, err = decoder.Token()
		case json.Delim('['):
			for decoder.More() {
				if !read("", "[]") {
					return false
				}
			}
			_, err = decoder.Token()
		case nil, false, true:
		default:
			found.set(text.Join(".", parent, key), fmt.Sprint(token))
		}
		return err == nil
	}
	read("", "")
	return found
}

func logfmtFields(line string) (found fields) {
	for {
		before, rest, isPair := strings.Cut(line, "=")
		if !isPair {
			return found
		}
		value, _, _ := strings.Cut(rest, " ")
		line = rest[len(value):]
		if quoted, err := strconv.QuotedPrefix(rest); err == nil {
			value, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			line = rest[len(quoted):]
		}
		found.set(before[strings.LastIndexAny(before, " \t")+1:], strings.TrimSuffix(value, ","))
	}
}

func (f fields) level() Level {
	number, err := strconv.Atoi(f[levelField])
	switch { // the numbers of pino and bunyan
	case err != nil:
		return levelNames[strings.ToLower(f[levelField])]
	case number == 50 || number == 60:
		return Error
	case number == 40:
		return Warning
	case number == 10 || number == 20:
		return Debug
	}
	return Info
}

func (f fields) status() int {
	written := f[statusField]
	if f[methodField] != "" {
		written = cmp.Or(written, f[codeField])
	}
	return requests.Status(written, f[envoyField])
}

func (f fields) request() Request {
	request := Request{Status: f.status(), Method: f[methodField], Target: f[pathField], Upstream: cmp.Or(f[upstreamField], f[upstreamAddressField])}
	if parts := strings.Fields(f[requestField]); len(parts) >= 2 && request.Target == "" {
		request.Method, request.Target = parts[0], parts[1]
	}
	units := [...]string{secondsField: "s", millisecondsField: "ms", microsecondsField: "us", nanosecondsField: "ns",
		durationField: f.unitOfDuration()}
	for role := secondsField; role <= durationField && !request.Timed; role++ {
		if f[role] != "" {
			request.Took, request.Timed = duration(f[role], units[role])
		}
	}
	return request
}

// unitOfDuration is that of a bare number under a name such as "duration", or empty if the logger is not known.
func (f fields) unitOfDuration() string {
	isSlog := f[timeField] != "" && f[levelField] != "" && f[levelField] == strings.ToUpper(f[levelField])
	isLargeAndWhole := len(f[durationField]) > 4 && !strings.Contains(f[durationField], ".")
	switch {
	case f[envoyField] != "":
		return "ms"
	case f[caddyField] != "":
		return "s"
	case f[traefikField] != "" || isSlog && isLargeAndWhole:
		return "ns"
	}
	return ""
}

// entry falls back on the whole line if no field has a message.
func (f fields) entry(line string) Entry {
	entry := Entry{Level: f.level(), Stated: f.level() != "", Request: f.request()}
	request := ""
	if entry.Status != 0 {
		path, _, _ := strings.Cut(entry.Target, "?")
		request = text.Join(" ", entry.Method, path, strconv.Itoa(entry.Status))
	}
	reason := cmp.Or(f[errorField], rootOfTrace(f[traceField]))
	if reason == "<nil>" || reason == "nil" || reason == "null" || strings.Contains(f[messageField], reason) {
		reason = ""
	}
	structured := f[messageField] != "" || entry.Target != "" && request != "" || entry.Stated && reason != ""
	entry.Message, entry.trace = line, f[traceField]
	if structured {
		entry.Message = text.Join(": ", f[messageField], request, reason)
	}
	return entry
}

// rootOfTrace returns the innermost exception of a stack trace.
func rootOfTrace(trace string) (root string) {
	for line := range strings.Lines(trace) {
		if exception.MatchString(line) || root == "" && !inTrace(strings.TrimRight(line, "\n")) {
			root = strings.TrimPrefix(strings.TrimSpace(line), "Caused by: ")
		}
	}
	return root
}
