//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// historyOf gives each change in the JSON in a few words, oldest first.
func historyOf(r result) string {
	r.t.Helper()
	var document struct {
		History []struct {
			Type, Name, Fate string
			Revision         int
			Changes          []struct{ From, To string }
		}
	}
	if err := json.Unmarshal([]byte(r.stdout), &document); err != nil {
		r.t.Fatalf("%v: %s%s", err, r.stdout, r.stderr)
	}
	var told []string
	for _, e := range document.History {
		words := e.Type + " " + e.Name
		if e.Revision > 0 {
			words = fmt.Sprint(e.Revision, " ", e.Type, " ", e.Fate)
		}
		for _, change := range e.Changes {
			if e.Type != "restart" {
				words += " " + change.From + ">" + change.To
			}
		}
		told = append([]string{words}, told...)
	}
	return strings.Join(told, ", ")
}

// nextSecond keeps two changes apart, since the cluster's times are whole seconds.
func nextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

// keeps saves a recording for the tests of the report, if the tests run with -record.
func keeps(t *testing.T, path, name string) {
	t.Helper()
	if *rerecord {
		content, _ := os.ReadFile(path)
		writeFile(t, "../report/testdata/"+name+".rolltop", string(content))
	}
}

func (u *user) savesReport() result {
	u.t.Helper()
	u.presses("s")
	// The notice of an earlier report may still be on the screen, so the file is awaited first.
	var reports []string
	eventually(u.t, patience, func() (bool, string) {
		reports, _ = filepath.Glob(filepath.Join(u.Process.Dir, "*.md"))
		return len(reports) > 0, u.View().Text
	})
	u.sees("Saved the report as")
	report, err := os.ReadFile(reports[0])
	if err != nil || strings.Contains(string(report), "reading…") {
		u.t.Fatalf("%v: %s", err, report)
	}
	os.Remove(reports[0])
	return result{t: u.t, stdout: string(report)}
}

func TestHistoryKeepsTheOrderThroughRollbacks(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		t.Run(kind, func(t *testing.T) {
			if kind != "Deployment" {
				full(t)
			}
			t.Parallel()
			s := newSpace(t)
			web := s.deploys(kind, "web", 1)
			for _, release := range []string{"bad-two", "bad-three"} {
				nextSecond()
				s.releases(web, release)
				s.fails(web)
				s.rolltop("rollout", "undo", web, "--yes", "--delete-blocking-pod").exits(0)
				s.rolltop("rollout", "status", web, "--fail-after", "2m").exits(0).says("COMPLETE")
			}
			path := filepath.Join(t.TempDir(), "recording")
			const want = "1 release replaced, 2 release failed one>bad-two, 3 undo replaced bad-two>one, " +
				"4 release failed one>bad-three, 5 undo current bad-three>one"
			if got := historyOf(s.rolltop("history", web, "-o", "json", "--record", path).exits(0)); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			keeps(t, path, "rollbacks-"+strings.ToLower(kind))
			s.rolltop("rollout", "history", web).exits(0).
				says("rev 5 current .* undo to rev 1, by admin", "rev 4 failed .* by kubectl set .* failed: crashes: exit 3")
			s.rolltop("rollout", "history", web, "--revision", "4").exits(0).says("value: bad-three")
			s.rolltop("history", web, "--revision", "9").exits(1).says("not on record", "1, 2, 3, 4 and 5")
			s.rolltop("status", web, "-o", "markdown").exits(0).
				says("^## (RECOVERED|TAKEN BACK)", "BROKE Revision 4 failed", "WHY Crashes: exit 3", "one → bad-three .by kubectl set")
		})
	}
}

func TestHistoryTellsAllThatChangedInANamespace(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("create", "configmap", "settings", "--from-literal=mode=slow")
	s.kubectl("create", "configmap", "unread", "--from-literal=mode=slow")
	s.kubectl("create", "secret", "generic", "login", "--from-literal=password=first")
	s.apply(strings.Replace(manifest("Deployment", "web", 1), "env:",
		"envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}]\n          env:", 1))
	web, cart := "deployment/web", s.deploys("Deployment", "cart", 1)
	s.rolledOut(web)
	u := s.opens().sees("2 complete")
	for _, change := range [][]string{
		{"patch", "configmap", "unread", "-p", `{"data": {"mode": "fast"}}`},
		{"label", "configmap", "settings", "team=shop"},
		{"patch", "configmap", "settings", "-p", `{"data": {"mode": "fast"}}`},
		{"patch", "secret", "login", "-p", `{"stringData": {"password": "opensesame"}}`},
		{"set", "env", cart, "RELEASE=two"},
		{"rollout", "pause", web},
	} {
		nextSecond()
		s.kubectl(change...)
	}
	s.rolledOut(cart)

	path := filepath.Join(t.TempDir(), "recording")
	const last = "config settings, config login, 2 release current one>two, pause web"
	listed := s.rolltop("history", "-o", "json", "--record", path).exits(0)
	if got := historyOf(listed); !strings.HasSuffix(got, last) || strings.Count(got, ",") != 5 {
		t.Errorf("got %s\nwant two first releases, and then %s", got, last)
	}
	keeps(t, path, "namespace")
	if unpacked := run(t, "gzip", "-dc", path); matches("opensesame|b3BlbnNlc2FtZQ", unpacked+listed.stdout) {
		t.Error("the Secret's value was kept")
	}
	s.rolltop("history").exits(0).says("paused, by kubectl rollout", "secret/login .* edited password, by kubectl patch",
		"Read by web. 1 pod will keep the old values until a restart")
	rolltop(t, "history", "-A", "--since", "1d").says(s.name + " configmap/settings")
	s.rolltop("history", s.grants("--clusterrole=view", "list")).exits(0).
		says("configmap/settings", "Changes to secrets are missing: you may not list them")

	u.sees("cart complete .* env RELEASE one → two")
	u.presses("h").sees("6 changes in the last 1h", "▸ .* web .* paused", "secret/login", "configmap/settings")
	s.kubectl("rollout", "resume", web)
	u.sees("7 changes", "▸ .* web complete resumed")
	u.presses("/cart"+enter).sees("2 changes", "rev 2: deploy, by kubectl set").presses("u").sees("list of past changes")
	u.presses(enter).sees("› deployment/cart", "COMPLETE").presses("h").sees("rev 2 current", "rev 1 replaced")
	u.presses(escape).presses(escape).sees("2 changes").quits()
}

