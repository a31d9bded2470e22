package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/gate/gatetest"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
)

func TestOnGitHubTheCauseIsAnAnnotationAndTheClustersTextIsNoCommand(t *testing.T) {
	const hostile = "::stop-commands::x\n::add-mask::y\r  ::error::z ##[set-output name=a]b ##vso[task.complete] 100%0A"
	v := recordedVerdict(t, "crash-bad-env")
	v.Causes[0].Log, v.Notes = hostile, []string{strings.Repeat("::warning::w ", 30)}
	feed := &gatetest.Feed{Scenes: []gatetest.Scene{gatetest.Showing(0, v)}}
	result := gate.Recorded([]gate.Cluster{{Snapshot: feed.At(0)}}, gate.Options{})
	status := report.Status{Clusters: []report.Cluster{report.OnCluster(result.Clusters[0], wording.Hints{})}}
	t.Setenv("GITHUB_ACTIONS", "true")
	for _, format := range []output{textOutput, jsonOutput, markdownOutput} {
		summary := filepath.Join(t.TempDir(), "summary")
		t.Setenv("GITHUB_STEP_SUMMARY", summary)
		said := printed(t, func() {
			p := printer{format: format}
			p.progress(gate.Progress{Text: hostile})
			p.tellGitHub(result, status)
			_ = p.conclude(result, status) // the exit code is tested elsewhere
		})
		commands := regexp.MustCompile(`(?m)^\s*::.*|##\w*\[`).FindAllString(said, -1)
		if len(commands) != 1 || !strings.Contains(commands[0], "::error title=rolltop::"+v.String()+" is stuck: ") ||
			!strings.HasSuffix(commands[0], "100%250A") {
			t.Errorf("as %s, a runner would obey %q", format, commands)
		}
		if written, _ := os.ReadFile(summary); !strings.HasPrefix(string(written), "## STUCK") {
			t.Errorf("as %s, the summary is %q", format, written)
		}
	}
}
