//go:build e2e && controllers

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/canaries"
	"github.com/rolltop/rolltop/model"
)

// under gives a test a namespace in a lab where a controller runs.
func under(t *testing.T, controller string) space {
	t.Helper()
	needsLab(t)
	t.Parallel()
	run(t, "lab/lab", "start", controller)
	return newSpace(t)
}

// reaches waits until status says what is expected of a situation, which -record then keeps.
func (s space) reaches(situation string, arguments ...string) {
	s.t.Helper()
	want, file := canaries.Expected(s.t, situation), filepath.Join(s.t.TempDir(), "recording")
	exitCode := map[model.State]int{
		model.Stuck: 1, model.Degraded: 1, model.Progressing: 3, model.Held: 3, model.Unknown: 4,
	}[want.State]
	eventually(s.t, patience, func() (bool, string) {
		os.Remove(file)
		said := s.rolltop(append([]string{"status", "--record", file}, arguments...)...)
		faults := want.Faults(said.stdout + said.stderr)
		saw := fmt.Sprint(situation, faults, " exit ", said.code, "\n", said.stdout, said.stderr)
		if len(faults) > 0 || said.code != exitCode {
			return false, saw
		}
		verdict := verdictOf(rolltop(s.t, "status", "--replay", file, "-o", "json"))
		s.t.Log(verdict, saw)
		return verdict == describe(want.State, want.Causes), verdict + " " + saw
	})
	if strings.Contains(run(s.t, "gzip", "-dc", file), "opensesame") {
		s.t.Errorf("the recording of %s has a credential", situation)
	}
	if *rerecord {
		content, _ := os.ReadFile(file)
		writeFile(s.t, "../internal/fixtures/canaries/"+situation+".rolltop", string(content))
	}
}

// entries gives each entry of a JSON report as "Kind/name state".
func (s space) entries(arguments ...string) string {
	s.t.Helper()
	said := s.rolltop(append([]string{"status", "-o", "json"}, arguments...)...)
	var report struct {
		Rollouts []struct{ Kind, Name, State string }
	}
	if err := json.Unmarshal([]byte(said.stdout), &report); err != nil {
		s.t.Fatal(err, said.stderr)
	}
	var entries []string
	for _, entry := range report.Rollouts {
		entries = append(entries, entry.Kind+"/"+entry.Name+" "+entry.State)
	}
	return strings.Join(entries, ", ")
}

func (s space) lists(want string, arguments ...string) {
	s.t.Helper()
	if got := s.entries(arguments...); got != want {
		s.t.Errorf("status %q lists %s, want %s", arguments, got, want)
	}
}

// A judge is a pod that stands for a metrics server and for webhooks, and answers as the test tells it to.
type judge struct {
	space
	address string
}

// A webhook called with ?NAME approves unless there is a file /tmp/NAME, whose content is then its complaint.
const judgePod = `
apiVersion: v1
kind: Pod
metadata: {name: judge}
spec:
  terminationGracePeriodSeconds: 0
  containers:
    - name: judge
      image: %s
      readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
      command:
        - sh
        - -c
        - |
          mkdir -p /www/cgi-bin /www/api/v1
          cat >/www/cgi-bin/hook <<'END'
          #!/bin/sh
          head -c "$CONTENT_LENGTH" >/dev/null
          if [ -e "/tmp/$QUERY_STRING" ]; then printf 'Status: 403 No\r\n\r\n'; cat "/tmp/$QUERY_STRING"
          else printf 'Content-Type: text/plain\r\n\r\nok'; fi
          END
          chmod +x /www/cgi-bin/hook
          exec httpd -f -p 8080 -h /www
`

func (s space) hasJudge() judge {
	s.t.Helper()
	s.apply(fmt.Sprintf(judgePod, image))
	s.kubectl("wait", "pod/judge", "--for=condition=Ready", "--timeout=3m")
	j := judge{s, "http://" + s.get("pod/judge", ".status.podIP") + ":8080"}
	j.measures("0.01")
	return j
}

func (j judge) writes(path, content string) {
	j.t.Helper()
	j.kubectl("exec", "judge", "--", "sh", "-c", `echo "$1" >/www/next && mv /www/next "$0"`, path, content)
}

// measures sets the one value, which is served both plainly and as Prometheus would.
func (j judge) measures(value string) {
	j.t.Helper()
	j.writes("/www/api/v1/query",
		fmt.Sprintf(`{"rate": %s, "data": {"resultType": "vector", "result": [{"value": [1, "%[1]s"]}]}}`, value))
}

func (j judge) refuses(hook, complaint string) { j.writes("/tmp/"+hook, complaint) }

func (j judge) approves(hook string) { j.kubectl("exec", "judge", "--", "rm", "/tmp/"+hook) }

// servesAndLogs is a workload's manifest, whose pods log an error twice a second if RELEASE is "noisy".
func servesAndLogs(kind, name string, replicas int) string {
	const chatter = `(while sleep 0.5; do [ $RELEASE = noisy ] && echo "ERROR no such column" || echo "INFO ok"; done) & `
	return strings.Replace(manifest(kind, name, replicas), "trap exit", chatter+"trap exit", 1)
}

func TestCanaryKindsThatAreMissingOrForbiddenCostTwoRequests(t *testing.T) {
	// Only a kind that is installed can be forbidden.
	s := under(t, "argo-rollouts")
	run(t, "lab/lab", "start", "flagger")
	web := s.deploys("Deployment", "web", 1)
	const canaryGroups = `argoproj\.io|flagger\.app`
	for code, complaint := range map[int]string{http.StatusNotFound: "not installed", http.StatusForbidden: "may not list"} {
		r := newRelay(t)
		r.set(func(w http.ResponseWriter, request *http.Request) bool {
			isDiscovery := !strings.Contains(request.URL.Path, "/namespaces/")
			isRefused := matches(canaryGroups, request.URL.Path) && (code == http.StatusNotFound || !isDiscovery)
			return isRefused && refuse(w, code, strings.ReplaceAll(http.StatusText(code), " ", ""))
		})
		s.rolltop("status", web, "--kubeconfig", r.kubeconfig).exits(0)
		if n := r.count(canaryGroups); n > 0 {
			t.Errorf("a Deployment took %d requests for canaries", n)
		}
		said := s.rolltop("status", "--kubeconfig", r.kubeconfig).exits(0)
		if n := r.count("/namespaces/.*/(rollouts|canaries)"); n != 2 || matches("(?i)unseen|canar", said.stdout+said.stderr) {
			t.Errorf("the list took %d requests for canaries:\n%s%s", n, said.stdout, said.stderr)
		}
		for _, target := range []string{"rollout/web", "canary/web"} {
			s.rolltop("status", target, "--kubeconfig", r.kubeconfig).exits(4).says(complaint)
		}
	}
}
