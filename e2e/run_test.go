//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (s space) runsDeploy(arguments ...string) result {
	s.t.Helper()
	return rolltop(s.t, append([]string{"run", "-n", s.name}, arguments...)...)
}

// runsHelm has run deploy the chart, in a folder of its own and as on GitHub. It returns the step summary too.
func (s space) runsHelm(d deployer, values chartValues, flags []string, helmFlags ...string) (r result, summary string) {
	s.t.Helper()
	folder, helm := s.t.TempDir(), s.upgrade(d[0], helmFlags...)
	helm[4], _ = filepath.Abs(chart)
	environment := []string{
		pathFor(s.t, d)[0] + ":" + os.Getenv("PATH"), "GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY=" + filepath.Join(folder, "summary"),
	}
	command := append([]string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, folder, binary, "run", "-n", s.name, "release/shop"}, flags...)
	r = execute(s.t, values.String(), environment, append(append(command, "--"), helm...)...)
	written, _ := os.ReadFile(filepath.Join(folder, "summary"))
	return r, string(written)
}

func (r result) lacks(patterns ...string) {
	r.t.Helper()
	for _, pattern := range patterns {
		if matches(pattern, r.stdout+r.stderr) {
			r.t.Errorf("/%s/ is in:\n%s%s", pattern, r.stdout, r.stderr)
		}
	}
}

func TestRunInstallsUpgradesAndTakesBackARelease(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "helm4", func(s space, d deployer) {
		r, summary := s.runsHelm(d, webAndAPI("one", "one"), nil)
		r.exits(0).says("STATUS: deployed", "watching the pods", "2 rollouts: 2 complete").lacks("::error")
		if !strings.HasPrefix(summary, "## COMPLETE") {
			s.t.Errorf("the summary is:\n%s", summary)
		}

		migrating := webAndAPI("two", "one").but(func(v *chartValues) { v.Hook = "echo adding a column; sleep 3; echo ::error::done" })
		r, _ = s.runsHelm(d, migrating, []string{"--settle", "1s"})
		r.exits(0).says(`job/pre-upgrade \| adding a column.*job/pre-upgrade \| ::error::done`, "deployment/web complete").lacks("deployment/api")

		r, _ = s.runsHelm(d, webAndAPI("bad", "one"), []string{"--undo-on-failure", "--fail-after", "1s", "--settle", "1s"})
		r.exits(1).says("::error title=rolltop::deployment/web is stuck: .*FATAL: bad is broken", "and was taken back")
		s.runsReleases("api=one web=two")
	})
}

func TestAPipelineCanJudgeAndGoBackWithoutPublishingALog(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "helm4", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		bad := webAndAPI("bad", "one").but(func(v *chartValues) { v.Hook = "echo adding a column; sleep 3" })
		r, summary := s.runsHelm(d, bad, []string{"--no-log-text", "--undo-on-failure", "--fail-after", "20s", "--settle", "1s"})
		r.exits(1).says("deployment/web is stuck", "withheld", "was taken back").lacks("is broken", `\| adding a column`)
		if !strings.Contains(summary, "exit code 3") || strings.Contains(summary, "FATAL: bad") {
			s.t.Errorf("the summary is:\n%s", summary)
		}
	})
}

func TestAFailedHookIsOneFailingJobBesideHealthyWorkloads(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "helm3", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.rolltop("status", "release/shop", "--settle", "2s").exits(0)
		failing := webAndAPI("two", "two").but(func(v *chartValues) { v.Hook = "echo ERROR: column sku has null values; exit 1" })
		r, _ := s.runsHelm(d, failing, []string{"--undo-on-failure"})
		for _, each := range []result{r, s.rolltop("status", "release/shop")} {
			each.exits(1).says("2 rollouts: 2 complete", "WHY Job pre-upgrade .*LOG ERROR: column sku", "Nothing was deployed").lacks("degraded")
		}
		s.helmHas("1=deployed 2=failed")
	})
}

func TestRunKeepsTheEvidenceThatAnAtomicUpgradeRemoves(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		s.serves(d, justWeb(part{}))
		atomic := map[string]string{"helm3": "--atomic", "helm4": "--rollback-on-failure"}[d[0]]
		r, summary := s.runsHelm(d, justWeb(part{Release: "bad"}), nil, atomic, "--timeout", "25s")
		r.exits(1).says("the command failed: exit status 1. deployment/web was stuck, and has been rolled back: .*FATAL: bad is broken")
		if !strings.Contains(summary, "FATAL: bad is broken") {
			s.t.Errorf("the summary is:\n%s", summary)
		}
	})
}

func TestRunWithNoTargetFollowsWhatChangesAndUsesNoShell(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(program("broken", "exit 1") + program("web", serve))
	s.fails("deploy/broken")
	s.rolledOut("deploy/web")
	s.runsDeploy(quickly, "--", "kubectl", "-n", s.name, "set", "env", "deploy/web", "A=$HOME; exit 1").exits(0).
		says("deployment/broken was stuck before, and is left out", `env A .*\$HOME; exit 1`)
	s.runsDeploy("web", "--", "sh", "-c", "echo out; echo err >&2; exit 7").exits(1).says("out", "err", "exit status 7")
	s.runsDeploy("--undo-on-failure", "--", "true").exits(2).says("has to know what this deploy is")
	s.runsDeploy("--", "kubectl apply").exits(2).says("uses no shell")
	s.runsDeploy("web").exits(2).says("after two dashes")

	piped := execute(t, program("web", ": ; "+serve), nil, binary, "run", "-n", s.name, "-f", "-", quickly, "-o", "json", "--",
		"kubectl", "apply", "-n", s.name, "-f", "-").exits(0).says("deployment.apps/web configured")
	if !strings.HasPrefix(piped.stdout, "{") {
		t.Errorf("standard output is not one document:\n%s", piped.stdout)
	}
}

func TestRunPassesASignalOnAndSeesItsCommandOut(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	u := runs(t, nil, binary, "run", "-n", s.name, "--", "sh", "-c",
		`trap 'sleep 4; echo cleaned up; exit 1' TERM; echo started; while :; do sleep 0.1; done`).sees("started")
	if err := u.Process.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	u.endsWith(4, "cleaned up")
}

func TestInATerminalRunShowsTheLiveScreen(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	u := runs(t, nil, binary, "run", "-n", s.name, web, "--fail-after", "10s", "--", "kubectl", "-n", s.name, "set", "env", web, "RELEASE=bad")
	u.sees("rolltop run is waiting", "STUCK", "╭ OLD").endsWith(1, "FATAL: bad is broken")
	u.seesNo("╭ OLD").sees("NEXT Undo to revision 1")
}

func TestRunHoldsItsCommandBackFromAReleaseInAnotherNamespace(t *testing.T) {
	t.Parallel()
	s, ran := newSpace(t), filepath.Join(t.TempDir(), "ran")
	s.kubectl("annotate", s.deploys("Deployment", "web", 0), "meta.helm.sh/release-name="+s.name)
	rolltop(t, "run", "release/"+s.name, "--", "touch", ran).exits(4).says("is in " + s.name + ", and not in default, so the command was not run")
	if _, err := os.Stat(ran); err == nil {
		t.Error("the command was run")
	}
}