func TestTheReportIsAboutTheIncident(t *testing.T) {
	t.Parallel()
	s, path := newSpace(t), filepath.Join(t.TempDir(), "recording")
	web := s.deploys("Deployment", "web", 2)
	s.kubectl("patch", web, "-p", `{"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}}}`)
	u := s.opens("--record", path).sees("web complete")
	nextSecond()
	s.releases(web, "bad")
	u.sees("web stuck").savesReport().says("^## STUCK", "LOG FATAL: bad is broken", "ENDED Not yet")
	u.presses("u").confirms("undo").sees("COMPLETE", servesAgain)
	incident := []string{
		"^## (RECOVERED|TAKEN BACK): `deployment/web`", "BROKE Revision 2 was stuck. WHY .*exit code 3.* LOG FATAL: bad is broken",
		"CHANGE app: env RELEASE one → bad .by kubectl set", `ENDED [\d:]+, after \d`, "LOWEST 1 of 2 available at",
		"Who did what .* rev 2: deploy .* rev 3: undo to rev 1, by admin with rolltop",
		"What changed .* RELEASE one → bad",
	}
	u.savesReport().says(incident...)
	u.quits()
	rolltop(t, "status", "--replay", path, "-o", "markdown").exits(0).says(incident...)
	keeps(t, path, "incident")
}

func TestTheReportOfAReleaseIsAboutTheIncident(t *testing.T) {
	t.Parallel()
	full(t)
	f, path := newFleet(t, "helm4").installed(), filepath.Join(t.TempDir(), "recording")
	u := f.opens("release/shop", "--record", path).sees("COMPLETE")
	nextSecond()
	f.upgrades("--set", "billing=bad,ledger=bad,orders=two").exits(0)
	u.sees("2 stuck, 1 complete").savesReport().says("^## STUCK: `release/shop`", "LOG FATAL: bad is broken")
	run(t, f.helm, "rollback", "shop", "-n", f.name)
	incident := []string{
		"^## (RECOVERED|TAKEN BACK): `release/shop`", "BROKE (billing and ledger|ledger and billing): Revision 2 was stuck",
		"LOG FATAL: bad is broken", "orders: app: env RELEASE one → two .by helm", `ENDED [\d:]+, after \d`,
		"deployment/billing rev 3: back to rev 1, by helm",
	}
	u.sees("3 complete").savesReport().says(incident...)
	u.presses("h").sees("9 changes", "billing failed").quits()
	f.opens().sees("shop .* (undo|back): env RELEASE").quits()
	rolltop(t, "status", "--replay", path, "-o", "markdown").exits(0).says(incident...)
	keeps(t, path, "release-incident")
}

func TestKubectlsSpellingIsTaken(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	s.deploys("Deployment", "rollout", 0)
	s.rolltop("rollout").exits(0).says("deployment/rollout", "COMPLETE") // still a workload's name
	s.rolltop("rollout", "pause", "deployment", "web", "--yes").exits(0)
	s.releases(web, "two")
	s.observed(web)
	s.rolltop("rollout", "status", web, "--watch=false").exits(3).says("HELD")
	s.rolltop("rollout", "resume", web).exits(2).says("Pass --yes")
	s.rolltop("rollout", "resume", web, "--yes").exits(0)
	rolltop(t, "-n", s.name, "rollout", "status", web).exits(0).says("COMPLETE", "all on revision 2")
	s.rolltop("restart", "deployment", "--yes").exits(2).says("takes one workload or more")
	s.rolltop("rollout", "restart", "deployment", "--yes").exits(0)
	s.observed(web)
	s.observed("deployment/rollout")
	s.rolltop("rollout", "history", "deployment").exits(0).
		says("deployment/web rev 3 current .* restart", "deployment/rollout rev 2 current .* restart")
	s.rolltop("rollout", "stauts", web).exits(2).says(`no command "stauts"`)
}
