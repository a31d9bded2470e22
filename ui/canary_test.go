package ui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/internal/fixtures/canaries"
)

func TestGoldenScreensOfCanaries(t *testing.T) {
	var all strings.Builder
	for _, c := range [][2]string{
		{"argo-at-pause", ""}, {"argo-at-pause", "esc"}, {"argo-at-pause", ">"}, {"argo-at-pause", "u"},
		{"argo-crashing", "F"}, {"argo-metric-failed", ""}, {"argo-blue-green", ""},
		{"flagger-iterating", ""}, {"flagger-iterating", "u"}, {"flagger-failing", ""}, {"flagger-metric-failed", ""},
	} {
		snapshot := canaries.Open(t, c[0]).Final
		snapshot.Playback = nil
		fmt.Fprintf(&all, "=== %s %s\n%s\n", c[0], c[1], showing(t, snapshot, 80, 24).press(c[1]).text())
	}
	golden(t, "canaries", all.String())
}

func TestEveryKeyFitsTheSmallestScreenOfEveryCanary(t *testing.T) {
	for _, e := range canaries.Expectations {
		snapshot := canaries.Open(t, e.Name).Final
		snapshot.Playback = nil
		for _, key := range append([]string{"", ">", "F", "A", "R"}, everyKey...) {
			rows := strings.Split(showing(t, snapshot, 60, 15).press(key).text(), "\n")
			for _, row := range rows {
				if len(rows) > 15 || ansi.StringWidth(row) > 60 {
					t.Fatalf("%s overflows after %q:\n%s", e.Name, key, strings.Join(rows, "\n"))
				}
			}
		}
	}
}
