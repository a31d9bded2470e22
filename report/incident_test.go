package report

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/canaries"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/model/memory"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

// recorded opens a file that the real-cluster tests of the history write with -record.
func recorded(t *testing.T, name string) Report {
	t.Helper()
	played, err := recording.Open("testdata/" + name + ".rolltop")
	if err != nil {
		t.Fatal(err)
	}
	return Report{Snapshot: played.Final, Verdicts: played.Final.Verdicts}
}

func says(t *testing.T, said string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(said), " ")) {
			t.Errorf("no /%s/ in:\n%s", pattern, said)
		}
	}
}

func historyOf(r Report, window time.Duration) History {
	return History{Clusters: []ClusterHistory{r.History(window, new(history.Memo))}, Window: window, Zone: time.UTC}
}

func painted(lines []line.Line) string { return line.Paint(lines, themes.Uncolored(false)) }

func TestAHistoryIsInTheOrderInWhichItHappened(t *testing.T) {
	for _, kind := range []string{"deployment", "statefulset", "daemonset"} {
		says(t, painted(historyOf(recorded(t, "rollbacks-"+kind), 0).ByWorkload()),
			`rev 5 current \d+s undo to rev 1, by admin with rolltop app env RELEASE bad-three → one `+
				`rev 4 failed \S+ deploy, by kubectl set app env RELEASE one → bad-three failed: crashes: exit 3 `+
				`rev 3 replaced \S+ undo to rev 1, .* rev 2 failed .* one → bad-two .* rev 1 replaced \S+ first deploy`)
	}
}

func TestAHistoryHasOnlyTheConfigThatIsRead(t *testing.T) {
	r := recorded(t, "namespace")
	said := painted(historyOf(r, time.Hour).Text())
	says(t, said, "web complete paused, by kubectl rollout .*/cart complete rev 2: deploy.* "+
		"secret/login complete edited password.* configmap/settings complete edited mode")
	if strings.Contains(said, "unread") || strings.Contains(said, "kubectl label") {
		t.Errorf("it has a write that no workload reads:\n%s", said)
	}
	r.Snapshot.Now = r.Snapshot.Now.Add(2 * time.Hour)
	says(t, painted(historyOf(r, time.Hour).Text()), "^No change is on record in the last 1h")
}

func TestAReportIsAboutTheIncidentAfterItsEnd(t *testing.T) {
	says(t, recorded(t, "incident").Markdown(),
		"^## TAKEN BACK: `deployment/web`", "BROKE Revision 2 was stuck. WHY .* LOG FATAL: bad is broken "+
			`CHANGE app: env RELEASE one → bad \(by kubectl set, \S+ BEGAN \S+ ENDED \S+ after \d.* LOWEST 1 of 2 available`,
		"rev 3: undo to rev 1, by admin with rolltop",
		`Timeline \S+ \S+ revision 2 stuck: crashes.* you: undo .* revision 3 began .* complete again`)
	says(t, recorded(t, "release-incident").Markdown(),
		"^## TAKEN BACK: `release/shop`", `BROKE \w+ and \w+: Revision 2 was stuck`, "orders: app: env RELEASE one → two",
		`deployment/orders rev 2: deploy \(app: env RELEASE one → two\), by helm`)
	says(t, recorded(t, "rollbacks-deployment").Markdown(), "Revision 4 failed", "LOWEST Not known")
}

// abortedWhileHeld reports on a recorded canary that is aborted before its errors count as proof.
// If they stop, they do so before the abort.
func abortedWhileHeld(t *testing.T, errorsStop bool) string {
	snapshot := canaries.Open(t, "argo-new-errors").Final
	recorded := snapshot.Verdicts[0]
	rollout, comparison, previous := *recorded.Rollout, *recorded.Comparison, (*model.Verdict)(nil)
	rollout.Memory = model.Memory{}
	judge := func(want model.State) {
		v := memory.Advance(diagnose.Input{
			Rollout: &rollout, Now: snapshot.Now, Answers: snapshot, Previous: previous, Detailed: true,
			Comparison: new(comparison),
		})
		if v.State != want {
			t.Fatalf("it is %s, want %s", v.State, want)
		}
		previous, rollout.Memory = v, v.Memory
	}
	comparison.Failure.Doubt = compare.TooEarly
	judge(model.Held)
	comparison.Failure = nil
	if errorsStop {
		judge(model.Held)
	}
	rollout.Canary = new(*rollout.Canary)
	rollout.Canary.Aborted, rollout.Canary.AbortedAt = true, snapshot.Now
	judge(model.Stuck)
	judge(model.Stuck) // they outlast the first verdict after the abort
	return Report{Snapshot: snapshot, Verdicts: []*model.Verdict{previous}}.Markdown()
}

func TestTheIncidentOfAnAbortedCanaryBeginsWithItsErrors(t *testing.T) {
	says(t, abortedWhileHeld(t, false), `WHY It was aborted at step 2 of 2\. Before that, its pods were seen to log `+
		`119 errors a minute\. LOG ERROR no such column CHANGE .* BEGAN 04:48:16`)
	says(t, abortedWhileHeld(t, true), `WHY It was aborted at step 2 of 2\. CHANGE .* BEGAN 04:49:05`)
}

func TestAnOldIncidentIsNotWhatAReportIsAbout(t *testing.T) {
	r := recorded(t, "incident")
	r.Snapshot.Now = r.Snapshot.Now.Add(25 * time.Hour)
	says(t, r.Markdown(), "^## COMPLETE[^#]*### Verdict")
}

func TestAReportNeverSaysThatItIsReading(t *testing.T) {
	r := recorded(t, "incident")
	r.Snapshot.Playback, r.Snapshot.Answers, r.Verdicts[0].Visibility.Events = nil, nil, model.Pending
	said := r.Markdown()
	says(t, said, "Log: not read in time", "Events: not read in time")
	if strings.Contains(said, "reading") {
		t.Error(said)
	}
}

func TestAnIncidentHasEveryReleaseSinceTheOneThatWorked(t *testing.T) {
	r := recorded(t, "rollbacks-deployment")
	v := r.Verdicts[0]
	// As if rev 4 had followed rev 2, with no undo between them.
	v.Undos, v.New.Formerly = nil, "1"
	v.Old[0].Number, v.New.Number = 3, 4
	says(t, r.Markdown(), `BROKE Revision 3 was taken back. WHY No fault is on record`,
		`CHANGE app: env RELEASE one → bad-three \(in 2 deploys`, "Who did what .* rev 2: deploy .* rev 3: deploy")
}
