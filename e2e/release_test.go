//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A fleet is a Helm release of three workloads. The value of each one's name is its RELEASE, and that of hook is the
// script of a Job that runs before each upgrade.
type fleet struct {
	space
	helm, chart string
}

const fleetHook = `
{{ if .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers: [{name: migrate, image: %s, command: [sh, -c, {{ quote .Values.hook }}]}]
{{ end }}`

func newFleet(t *testing.T, helm string) fleet {
	needsLab(t)
	f := fleet{newSpace(t), helm, t.TempDir()}
	templates := filepath.Join(f.chart, "templates")
	if err := os.Mkdir(templates, 0o700); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(f.chart, "Chart.yaml"), "{apiVersion: v2, name: fleet, version: 1.0.0}")
	writeFile(t, filepath.Join(templates, "hook.yaml"), fmt.Sprintf(fleetHook, image))
	for _, name := range []string{"billing", "ledger", "orders"} {
		templated := strings.Replace(manifest("Deployment", name, 1), "value: one",
			`value: {{ default "one" .Values.`+name+` }} `, 1)
		writeFile(t, filepath.Join(templates, name+".yaml"), templated)
	}
	return f
}

func (f fleet) upgradeCommand(arguments ...string) []string {
	return append([]string{f.helm, "upgrade", "--install", "shop", f.chart, "-n", f.name, "--reset-values"},
		arguments...)
}

func (f fleet) upgrades(arguments ...string) result {
	f.t.Helper()
	return execute(f.t, "", nil, f.upgradeCommand(arguments...)...)
}

func (f fleet) installed() fleet {
	f.t.Helper()
	f.upgrades("--wait").exits(0)
	return f
}

// startsUpgrade returns once Helm has written its pending revision.
func (f fleet) startsUpgrade(revision int, arguments ...string) *exec.Cmd {
	f.t.Helper()
	words := f.upgradeCommand(arguments...)
	helm := exec.CommandContext(f.t.Context(), words[0], words[1:]...)
	if err := helm.Start(); err != nil {
		f.t.Fatal(err)
	}
	f.awaits("secrets", fmt.Sprintf(`.items[?(@.metadata.labels.version=="%d")].metadata.labels.status`, revision),
		"pending-upgrade")
	return helm
}

// status asks about the release. With -record, it also keeps what was seen for the tests of model/release.
func (f fleet) status(recording string, arguments ...string) result {
	f.t.Helper()
	path := filepath.Join(f.t.TempDir(), "recording")
	r := f.rolltop(append([]string{"status", "release/shop", "--record", path}, arguments...)...)
	if lines := run(f.t, "gzip", "-dc", path); !strings.Contains(lines, "sh.helm.release") ||
		matches(`"release":`, lines) {
		f.t.Errorf("the recording has none of Helm's Secrets, or has their data")
	}
	if *rerecord && f.helm == "helm4" {
		content, _ := os.ReadFile(path)
		writeFile(f.t, "../model/release/testdata/"+recording+".rolltop", string(content))
	}
	return r
}

// releaseOf gives the JSON's only release in a few words.
func releaseOf(r result) string {
	r.t.Helper()
	var report struct {
		Releases []struct {
			Tool, State string
			Helm        struct{ Revision int }
			Causes      []struct {
				ID      string
				Members []string
			}
			Members []struct{ Changed bool }
		}
	}
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || len(report.Releases) != 1 {
		r.t.Fatalf("%v: %s", err, r.stdout)
	}
	release := report.Releases[0]
	told := fmt.Sprint(release.Tool, " ", release.Helm.Revision, " ", release.State)
	for _, cause := range release.Causes {
		told += fmt.Sprint(", ", cause.ID, " in ", len(cause.Members))
	}
	return fmt.Sprint(told, ", changed ", strings.Count(fmt.Sprint(release.Members), "true"), " of ",
		len(release.Members))
}

func (r result) hasRelease(want string) {
	r.t.Helper()
	if got := releaseOf(r); got != want {
		r.t.Errorf("got  %s\nwant %s", got, want)
	}
}

// withEachHelm keeps Helm 3 out of the quick set.
func withEachHelm(t *testing.T, test func(*testing.T, fleet)) {
	t.Parallel()
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			t.Parallel()
			if helm == "helm3" {
				full(t)
			}
			test(t, newFleet(t, helm))
		})
	}
}

