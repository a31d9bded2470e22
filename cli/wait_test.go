package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/gate/gatetest"
	"github.com/rolltop/rolltop/internal/fixtures/recordings"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

func recordedVerdict(t *testing.T, name string) *model.Verdict {
	_, v := recordings.Final(t, name)
	return v
}

// waitAfterAction follows a rollout that is under way for a second, and then is as the scene says.
func waitAfterAction(t *testing.T, slow *model.Verdict, then gatetest.Scene) (result gate.Result) {
	then.From = time.Second
	feed := &gatetest.Feed{
		Context: "c", Scope: store.Scope{Targets: []model.Ref{slow.Ref}},
		Scenes: []gatetest.Scene{gatetest.Showing(0, slow), then},
	}
	synctest.Test(t, func(t *testing.T) {
		result = gate.Resume(t.Context(), feed, feed.At(0), waitFlags{wait: true, timeout: time.Minute}.gateOptions())
	})
	return result
}

// printed returns what a function writes to standard output and standard error.
func printed(t *testing.T, write func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	os.Stdout, os.Stderr = file, file
	write()
	content, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAnActionsWaitEndsAlikeInEveryFormat(t *testing.T) {
	slow := recordedVerdict(t, "slow-but-fine")
	dead := gatetest.Scene{Verdicts: []*model.Verdict{slow}, Link: gatetest.Down}
	for name, c := range map[string]struct {
		then       gatetest.Scene
		code       gate.ExitCode
		text, json string
	}{
		"the workload is deleted":      {gatetest.Scene{}, gate.ExitUnknown, "was not found", `"state": "unknown"`},
		"time runs out on a dead link": {dead, gate.ExitUnknown, "(stale", `"state": "unknown"`},
		"time runs out":                {gatetest.Showing(0, slow), gate.ExitPending, "PROGRESSING", `"state": "progressing"`},
	} {
		result := waitAfterAction(t, slow, c.then)
		for format, want := range map[output]string{textOutput: c.text, jsonOutput: c.json} {
			a := actor{out: printer{format: format}, account: report.NewActions("c", false)}
			var ending error
			said := printed(t, func() { ending = a.conclude(a.out.concludeAction(result, wording.Hints{}, a.account)) })
			if got, _ := errors.AsType[exit](ending); got.code != c.code || !strings.Contains(said, want) {
				t.Errorf("%s, as %s: exit %d, want %d and %q in:\n%s", name, format, got.code, c.code, want, said)
			}
		}
	}
}

func TestAWorkloadThatIsDeletedAfterAnUndoHasNotRecovered(t *testing.T) {
	result := waitAfterAction(t, recordedVerdict(t, "slow-but-fine"), gatetest.Scene{})
	if said := howItRecovered(result, time.Second, "rolltop"); !strings.Contains(said, "but is now unknown") {
		t.Error(said)
	}
}

func TestAProvisionalVerdictIsMarkedInEveryFormat(t *testing.T) {
	unread := *recordedVerdict(t, "healthy")
	unread.Provisional = true
	feed := &gatetest.Feed{Scenes: []gatetest.Scene{gatetest.Showing(0, &unread)}}
	result := gate.Recorded([]gate.Cluster{{Snapshot: feed.At(0)}}, waitFlags{}.gateOptions())
	status := report.Status{Clusters: []report.Cluster{report.OnCluster(result.Clusters[0], wording.Hints{})}}
	for format, want := range map[output]string{
		textOutput: "(provisional", jsonOutput: `"provisional": true`, markdownOutput: "still being read",
	} {
		var ending error
		said := printed(t, func() { ending = printer{format: format}.conclude(result, status) })
		if got, _ := errors.AsType[exit](ending); got.code != gate.ExitUnknown || !strings.Contains(said, want) {
			t.Errorf("as %s: exit %d, want 4 and %q in:\n%s", format, got.code, want, said)
		}
	}
}
