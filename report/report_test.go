package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

func reportOf(t *testing.T, name string) (Report, *model.Verdict) {
	snapshot, v := recordings.Final(t, name)
	return Report{Snapshot: snapshot, Verdicts: snapshot.Verdicts}, v
}

func TestEveryFormatTellsEveryScenariosFacts(t *testing.T) {
	for _, want := range recordings.Expectations(t) {
		report, _ := reportOf(t, want.Name)
		if said := line.Paint(report.Text(), themes.Uncolored(false)); len(want.Faults(said)) > 0 {
			t.Errorf("%s %v:\n%s", want.Name, want.Faults(said), said)
		}
		want.Wrong = nil // the report quotes events, which tell of old troubles too
		if said := report.Markdown(); len(want.Faults(said)) > 0 {
			t.Errorf("%s %v:\n%s", want.Name, want.Faults(said), said)
		}
	}
}

func TestTextFromTheClusterStaysInsideCode(t *testing.T) {
	report, v := reportOf(t, "hostile-text")
	v.Causes[0].Log = "\n```\n````\n![x](http://link.test) @here"
	report.Snapshot.Context = "` <img> `"
	markdown := report.Markdown()
	fence := ""
	for row := range strings.Lines(markdown) {
		switch run := regexp.MustCompile("^ {0,3}(`{3,})").FindStringSubmatch(row); {
		case run != nil && fence == "":
			fence = run[1]
		case run != nil && len(run[1]) >= len(fence):
			fence = ""
		case fence == "" && strings.ContainsAny(row, "@["):
			t.Errorf("outside code: %s", row)
		}
	}
	if fence != "" || !strings.Contains(markdown, "on `` ` <img> ` ``") ||
		strings.ContainsAny(markdown, "\x1b\a\u202e") {
		t.Error(markdown)
	}
}
