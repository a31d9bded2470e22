//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// threeWorkloads gives web, api and jobs, with some of them replaced.
func threeWorkloads(replaced map[string]part) chartValues {
	values := chartValues{Workloads: map[string]part{"web": {}, "api": {}, "jobs": {}}}
	maps.Copy(values.Workloads, replaced)
	return values
}

func (s space) settles() {
	s.t.Helper()
	s.rolltop("status", "-l", "part-of=shop", "--wait", quickly, "--fail-after", "2m").exits(0)
}

// killsHelm ends an upgrade as a lost CI runner does, once it has changed the workloads.
func (s space) killsHelm(d deployer, values chartValues) {
	s.t.Helper()
	arguments := s.upgrade(d[0], "--wait")
	helm := exec.Command(arguments[0], arguments[1:]...)
	helm.Stdin = strings.NewReader(values.String())
	if err := helm.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.awaits("deploy/web", ".spec.template.spec.containers[0].env[0].value", values.Workloads["web"].Release)
	_ = helm.Process.Kill()
	_ = helm.Wait() // it was killed
}

func TestAHelmReleaseIsTakenBackByOneConfirmation(t *testing.T) {
	withConfig := func(config string, checksum bool) chartValues {
		values := threeWorkloads(nil)
		values.Config, values.Checksum = config, checksum
		return values
	}
	for name, c := range map[string]struct {
		good   chartValues
		breaks func(space, deployer)
		// seen is in the status, and shown in the plan.
		seen, shown string
		flags       []string
	}{
		"bad-image": {threeWorkloads(nil), func(s space, d deployer) {
			s.ships(d, threeWorkloads(map[string]part{"web": {Release: "two"}, "api": {Image: missingImage}})).exits(0)
		}, "no-such-tag", "deployment/api app image no-such-tag → v1.*deployment/web app env RELEASE two → one", nil},
		"bad-config-with-checksum": {withConfig("good", true), func(s space, d deployer) {
			s.ships(d, withConfig("bad", true)).exits(0)
		}, "FATAL: bad is broken", "configmap/settings CONFIG bad → good", nil},
		"bad-config-twice": {withConfig("good", false), func(s space, d deployer) {
			s.ships(d, withConfig("bad", false)).exits(0)
			s.ships(d, withConfig("bad-too", false)).exits(0)
			s.kubectl("delete", "pods", "-l", "app=web")
		}, "FATAL: bad-too is broken", "secret/db url its value → another.*deployment/web is then restarted", nil},
		"failed-hook": {chartValues{RollbackHook: "true"}, func(s space, d deployer) {
			s.ships(d, chartValues{Hook: "exit 1", Workloads: map[string]part{"web": {Release: "two"}}}).exits(1)
		}, "revision 2 failed", `revision 2 \(failed\).*runs these hooks, which were not tried: pre-rollback Job pre-rollback`, nil},
		"two-bad-upgrades": {threeWorkloads(nil), func(s space, d deployer) {
			s.ships(d, threeWorkloads(map[string]part{"web": {Release: "bad"}})).exits(0)
			s.fails("deploy/web")
			s.ships(d, threeWorkloads(map[string]part{"web": {Release: "bad-too"}})).exits(0)
		}, "bad-too is broken", `revision 3 \(deployed\) → Helm's revision 1`, nil},
		// One that was killed a moment ago cannot be told from one that is at work.
		"killed-helm": {threeWorkloads(nil), func(s space, d deployer) {
			s.killsHelm(d, threeWorkloads(map[string]part{"web": {Release: "bad"}}))
			s.ships(d, threeWorkloads(nil)).exits(1).says("another operation")
			s.rolltopBeside(d, "undo", "release/shop", "--yes").exits(1).says("may still be at work on revision 2", "--force")
		}, "pending-upgrade", `revision 2 \(pending-upgrade\) → Helm's revision 1`, []string{"--force"}},
	} {
		for _, helm := range []string{"helm3", "helm4"} {
			t.Run(name+"/"+helm, func(t *testing.T) {
				t.Parallel()
				if name != "bad-image" {
					full(t)
				}
				s, d := newSpace(t), deployers[helm]
				s.ships(d, c.good).exits(0)
				s.settles()
				c.breaks(s, d)
				s.rolltop("status", "release/shop", "--fail-after", "0s").exits(1).says(c.seen)

				recording := filepath.Join(t.TempDir(), "recording")
				undo := append([]string{"undo", "release/shop", "--yes", "--wait", quickly}, c.flags...)
				r := s.rolltopBeside(d, append(undo, "--record", recording)...).exits(0).
					says(c.shown, "runs: helm rollback shop 1 -n", "roll back to Helm's revision 1: applied")
				if kept := r.stdout + r.stderr + run(t, "gzip", "-dc", recording); matches("opensesame|H4sI|SDRz", kept) {
					t.Error("the data of a Secret was shown or recorded")
				}
				s.awaits("configmap/settings", ".data.CONFIG", "good")
				s.rolltopBeside(d, undo...).exits(0).says("rolled back to Helm's revision 1", "nothing to do")

				next := threeWorkloads(map[string]part{"web": {Release: "next"}, "api": {Release: "next"}})
				s.ships(d, next).exits(0)
				s.isExactly("deploy/api", next)
				s.settles()
			})
		}
	}
}

