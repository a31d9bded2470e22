//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var timed = flag.Bool("timed", false, "also hold rolltop to its time limits, which needs a quiet machine")

// notices waits for a pattern, and says how long that took.
func (u *user) notices(what string, limit time.Duration, pattern string) {
	u.t.Helper()
	began := time.Now()
	u.sees(pattern)
	took := time.Since(began)
	if u.t.Logf("%s: %.1fs, of at most %s", what, took.Seconds(), limit); *timed && took > limit {
		u.t.Errorf("%s took %s", what, took)
	}
}

func lab(t *testing.T, arguments ...string) { run(t, append([]string{"lab/lab"}, arguments...)...) }

// inside runs kubectl past the link, which it can do while that is down.
func (s space) inside(arguments ...string) {
	s.t.Helper()
	init, _ := os.ReadFile(filepath.Join(filepath.Dir(kubeconfig), "init.pid"))
	run(s.t, append([]string{"nsenter", "--target", strings.TrimSpace(string(init)), "--net", "kubectl", "-n",
		s.name}, arguments...)...)
}

// These tests disturb the whole cluster, so they are not parallel.

func TestABrokenLinkIsNeverTakenForALiveOne(t *testing.T) {
	needsLab(t)
	for fault, limit := range map[string]time.Duration{"cut": 2 * time.Second, "freeze": 10 * time.Second} {
		t.Run(fault, func(t *testing.T) {
			s := newSpace(t)
			t.Cleanup(func() { lab(t, "link", "restore") })
			s.deploys("Deployment", "web", 1)
			s.deploys("Deployment", "doomed", 0)
			u := s.opens().sees("2 complete", "● live")
			lab(t, "link", fault)
			u.notices("stale", limit, `✖ stale \d+s ! Not live: `)
			s.inside("delete", "deploy/doomed")
			s.inside("scale", "deploy/web", "--replicas=2")
			s.inside("rollout", "status", "deploy/web")
			u.sees("stale", "doomed unknown .* was complete", "web unknown .* 1/1 was complete")
			lab(t, "link", "restore")
			u.notices("live again", 5*time.Second, "● live")
			if screen := u.View().Text; !matches(`web complete\?? .* 2/2`, screen) || strings.Contains(screen, "doomed") {
				t.Errorf("it says live, but shows:\n%s", screen)
			}
			u.quits()
		})
	}
}

func TestAnAPIServerRestart(t *testing.T) {
	needsLab(t)
	full(t)
	s := newSpace(t)
	u := s.opens(s.deploys("Deployment", "web", 1)).sees("COMPLETE", "● live")
	lab(t, "stop", "apiserver")
	u.notices("stale", 2*time.Second, "stale.*was ● COMPLETE")
	lab(t, "start", "apiserver")
	eventually(t, patience, func() (bool, string) {
		r := execute(t, "", nil, "kubectl", "get", "--raw", "/readyz")
		return r.code == 0, r.stderr
	})
	u.notices("live again", 5*time.Second, "● live")
	// They exit when they lose their Leases, and otherwise take their time to notice.
	for _, service := range []string{"controller-manager", "scheduler"} {
		lab(t, "stop", service)
		run(t, "kubectl", "-n", "kube-system", "delete", "lease", "kube-"+service)
		lab(t, "start", service)
	}
	lab(t, "start", "metrics-server")
	s.releases("deploy/web", "two")
	u.sees("COMPLETE", "all on revision 2").quits()
}

func TestNothingTurnsStuckWhileItCannotBeSeen(t *testing.T) {
	t.Parallel()
	full(t)
	s, r := newSpace(t), newRelay(t)
	s.apply(gated("web"))
	u := s.opens("web", "--kubeconfig", r.kubeconfig).sees("PROGRESSING", "once it has lasted 1m")
	r.set(func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	r.server.CloseClientConnections()
	u.sees("stale 1m", "was ◐ PROGRESSING")
	r.set(nil)
	u.sees("● live", "STUCK").quits()
}

func TestAnOverloadedServerIsLeftInPeace(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 0)
	u := s.opens("web", "--kubeconfig", r.kubeconfig).sees("COMPLETE", "● live")
	var lists atomic.Int32
	var last atomic.Int64
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		if request.URL.Path == "/version" {
			return false
		}
		if strings.HasSuffix(request.URL.Path, "/pods") && strings.HasPrefix(request.URL.Path, "/api/") {
			now := time.Now().UnixNano()
			if gap := time.Duration(now - last.Swap(now)); lists.Add(1) > 2 && gap < 2*time.Second {
				t.Errorf("it came back after %s, when told to wait 2s", gap)
			}
		}
		w.Header().Set("Retry-After", "2")
		http.Error(w, "Too many requests", http.StatusTooManyRequests)
		return true
	})
	r.server.CloseClientConnections()
	u.sees("stale", `overloaded \(429\)`)
	eventually(t, patience, func() (bool, string) { return lists.Load() >= 5, "it has stopped trying" })
	s.releases("deploy/web", "two")
	r.set(nil)
	u.notices("live again", 5*time.Second, "● live.*NEW rev 2")
	u.quits()
}

