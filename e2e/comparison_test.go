//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// talker is a server that says something each second. What it says goes by its RELEASE.
func talker(name string) string {
	const talk = `(tick=0; while sleep 1; do tick=$((tick + 1)); case $RELEASE in
	  erring) echo "ERROR order $tick: no table orders for user $DB_PASSWORD" ;;
	  *throws) if [ $RELEASE = throws ] || [ -e /broken ]; then echo "ERROR unhandled exception in order $tick"; else echo "INFO order $tick saved"; fi ;;
	  warming) if [ $tick -lt 25 ]; then echo "ERROR not warm yet"; else echo "INFO order $tick saved"; fi ;;
	  leaking) hoard="$hoard$(printf %0100000d 0)" ;;
	  *) echo "INFO order $tick saved" ;;
	esac; done) & `
	return strings.NewReplacer(
		"trap exit TERM", strings.Join(strings.Fields(talk), " ")+" trap exit TERM",
		"value: one}", "value: one}, {name: DB_PASSWORD, value: correcthorse}",
	).Replace(manifest("Deployment", name, 2))
}

func (s space) deploysTalker() string {
	s.t.Helper()
	s.apply(talker("api"))
	s.rolledOut("deployment/api")
	eventually(s.t, patience, func() (bool, string) {
		log := s.kubectl("logs", "deployment/api")
		return strings.Contains(log, "order 8 "), log
	})
	return "deployment/api"
}

func TestAWatchFromBeforeTheReleaseFindsItReadyButBroken(t *testing.T) {
	full(t)
	t.Parallel()
	s := newSpace(t)
	target, recording := s.deploysTalker(), filepath.Join(t.TempDir(), "recording")
	u := s.opens(target, "--record", recording).sees("COMPLETE")
	s.releases(target, "erring")
	u.sees("DEGRADED", "errors that the old ones did not", "no table orders", "u undoes to revision 1")
	if pods := s.kubectl("get", "pods", "-o", "name"); strings.Count(pods, "\n") != 2 {
		t.Errorf("the old pods have not gone:\n%s", pods)
	}

	// Someone who looks only now has no old side, and is told of the errors with no alarm.
	s.rolltop("status", target).exits(0).says("COMPLETE", `NOTE .*\d+ a minute.*no table orders`)
	if said := s.rolltop("status", target, "--no-logs").exits(0).stdout; strings.Contains(said, "orders") {
		t.Errorf("--no-logs has read one:\n%s", said)
	}
	replayed := rolltop(t, "status", "--replay", recording, "-o", "markdown")
	replayed.exits(1).says("DEGRADED", "Old against new", "Only in new .*no table orders")

	u.presses("u").confirms("undo").sees("COMPLETE").quits()
	if strings.Contains(u.Raw()+replayed.stdout+run(t, "sh", "-c", `gzip -dc <"$0"`, recording), "correcthorse") {
		t.Error("the password was shown or saved")
	}
}

func TestWhatADeployBrokeStaysDegradedThroughTheNext(t *testing.T) {
	full(t)
	t.Parallel()
	s, d := newSpace(t), deployers["helm3"]
	const worker = "deployment/worker"
	s.serves(d, webAndAPI("one", "one"))
	s.apply(strings.NewReplacer("value: one}", "value: maybe-throws}", "replicas: 2", "replicas: 1").Replace(talker("worker")))
	s.kubectl("label", worker, "app.kubernetes.io/managed-by=Helm")
	s.kubectl("annotate", worker, "meta.helm.sh/release-name=shop", "meta.helm.sh/release-namespace="+s.name)
	s.rolledOut(worker)
	eventually(t, patience, func() (bool, string) {
		log := s.kubectl("logs", worker)
		return strings.Contains(log, "order 30 "), log
	})
	u := s.opens("release/shop").sees("3 complete")
	s.ships(d, webAndAPI("one", "two")).exits(0)
	s.kubectl("exec", worker, "--", "touch", "/broken")
	u.sees("DEGRADED", "unhandled exception")

	s.ships(d, webAndAPI("two", "two")).exits(0)
	s.rolledOut("deployment/web")
	s.rolltop("status", "release/shop").exits(1).says("latest deploy came when worker was failing already")
	s.releases(worker, "throws")
	s.rolledOut(worker)
	u.sees("worker complete").sees("worker degraded").quits()
}