func TestHelmIsBoundByTheGuardsAndIsNotNeeded(t *testing.T) {
	t.Parallel()
	s, d := newSpace(t), deployers["helm4"]
	s.ships(d, threeWorkloads(nil)).exits(0)
	s.settles()
	s.ships(d, threeWorkloads(map[string]part{"web": {Release: "bad"}, "api": {Release: "two"}})).exits(0)
	s.fails("deploy/web")
	undo := func(flags ...string) result {
		return s.rolltopBeside(d, append([]string{"undo", "release/shop"}, flags...)...)
	}
	protected := writeFile(t, filepath.Join(t.TempDir(), "config.yaml"), "contexts: {protected: ['*']}")
	undo("--yes", "--read-only").exits(2).says("read-only")
	undo("--dry-run", "--read-only").exits(0).says("no dry run: in read-only mode")
	undo("--yes", "--config", protected).exits(2).says("--confirm shop")
	undo("--dry-run").exits(0).says("the API server accepts the change to 2 objects")
	undo("--dry-run", "--tls-server-name", "localhost").says("helm cannot be given the connection flags")

	// Helm acts as the user whom rolltop acts as, who here may read everything and write nothing.
	s.kubectl("create", "role", "reader", "--verb=get,list,watch", "--resource=secrets")
	s.kubectl("create", "rolebinding", "reader", "--role=reader", "--user="+s.name)
	asReader := s.grants("--clusterrole=view", "list")
	undo("--yes", asReader).exits(1).says("Helm would fail half way")
	undo("--dry-run", asReader).exits(1).says("lack the permission", "Helm would fail half way")
	if got := s.release("deploy/web"); got != "bad" {
		t.Fatalf("the release is %s", got)
	}

	withoutHelm := deployers["client-side"]
	s.rolltopBeside(withoutHelm, "undo", "release/shop", "--yes", "--to-revision", "1").exits(1).says("only Helm can go")
	s.rolltopBeside(withoutHelm, "undo", "release/shop", "--yes", "--wait", quickly).exits(0).
		says("helm is not on the PATH", "deployment/jobs: the latest deploy did not change it")
	if got := s.release("deploy/web") + s.release("deploy/api"); got != "oneone" {
		t.Errorf("the releases are %s", got)
	}
}

// breaksTwoOfFour has one apply break web and api, change cart, and leave jobs as an earlier one changed it.
func (s space) breaksTwoOfFour() (manifests string) {
	s.t.Helper()
	d := deployers["client-side"]
	values := threeWorkloads(map[string]part{"cart": {}})
	s.ships(d, values).exits(0)
	s.settles()
	values.Workloads["jobs"] = part{Release: "two"}
	s.ships(d, values).exits(0)
	s.rolltop("status", "deploy/jobs", "--settle", "3s").exits(0)
	maps.Copy(values.Workloads, map[string]part{"web": {Release: "bad"}, "api": {Release: "bad"}, "cart": {Release: "two"}})
	s.ships(d, values).exits(0)
	return writeFile(s.t, filepath.Join(s.t.TempDir(), "shop.yaml"), s.rendered(values))
}

func (s space) runsReleases(want string) {
	s.t.Helper()
	const each = `jsonpath={range .items[*]}{.metadata.name}={.spec.template.spec.containers[0].env[0].value} {end}`
	if got := strings.TrimSpace(s.kubectl("get", "deployments", "-o", each)); got != want {
		s.t.Fatalf("it runs %s, want %s", got, want)
	}
}

