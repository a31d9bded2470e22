//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// serve is the end of a program that works.
const serve = "trap exit TERM; httpd -p 8080; sleep 1d & wait"

// program is a Deployment that runs a script. more are further fields of the pod.
func program(name, script string, more ...string) string {
	return fmt.Sprintf(`
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      terminationGracePeriodSeconds: 1
      %[4]s
      containers:
        - name: app
          image: %[2]s
          command: [sh, -c, %[3]q]
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
`, name, image, script, strings.Join(more, "\n      "))
}

// releasesOver deploys one manifest, waits for it, and applies another. It returns the file of that one.
func (s space) releasesOver(before, after string) string {
	s.t.Helper()
	s.apply(before)
	s.settlesAll()
	s.apply(after)
	return writeFile(s.t, filepath.Join(s.t.TempDir(), "manifests.yaml"), after)
}

func (s space) settlesAll() {
	s.t.Helper()
	s.rolltop("status", "--wait", quickly, "--fail-after", "2m").exits(0)
}

func TestWithDefaultFlagsTheGateFailsWhatIsBrokenAndWaitsForWhatIsSlow(t *testing.T) {
	t.Parallel()
	const migration = "initContainers: [{name: migrate, image: %s, command: [sleep, '100']}]"
	logs := func(line string) string {
		return "httpd -p 8080; trap exit TERM; while :; do echo " + line + "; sleep 0.2; done"
	}
	// This logs up to 6,000 errors a minute. A sample holds only a few of its bursts.
	longLines := "httpd -p 8080; trap exit TERM; long=$(head -c 20000 /dev/zero | tr '\\0' x); " +
		"while :; do yes 'ERROR cannot save the order' | head -n 100; echo INFO $long; sleep 1; done"
	sidecar := "\n        - {name: proxy, image: " + image + ", command: [sh, -c, 'trap exit TERM; sleep 25; httpd -p 5432; sleep 1d & wait']}"
	needsProxy := `nc 127.0.0.1 5432 </dev/null || { echo "panic: dial tcp 127.0.0.1:5432: connection refused"; exit 2; }; ` + serve
	for name, c := range map[string]struct {
		isQuick       bool
		before, after string
		code          int
		says          string
	}{
		"sound":                 {true, program("web", logs("INFO one")), program("web", logs("INFO two")), 0, `COMPLETE .* verified.*CHECKED pods, logs \(\d+ lines`},
		"silent":                {false, program("web", serve), program("web", ": ; "+serve), 0, "COMPLETE .* unchecked.*its pods logged nothing"},
		"crashes-after-a-while": {true, program("web", serve), program("web", "httpd -p 8080; sleep 12; echo panic: nil map; exit 1"), 1, "panic: nil map"},
		"logs-errors":           {false, program("web", logs("INFO saved")), program("web", logs("ERROR no such column")), 1, "no such column"},
		"long-lines":            {false, program("web", logs("INFO saved")), program("web", longLines), 1, `[56],\d\d\d a minute each`},
		"slow-start":            {true, program("web", serve), program("web", "echo Starting; sleep 100; "+serve), 0, "overdue, but no proof.*COMPLETE"},
		"migration":             {false, program("web", serve), program("web", serve, fmt.Sprintf(migration, image)), 0, "overdue, but no proof.*COMPLETE"},
		"slow-sidecar":          {false, program("web", serve), program("web", needsProxy) + sidecar, 0, "may still be starting.*COMPLETE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !c.isQuick {
				full(t)
			}
			s := newSpace(t)
			s.apply(c.before)
			s.rolltop("status", "web", "--settle", "10s").exits(0)
			file := writeFile(t, filepath.Join(t.TempDir(), "web.yaml"), c.after)
			r := s.runsDeploy("-f", file, "--", "kubectl", "apply", "-n", s.name, "-f", file).exits(c.code).says(c.says)
			if c.code == 0 && matches("stuck|degraded|[Uu]ndo", r.stdout) {
				t.Errorf("it raised an alarm on the way:\n%s", r.stdout)
			}
		})
	}
}

func TestRolloutsThatTakeTurnsForRoomAreWaitedFor(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.kubectl("create", "quota", "pods", "--hard", "pods=3")
	s.awaits("quota/pods", ".status.hard.pods", "3")
	both := func(script string) string { return program("web", script) + program("api", script) }
	file := s.releasesOver(both(serve), both("sleep 40; "+serve))
	s.rolltop("status", "-f", file, "--wait", quickly).exits(0).says("has the spare room")
}

func TestAWaitFailsIfItsDeployIsRolledBackOrScaledAway(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command []string
		says    string
	}{
		"rolled-back":    {[]string{"rollout", "undo", "deploy/web"}, "the deploy was rolled back"},
		"scaled-to-zero": {[]string{"scale", "deploy/web", "--replicas=0"}, "no pod of this revision has worked"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			s.releasesOver(program("web", serve), program("web", "echo FATAL: no config; exit 1"))
			u := s.opens("status", "deploy/web", "--fail-after", "20s").sees("deployment/web stuck")
			s.kubectl(c.command...)
			u.endsWith(1, c.says)
		})
	}
}

func TestAWaitWaitsForTheDeploysJobAndRemembersItsFailure(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	job := fmt.Sprintf(`---
{apiVersion: batch/v1, kind: Job, metadata: {name: web-migrate}, spec: {backoffLimit: 0, ttlSecondsAfterFinished: 5,
  template: {spec: {restartPolicy: Never, containers: [{name: job, image: %s, command: [sh, -c, "sleep 15; echo ERROR no such table; exit 1"]}]}}}}`, image)
	s.apply(program("web", serve) + job)
	s.rolltop("status", "deploy/web", "--wait", quickly, "--fail-after", "15s").exits(1).
		says("Job web-migrate of this release has not finished", "The Job has been deleted since. LOG ERROR no such table")
}

func TestAWaitWithManifestsWaitsForEveryFieldOfThem(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(program("web", serve))
	s.settlesAll()
	next := program("web", "exit 1")
	file := writeFile(t, filepath.Join(t.TempDir(), "web.yaml"), next)
	s.rolltop("status", "-f", file).exits(3).says("does not hold what the manifest says: app command differs")
	s.rolltop("status", "-f", file, "--match=false").exits(0)
	s.rolltop("status", "-f", file, "--match=false", "--strict").exits(1).says("is unchecked")
	u := s.opens("status", "-f", file, "--fail-after", "1s").sees("waiting for the manifest")
	s.apply(next)
	u.endsWith(1, "STUCK")
}
