package logs

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

var formats = []struct {
	line    string
	level   Level
	status  int
	message string
}{
	{`{"level":"error","ts":1.5,"msg":"no save","error":"locked"}`, Error, 0, "no save: locked"},
	{`{"level":50,"err":{"type":"E","message":"locked"},"msg":"no save"}`, Error, 0, "no save: locked"},
	{`{"level":30,"res":{"statusCode":503},"msg":"done"}`, Info, 503, "done: 503"},
	{`{"log":{"level":"WARN"},"message":"slow","tags":["error"]}`, Warning, 0, "slow"},
	{`{"data":{"level":"error","status":500},"level":"info","msg":"kept","error":null}`, Info, 0, "kept"},
	{`{"severity":"ERROR","message":"no","stack_trace":"a.XException: b\n\tat c\nCaused by: a.YError: d"}`, Error, 0,
		"no: a.YError: d"},
	{`{"level":"fatal","msg":"cut","stack":"aaaa…`, Error, 0, "cut"},
	{`{"method":"GET","path":"/error?a=1","response_code":"502"}`, Info, 502, "GET /error 502"},
	{`{"level":"info","msg":"job","status":"error","code":500}`, Info, 0, "job"},
	{`time=2026-03-01T12:00:00Z level=ERROR msg="no \"save\"" err=locked`, Error, 0, `no "save": locked`},
	{`level=info msg="set level=error" err=<nil>`, Info, 0, "set level=error"},
	{`at=info method=POST path=/pay status=500 took=3ms`, Info, 500, "POST /pay 500"},
	{`E0301 12:00:00.123456       1 sync.go:12] "No sync" err="x"`, Error, 0, `"No sync" err="x"`},
	{`I0301 12:00:00.123456       1 sync.go:12] error budget is fine`, Info, 0, "error budget is fine"},
	{`10.0.0.1 - - [01/Mar/2026:12:00:00 +0000] "GET /ERROR?x=1 HTTP/1.1" 200 500 "-" "curl"`, Info, 200,
		"GET /ERROR 200"},
	{`[2026-03-01T12:00:00.000Z] "POST /pay HTTP/2" 503 UF 0 91`, Info, 503, "POST /pay 503"},
	{`INFO:     10.0.0.1:5 - "GET /a HTTP/1.1" 500 Internal Server Error`, Info, 500, "GET /a 500"},
	{`[GIN] 2026/03/01 - 12:00:00 | 500 |  1.2ms | 10.0.0.1 | GET      "/a"`, Info, 500, "GET /a 500"},
	{`GET /a 502 3.1 ms - 12`, Info, 502, "GET /a 502"},
	{`GET /a 502ms`, Info, 0, "GET /a 502ms"},
	{`Completed 500 Internal Server Error in 3ms`, Info, 500, "Completed 500 Internal Server Error in 3ms"},
	{`2026/03/01 12:00:00 [error] 7#7: no upstream`, Error, 0, "7#7: no upstream"},
	{`2026-03-01 12:00:00.123  WARN 1 --- [main] a.B : an error`, Warning, 0, "1 --- [main] a.B : an error"},
	{`12:00:00.123 [http-nio-exec-1] ERROR a.B - no`, Error, 0, "a.B - no"},
	{`2026-03-01 12:00:00,123 - app - ERROR - no`, Error, 0, "no"},
	{"2026-03-01T12:00:00.1Z\terror\tno", Error, 0, "no"},
	{`ERROR:root:no`, Error, 0, "root:no"},
	{`[2026-03-01T12:00:00] app.ERROR: no`, Error, 0, "no"},
	{`E, [2026-03-01T12:00:00 #1] ERROR -- : no`, Error, 0, "no"},
	{`fail: Shop.Api[0]`, Error, 0, "Shop.Api[0]"},
	{"\x1b[31mERR\x1b[0m no", Error, 0, "no"},
	{`2026/03/01 12:00:00 failed to query: EOF`, Error, 0, "failed to query: EOF"},
	{`TypeError: x is undefined`, Error, 0, "TypeError: x is undefined"},
	{`login failed for ann`, Warning, 0, "login failed for ann"},
	{`log level set to ERROR for now`, Info, 0, "log level set to ERROR for now"},
	{`error rate: 0.1%`, Info, 0, "error rate: 0.1%"},
	{`error handling enabled`, Info, 0, "error handling enabled"},
	{`passed: 10 failed: 0`, Info, 0, "passed: 10 failed: 0"},
	{`sync done, last error: none`, Info, 0, "sync done, last error: none"},
}