func TestSeveralAreTriedFirstAndAFailureHalfWayIsToldExactly(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	manifests := s.breaksTwoOfFour()
	s.fails("deploy/web")
	s.fails("deploy/api")
	undo := func(flags ...string) result {
		return s.rolltop(append([]string{"undo", "--kubeconfig", r.kubeconfig}, flags...)...)
	}
	refuseCart := func(dryRunToo bool) {
		r.set(func(w http.ResponseWriter, request *http.Request) bool {
			refused := request.Method == http.MethodPatch && (dryRunToo || persists(request))
			return refused && strings.HasSuffix(request.URL.Path, "/cart") && refuse(w, http.StatusForbidden, "frozen")
		})
	}
	undo("-l", "part-of=shop", "--only-failing", "--dry-run").exits(0).says("left alone: deployment/cart: it is not failing")
	undo("web", "api", "--to-revision", "1", "--yes").exits(1).says("name only one")

	refuseCart(true)
	undo("-f", manifests, "--yes").exits(1).says("nothing was changed, because of deployment/cart")
	s.runsReleases("api=bad cart=two jobs=two web=bad")

	refuseCart(false)
	var account struct {
		Actions   []struct{ Name, Outcome string }
		LeftAlone []struct{ Name string }
	}
	halfWay := undo("-f", manifests, "--yes", "-o", "json").exits(1).says("2 of 3 are done, and these are not: deployment/cart")
	if err := json.Unmarshal([]byte(halfWay.stdout), &account); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(account); !matches(`{(api|web) applied} {(api|web) applied} {cart refused}\] \[{jobs}`, got) {
		t.Errorf("the account is %s", got)
	}

	r.set(nil)
	undo("-l", "part-of=shop", "--yes", "--wait", quickly).exits(0).says("deployment/cart: undo to revision 1: applied")
	undo("-l", "part-of=shop", "--yes").exits(0).says("nothing to do")
	s.runsReleases("api=one cart=one jobs=two web=one")
	s.rolltop("restart", "web", "api", "--yes", "--wait", quickly, "-o", "json").exits(0).says(`"state": "complete"`)
}

// gates runs the pipeline's gate in a folder of its own, and returns the reports that it saved there too.
func (s space) gates(d deployer, arguments ...string) (r result, reports []string) {
	s.t.Helper()
	folder := s.t.TempDir()
	command := []string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, folder, binary, "status", "-n", s.name}
	command = append(command, "--undo-on-failure", "--fail-after", "1s", "--settle", "2s")
	r = execute(s.t, "", pathFor(s.t, d), append(command, arguments...)...)
	reports, _ = filepath.Glob(filepath.Join(folder, "*.md"))
	return r, reports
}

func TestTheGateTakesBackWhatTheDeployChanged(t *testing.T) {
	t.Parallel()
	s, d := newSpace(t), deployers["client-side"]
	manifests := s.breaksTwoOfFour()
	r, reports := s.gates(d, "-f", manifests, "-o", "json")
	r.exits(1).says("evidence is saved in", "the deploy failed, and was taken back. As for deployment/(api|web), the old pods serve")
	if !json.Valid([]byte(r.stdout)) || len(reports) != 1 {
		t.Fatalf("it saved %s, and printed:\n%s", reports, r.stdout)
	}
	if report, _ := os.ReadFile(reports[0]); !strings.Contains(string(report), "FATAL: bad is broken") {
		t.Errorf("the report lacks the evidence:\n%s", report)
	}
	s.runsReleases("api=one cart=one jobs=two web=one")

	r, reports = s.gates(d, "-l", "part-of=shop")
	if r.exits(0); len(reports) > 0 {
		t.Errorf("a deploy that passed left %s", reports)
	}
	r, _ = s.gates(d, "-l", "part-of=shop", "--read-only")
	r.exits(2).says("read-only")
	r, _ = s.gates(d)
	r.exits(2).says("has to know what this deploy is")
}

func TestTheGateGoesBackThroughHelm(t *testing.T) {
	t.Parallel()
	full(t)
	s, d := newSpace(t), deployers["helm4"]
	s.ships(d, chartValues{Checksum: true}).exits(0)
	s.settles()
	s.ships(d, chartValues{Checksum: true, Config: "bad"}).exits(0)
	r, _ := s.gates(d, "release/shop")
	r.exits(1).says("helm rollback shop 1", "was taken back. As for deployment/web, the old pods serve")
	s.awaits("configmap/settings", ".data.CONFIG", "good")
}

func TestTheGateDoesNotUndoWhenThatWouldNotHelp(t *testing.T) {
	for name, why := range map[string]string{
		"old-pods-fail-too":       "fail in the same way",
		"undo-target-broken":      "ConfigMap settings-1 is missing",
		"segfault-first-revision": "nothing to go back to",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			full(t)
			s, target := arranged(t, name), targetOf(t, name)
			before := s.written(target)
			r, _ := s.gates(deployers["client-side"], target)
			if r.exits(1).says("was not taken back: .*" + why); s.written(target) != before {
				t.Error("it changed the workload")
			}
		})
	}
}