func TestAnExpiredWatchLosesNothing(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "doomed", 0)
	// The first watch hears nothing, and is then told that its version is too old.
	expire, cancel := context.WithCancel(t.Context())
	defer cancel()
	var used atomic.Bool
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		if !matches(`/deployments\?.*watch=true`, request.URL.RequestURI()) || used.Swap(true) {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush() // a failure shows as the test's
		<-expire.Done()
		fmt.Fprintln(w, `{"type": "ERROR", "object": {"kind": "Status", "apiVersion": "v1", `+
			`"status": "Failure", "reason": "Expired", "code": 410}}`)
		return true
	})
	u := s.opens("--kubeconfig", r.kubeconfig).sees("doomed complete")
	s.kubectl("delete", "deploy/doomed")
	s.deploys("Deployment", "later", 0)
	cancel()
	u.sees("later complete", "● live").seesNo("doomed").quits()
}

func TestListsComeWholeInPagesOfEitherEncoding(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 3)
	s.deploys("Deployment", "api", 0)
	for _, json := range []bool{false, true} {
		var expired atomic.Bool
		r.set(func(w http.ResponseWriter, request *http.Request) bool {
			if request.URL.Query().Has("continue") && !expired.Swap(true) {
				return refuse(w, http.StatusGone, "Expired")
			}
			request.URL.RawQuery = regexp.MustCompile(`limit=\d+`).ReplaceAllString(request.URL.RawQuery, "limit=1")
			if json {
				request.Header.Set("Accept", "application/json")
			}
			return false
		})
		s.opens("--kubeconfig", r.kubeconfig).sees("2 complete", "● live").presses("/web"+enter+enter).
			sees("COMPLETE", "3/3 ready|seen 3").quits()
	}
}

func TestWakingFromSleep(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "doomed", 0)
	u := s.opens("--kubeconfig", r.kubeconfig).sees("doomed complete")
	send := func(signal syscall.Signal) {
		if err := u.Process.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
	}
	send(syscall.SIGSTOP)
	r.server.CloseClientConnections()
	s.kubectl("delete", "deploy/doomed")
	s.deploys("Deployment", "later", 0)
	send(syscall.SIGCONT)
	u.notices("up to date", 5*time.Second, "● live .*later complete")
	u.seesNo("doomed").quits()
}

type skewed struct{ http.ResponseWriter }

func (w skewed) WriteHeader(code int) {
	w.Header().Set("Date", time.Now().Add(3*time.Hour+30*time.Minute).UTC().Format(http.TimeFormat))
	w.ResponseWriter.WriteHeader(code)
}

func (w skewed) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// A test cannot set the machine's clock, so it moves the server's instead.
func TestAgesGoByTheServersClock(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 0)
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		r.forward.ServeHTTP(skewed{w}, request)
		return true
	})
	s.rolltop("status", "web", "--kubeconfig", r.kubeconfig).exits(0).says("COMPLETE 3h")
}

func TestACredentialPluginGetsTheTerminalAndGivesItBack(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 0)
	var valid atomic.Value
	valid.Store("Bearer first")
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		return request.Header.Get("Authorization") != valid.Load() && refuse(w, http.StatusUnauthorized, "Unauthorized")
	})
	plugin := func(mode, script string) string {
		path := writeFile(t, filepath.Join(t.TempDir(), "login"), script+`
			echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "'$token'"}}'`)
		const user = "{exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: [%s], interactiveMode: %s}}"
		return r.configFor(t, fmt.Sprintf(user, path, mode))
	}
	u := s.opens("web", "--kubeconfig", plugin("Always", `printf 'One-time code: ' >&2; read token`))
	u.sees("One-time code:").presses("first"+enter).sees("COMPLETE", "● live")
	valid.Store("Bearer second")
	u.sees("code: first One-time code:").presses("second" + enter)
	s.releases("deploy/web", "two")
	u.sees("NEW rev 2", "● live").presses("?").sees("Help").quits()

	// One that never prompts is kept off the screen, and credentials that it cannot renew are named.
	log := filepath.Join(t.TempDir(), "log")
	u = s.opens("web", "--log-file", log, "--kubeconfig", plugin("Never", "echo chatter >&2; token=second")).
		sees("COMPLETE", "● live")
	valid.Store("Bearer third")
	u.sees("stale", "your credentials have expired").quits()
	if logged, _ := os.ReadFile(log); strings.Contains(u.Raw(), "chatter") ||
		!strings.Contains(string(logged), "chatter") {
		t.Errorf("the log has:\n%s", logged)
	}
}

func TestRightsThatAreRevokedAreUnseenAndNotGone(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 0)
	grant := func() {
		s.kubectl("create", "rolebinding", "view", "--clusterrole=view", "--user=leaver")
		s.mayOnDeployments("leaver", "list")
	}
	grant()
	u := s.opens("deploy/web", "--kubeconfig", r.kubeconfig, "--as", "leaver").sees("COMPLETE")
	s.kubectl("delete", "rolebinding", "view")
	eventually(t, patience, func() (bool, string) {
		return s.rolltop("status", "deploy/web", "--as", "leaver").code == 4, "the right is still there"
	})
	r.server.CloseClientConnections() // rights are checked only when a watch starts
	u.sees("may no longer list")
	if strings.Contains(u.Raw(), "does not exist") {
		t.Error("it said that the Deployment does not exist")
	}
	u.quits()
}
