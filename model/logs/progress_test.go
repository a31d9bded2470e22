package logs

import (
	"strings"
	"testing"
)

func TestWhichLogsShowProgress(t *testing.T) {
	const probe = `10.0.0.1 - - [01/Jan/2026:12:00:00 +0000] "GET /ready HTTP/1.1" 503 0 "-" "kube-probe/1.34"`
	for log, want := range map[string]Progress{
		"applied migration 1 of 180|applied migration 2 of 180":                           Counting,
		"listening on :8080|replaying the journal: 12%|replaying the journal: 31%":        Counting,
		"segment [3/40]|" + probe + "|segment [4/40]|" + probe:                            Counting,
		`{"level":"info","msg":"loaded model a"}|{"level":"info","msg":"loaded model b"}`: Moving,
		"Applying shop.0007_prices... OK|Applying shop.0008_stock... OK":                  Moving,
		"2026-01-01T12:00:00Z INFO loading|2026-01-01T12:00:05Z INFO loading":             NoProgress,
		"loading the index": NoProgress,
		"waiting for db, 1 of 30|waiting for db, 2 of 30":       NoProgress,
		"attempt 1/30|attempt 2/30":                             NoProgress,
		"db is not ready (1/30)|db is not ready (2/30)":         NoProgress,
		"loaded 1 of 8|loaded 2 of 8|ERROR cannot open shard 3": NoProgress,
		"loaded 7 of 8|loaded 8 of 8|listening on :8080":        NoProgress,
		"handled job 17|handled job 18|handled job 19":          NoProgress,
		"cpu 40%|cpu 12%|cpu 31%":                               NoProgress,
		"2026/01/02 12:00:00 tick|2026/01/03 12:00:00 tick":     NoProgress,
		probe + "|" + probe:                                     NoProgress,
	} {
		if got := ReadProgress(strings.Split(log, "|")); got != want {
			t.Errorf("%s: %d, want %d", log, got, want)
		}
	}
}