func TestLevelStatusAndMessageAreRead(t *testing.T) {
	for _, c := range formats {
		if got := Read(c.line); got.Level != c.level || got.Status != c.status || got.Message != c.message {
			t.Errorf("%s\n%+v", c.line, got)
		}
	}
}

func TestLinesThatDifferInIdsHaveOneTemplate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		message := fmt.Sprintf("order %d of u%x@x.test took %.1fms (peer=10.0.%d.1:80) at /o/%08x-1",
			random.Int(), random.Int(), random.Float64(), random.IntN(255), random.Int32())
		if got := Template(message); got != "order <n> of <n> took <n> (peer=<n>:<n>) at /o/<n>" {
			t.Fatal(got)
		}
	}
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func sampleOf(texts ...string) Sample {
	var lines []Line
	for _, text := range texts {
		lines = append(lines, Line{noon, text})
	}
	return NewSample(lines, noon, noon.Add(time.Second))
}

func TestATraceCountsOnceWithItsLine(t *testing.T) {
	const python = "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f(x)\nKeyError: 'k'"
	for log, want := range map[string]string{
		"ERROR no\na.XException: b\n\tat a.B.c(B.java:1)\nCaused by: a.YException: d\n\t... 1 more": "error no: a.YException: d",
		"WARN again\na.XException: b\n\tat a.B.c(B.java:1)":                                         "warn again: a.XException: b",
		"ERROR:app:no\n" + python:        "error app:no: KeyError: 'k'",
		python:                           "error KeyError: 'k'",
		"fail: Api[0]\n      no account": "error Api[0]: no account",
	} {
		patterns := sampleOf(strings.Split(log+"\n"+log, "\n")...).Patterns
		if len(patterns) != 1 || fmt.Sprint(patterns[0].Level, " ", patterns[0].Example) != want ||
			patterns[0].Counts[noon.Unix()] != 2 {
			t.Errorf("%q: %+v", log, patterns)
		}
	}
}

func TestASampleHoldsNoCredentials(t *testing.T) {
	for padding := maxExample - 60; padding < maxExample; padding++ {
		sample := sampleOf(
			"ERROR "+strings.Repeat("x", padding)+" postgres://app:zebrafish@db/shop",
			`{"level":"error","msg":"bad {\"password\":\"zebrafish\"}"}`,
			"using password=zebrafish",
		)
		if encoded, _ := json.Marshal(sample); strings.Contains(string(encoded), "zeb") || len(sample.Patterns) != 3 {
			t.Fatalf("%s", encoded)
		}
	}
}

// Whatever the lines, each is in one event, and each event with a message is counted in a bounded sample.
func TestDamagedLinesAreAllCounted(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		var lines []Line
		for range 100 {
			a, b := formats[random.IntN(len(formats))].line, formats[random.IntN(len(formats))].line
			lines = append(lines, Line{noon, a[:random.IntN(len(a))] + b[random.IntN(len(b)):]})
		}
		grouped, uncounted := 0, 0
		for _, event := range Events(lines) {
			grouped += len(event.Lines)
			if event.Message+event.reason != "" {
				uncounted++
			}
		}
		patterns := NewSample(lines, noon, noon).Patterns
		for _, pattern := range patterns {
			uncounted -= pattern.Counts[noon.Unix()]
		}
		if grouped != len(lines) || uncounted != 0 || len(patterns) > maxPatterns+4*6 {
			t.Fatalf("%d grouped, %d uncounted, %d patterns", grouped, uncounted, len(patterns))
		}
	}
}

func BenchmarkSampleOf300Lines(b *testing.B) {
	var lines []Line
	for i := range 300 {
		lines = append(lines, Line{noon, formats[i%len(formats)].line})
	}
	for b.Loop() {
		NewSample(lines, noon, noon)
	}
}