func TestAReleaseTellsASharedCauseOnce(t *testing.T) {
	withEachHelm(t, func(t *testing.T, f fleet) {
		f.installed().releases(f.deploys("Deployment", "stranger", 1), "bad")
		f.status("healthy", "-o", "json").exits(0).hasRelease("helm 1 complete, changed 3 of 3")
		f.rolltop("status", "release/shpo").exits(4).says(`Did you mean release/shop\?`)
		rolltop(t, "__complete", "status", "-n", f.name, "release/").exits(0).says("release/shop")

		f.upgrades("--set", "billing=bad,orders=bad").exits(0)
		eventually(t, patience, func() (bool, string) {
			got := releaseOf(f.rolltop("status", "release/shop", "-o", "json"))
			return got == "helm 2 stuck, crash in 2, changed 2 of 3", got
		})
		r := f.status("shared-cause", "--fail-after", "0s").exits(1).
			says("release/shop helm 2 ✖ STUCK", `WHY crashes: exit 3 \((billing and orders|orders and billing)\)`)
		if strings.Count(r.stdout, "\nPODS ") != 1 || matches("stranger|COMPLETE", r.stdout) {
			t.Errorf("it printed:\n%s", r.stdout)
		}
		f.rolltop("status", "release/shop", "-o", "markdown").exits(1).says("## STUCK: `release/shop`", "### Rollouts")
		f.rolltop("status", "-l", "app in (billing, ledger)", "-o", "json").exits(1).says(`"tool": "selection"`)
	})
}

func TestAFailedHookFailsTheGateThoughEveryWorkloadIsUntouched(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, f fleet) {
		f.installed().upgrades("--set", "billing=two,hook=exit 1").exits(1)
		f.status("failed-hook").exits(1).says("Helm's revision 2 failed", "CHANGED none of its rollouts")
		f.rolltop("status", "release/shop", "--fail-after", "1s").exits(1).
			says("release/shop: Helm's revision 2 is failed")
		f.rolltop("history", "deployment/billing").exits(0).says(`helm 2 failed .*Job migrate failed rev 1, helm 1 current`).lacks("degraded")

		f.kubectl("create", "rolebinding", "view", "--clusterrole=view", "--user=reader")
		f.mayOnDeployments("reader", "list")
		f.rolltop("status", "release/shop", "--as", "reader").says("3 rollouts", "you may not list Secrets")

		f.upgrades("--set", "billing=two,hook=true").exits(0)
		f.rolltop("status", "release/shop", "--wait", quickly, "-o", "json").exits(0).
			hasRelease("helm 3 complete, changed 1 of 3")
	})
}

func TestAFirstInstallThatFailsInItsHookHasNoWorkloadToShowIt(t *testing.T) {
	withEachHelm(t, func(t *testing.T, f fleet) {
		full(t)
		f.upgrades("--set", "hook=exit 1").exits(1)
		f.status("failed-install", "-o", "json").exits(1).hasRelease("helm 1 stuck, helm-failed in 0, changed 0 of 0")
	})
}

func TestAnUpgradeInFlightIsWaitedForAndAKilledOneHasAWayOut(t *testing.T) {
	withEachHelm(t, func(t *testing.T, f fleet) {
		full(t)
		helm := f.installed().startsUpgrade(2, "--set", "billing=two,hook=sleep 3600")
		f.awaits("jobs", ".items[*].status.active", "1")
		f.rolltop("status", "release/shop", "--fail-after", "0s", "--timeout", "5s").exits(3).
			says("revision 2 is pending-upgrade")
		_ = helm.Process.Kill() // Wait tells
		if err := helm.Wait(); err == nil {
			t.Fatal("Helm finished")
		}
		f.kubectl("delete", "job/migrate", "--cascade=foreground")
		f.upgrades().exits(1).says("another operation")

		var report struct {
			Releases []struct{ NextCommand string }
		}
		r := f.status("killed", "-o", "json").exits(3)
		if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
			t.Fatal(err)
		}
		next := append([]string{binary}, strings.Fields(report.Releases[0].NextCommand)[1:]...)
		runs(t, pathFor(t, deployers[f.helm]), next...).answers("Helm may still be at work. Type shop", "shop").endsWith(0, ": applied")
		f.upgrades("--set", "billing=two").exits(0)
		f.rolltop("status", "release/shop", "--wait", quickly).exits(0)
	})
}

func TestAnUpgradeThatHelmRollsBackByItselfFailsTheGate(t *testing.T) {
	withEachHelm(t, func(t *testing.T, f fleet) {
		full(t)
		flag := map[string]string{"helm3": "--atomic", "helm4": "--rollback-on-failure"}[f.helm]
		helm := f.installed().startsUpgrade(2, flag, "--set", "hook=sleep 3600")
		f.awaits("jobs", ".items[*].status.active", "1")
		u := f.opens("status", "release/shop", "--fail-after", "1h").sees("pending-upgrade")
		f.kubectl("delete", "pods", "-l", "job-name=migrate")
		if code := u.waitsForExit(); code != 1 || !strings.Contains(u.Raw(), "revision 2 is failed") {
			t.Errorf("exit code %d:\n%s", code, u.Raw())
		}
		if helm.Wait() == nil {
			t.Error("Helm succeeded")
		}
	})
}