func TestSettleIsACanaryCheck(t *testing.T) {
	full(t)
	for release, want := range map[string]int{"erring": 1, "warming": 0} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			target := s.deploysTalker()
			s.releases(target, release)
			said := s.rolltop("status", target, "--wait", "--settle", "1m", "--fail-after", "5s", "-o",
				"json").exits(want)
			var report struct {
				Rollouts []struct {
					Comparison struct {
						Old, New struct{ LinesPerMinute, ErrorsPerMinute float64 }
						Failure  struct{ Strong bool }
					}
				}
			}
			if err := json.Unmarshal([]byte(said.stdout), &report); err != nil {
				t.Fatal(err)
			}
			c := report.Rollouts[0].Comparison
			broken := want == 1
			if c.Old.LinesPerMinute == 0 || c.Failure.Strong != broken || (c.New.ErrorsPerMinute > 30) != broken {
				t.Errorf("%+v\n%s", c, said.stdout)
			}
		})
	}
}

// counter declares metrics, and logs nothing. Of the ten requests that it counts each second, some fail.
func counter(name string, failing int) string {
	count := fmt.Sprintf(`(n=0; while sleep 1; do n=$((n + 1)); mkdir -p /www/own;
	  printf "http_requests_total{code=\"%%d\"} %%d\n" 200 $((n * %d)) 500 $((n * %d)) >/www/next; mv /www/next /www/own/metrics; done) & `,
		10-failing, failing)
	return strings.NewReplacer("trap exit TERM", strings.Join(strings.Fields(count), " ")+" trap exit TERM").Replace(manifest("Deployment", name, 2))
}

func TestDeclaredMetricsAreReadThroughAPortForward(t *testing.T) {
	needsLab(t)
	t.Parallel()
	s := newSpace(t)
	s.apply(counter("declared", 6) + "\n---\n" + counter("undeclared", 6))
	s.kubectl("patch", "deployment/declared", "-p", `{"spec": {"template": {"metadata": {"annotations":
		{"prometheus.io/scrape": "true", "prometheus.io/port": "8080", "prometheus.io/path": "/www/own/metrics"}}}}}`)
	s.kubectl("create", "rolebinding", "view", "--clusterrole=view", "--user=viewer")
	s.rolledOut("deployment/declared")
	s.rolledOut("deployment/undeclared")
	s.rolltop("status", "deployment/declared", "--settle", "2m", "--fail-after", "0s").exits(1).
		says("Requests fail: 60%", "seen in the pods' metrics", "60% of requests fail")

	s.rolltop("status", "deployment/undeclared", "-o", "json").exits(0).says(`"metrics": "absent"`)
	for _, flag := range []string{"--no-scrape", "--read-only"} {
		s.rolltop("status", "deployment/declared", flag).exits(0).says("its metrics are left out")
	}
	s.rolltop("status", "deployment/declared", "--kubeconfig", userConfig("viewer")).exits(0).says("you may not port-forward")
}

func TestMemoryThatClimbsIsANoteWithTheTimeLeft(t *testing.T) {
	needsLab(t)
	full(t)
	t.Parallel()
	s := newSpace(t)
	s.apply(strings.Replace(talker("api"), "32Mi", "128Mi", 1))
	s.rolledOut("deployment/api")
	u := s.opens("deployment/api").sees("COMPLETE")
	s.releases("deployment/api", "leaking")
	u.seesWithin(2*patience, "COMPLETE", `Memory of container app climbs .* limit of 128Mi in about \d+[ms]`).quits()
}

func TestForbiddenLogsAndMetricsCostOnlyTheComparison(t *testing.T) {
	needsLab(t)
	t.Parallel()
	s := newSpace(t)
	target := s.deploys("Deployment", "web", 1)
	roles, err := os.ReadFile("../docs/roles.yaml")
	if err != nil {
		t.Fatal(err)
	}
	s.apply(strings.NewReplacer("pods/log", "pods/none", "metrics.k8s.io", "none.test").Replace(string(roles)))
	s.kubectl("create", "rolebinding", "watch", "--role=rolltop-watch", "--user=viewer")
	eventually(t, patience, func() (bool, string) {
		said := s.rolltop("status", target, "--kubeconfig", userConfig("viewer"), "-o", "json")
		return said.code == 0 && matches(`"logs": "forbidden"`, said.stdout) && !matches("errorsPerMinute",
				said.stdout),
			fmt.Sprint(said.code, said.stdout, said.stderr)
	})
	s.rolltop("status", target, "--kubeconfig", userConfig("viewer"), "--settle",
		"1s").exits(4).says("could not check the logs")
}
