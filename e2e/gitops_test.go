//go:build e2e && controllers

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/rolltop/rolltop/internal/fixtures/deliveries"
)

const (
	// webDeployment is the one workload that these tests deploy.
	webDeployment = "deployment/web"
	// repositories is where the lab serves Git and charts, on its own loopback.
	repositories = "http://127.0.0.1:8400"
	// severalRounds outlasts the polls and the reconciles of these tests' tools, which are 10 seconds apart.
	severalRounds = 25 * time.Second
)

// A repository is a test's own in Git, with a clone of it. Its release has the name of the test's namespace.
type repository struct {
	space
	clone string
}

func (s space) hasRepository() repository {
	s.t.Helper()
	r := repository{s, s.t.TempDir()}
	bare := filepath.Join(filepath.Dir(kubeconfig), "repositories", "git", s.name+".git")
	run(s.t, "git", "init", "-q", "--bare", "-b", "main", bare)
	run(s.t, "git", "clone", "-q", bare, r.clone)
	r.git("config", "user.name", "test")
	r.git("config", "user.email", "test@example.com")
	return r
}

func (r repository) git(arguments ...string) string {
	r.t.Helper()
	return strings.TrimSpace(run(r.t, append([]string{"git", "-C", r.clone}, arguments...)...))
}

func (r repository) url() string { return repositories + "/git/" + r.name + ".git" }

func (r repository) target() string { return "release/" + r.name }

// commits takes pairs of a path and its content.
func (r repository) commits(files ...string) (hash string) {
	r.t.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(r.clone, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			r.t.Fatal(err)
		}
		writeFile(r.t, path, files[i+1])
	}
	r.git("add", "-A")
	r.git("commit", "-q", "-m", "change")
	return r.git("rev-parse", "HEAD")
}

func (r repository) pushes(files ...string) (hash string) {
	r.t.Helper()
	hash = r.commits(files...)
	r.git("push", "-q", "origin", "HEAD:main")
	return hash
}

// webOf is the manifest of a release. It gives up soon, so that a tool which waits for it does too.
func webOf(release string) string {
	return strings.NewReplacer("value: one", "value: "+release, "replicas: 1", "replicas: 1\n  progressDeadlineSeconds: 30").
		Replace(manifest("Deployment", "web", 1))
}

func (r repository) pushesWeb(release string) (hash string) {
	r.t.Helper()
	return r.pushes("app/web.yaml", webOf(release))
}

func (r repository) awaitsCommit(hash string, flags ...string) result {
	r.t.Helper()
	return r.rolltop(append([]string{"status", r.target(), "--commit", hash, "--fail-after", "2s", quickly}, flags...)...)
}

// runsPush has rolltop push what has been committed.
func (r repository) runsPush(flags ...string) result {
	r.t.Helper()
	command := append([]string{binary, "run", r.target(), "-n", r.name, "--fail-after", "2s", quickly}, flags...)
	command = append(command, "--", "git", "-C", r.clone, "push", "-q", "origin", "HEAD:main")
	return execute(r.t, "", nil, append([]string{"sh", "-c", `cd "$0" && exec "$@"`, r.t.TempDir()}, command...)...)
}

// breaks deploys a good release and then a bad one, and returns the bad one's commit.
func (r repository) breaks(good string) (bad string) {
	r.t.Helper()
	r.awaitsCommit(good).exits(0).says("COMPLETE")
	bad = r.pushesWeb("bad")
	r.awaitsCommit(bad).exits(1).says("bad is broken")
	return bad
}

// plans waits for the plan of an unattended undo to say something.
func (r repository) plans(pattern string, flags ...string) (plan result) {
	r.t.Helper()
	eventually(r.t, patience, func() (bool, string) {
		plan = r.rolltop(append([]string{"undo", webDeployment, "--dry-run", "--yes"}, flags...)...)
		return matches(pattern, plan.stdout), fmt.Sprintf("no /%s/ in:\n%s%s", pattern, plan.stdout, plan.stderr)
	})
	return plan
}

func (r repository) undoes(flags ...string) result {
	r.t.Helper()
	return r.rolltop(append([]string{"undo", webDeployment, "--yes"}, flags...)...).exits(0)
}

func (r repository) comesBack() {
	r.t.Helper()
	r.awaits(webDeployment, ".spec.template.spec.containers[0].env[0].value", "bad")
}

func (r repository) staysUndone() {
	r.t.Helper()
	for began := time.Now(); time.Since(began) < severalRounds; time.Sleep(time.Second) {
		if release := r.release(webDeployment); release != "one" {
			r.t.Fatalf("the undo has not lasted: it runs %s", release)
		}
	}
}

// runsAsPrinted runs the command that a pattern finds in what rolltop said, in the clone.
func (r repository) runsAsPrinted(said result, pattern string) {
	r.t.Helper()
	command := regexp.MustCompile(pattern).FindString(strings.Join(strings.Fields(said.stdout), " "))
	if command == "" {
		r.t.Fatalf("no /%s/ in:\n%s", pattern, said.stdout)
	}
	lab, _ := filepath.Abs("lab/lab")
	script := fmt.Sprintf(`argocd() { %s argocd "$@"; }; rolltop() { %s "$@" --yes; }; cd %s && %s`, lab, binary, r.clone, command)
	execute(r.t, "", []string{"GIT_EDITOR=true"}, "bash", "-c", script).exits(0)
}

// reverts does what NEXT says for a lasting fix, and pushes that.
func (r repository) reverts(said result) (hash string) {
	r.t.Helper()
	r.runsAsPrinted(said, `git revert -m 1 \w+`)
	r.git("push", "-q", "origin", "HEAD:main")
	return r.git("rev-parse", "HEAD")
}

// liftsHold waits for the tool to have seen the fix, since rolltop refuses until then.
func (r repository) liftsHold() {
	r.t.Helper()
	eventually(r.t, patience, func() (bool, string) {
		said := r.rolltop("lift-hold", r.target(), "--yes")
		return said.code == 0, said.stdout + said.stderr
	})
}

func (r repository) deploysCleanly(hash, release string) {
	r.t.Helper()
	r.awaitsCommit(hash).exits(0).says("COMPLETE")
	if got := r.release(webDeployment); got != release {
		r.t.Fatalf("it runs %s, and not %s", got, release)
	}
}

// isAt waits until status says of the release what is expected of a situation, which -record then keeps.
func (r repository) isAt(situation string, flags ...string) (said result) {
	r.t.Helper()
	want, file := deliveries.Expected(r.t, situation), filepath.Join(r.t.TempDir(), "recording")
	eventually(r.t, patience, func() (bool, string) {
		os.Remove(file)
		said = r.rolltop(append([]string{"status", r.target(), "--record", file}, flags...)...)
		if said.code == 4 {
			return false, said.stderr
		}
		faults := deliveries.Faults(r.t, want, file)
		return len(faults) == 0, fmt.Sprint(situation, faults, "\n", said.stdout, said.stderr)
	})
	r.t.Log(situation, "\n", said.stdout)
	if *rerecord {
		content, _ := os.ReadFile(file)
		writeFile(r.t, deliveries.Path(situation), string(content))
	}
	return said
}

// chartOfWeb has pairs of a path and its content.
var chartOfWeb = []string{
	"chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}",
	"chart/values.yaml", "release: one",
	"chart/templates/web.yaml", webOf(`"{{ .Values.release }}"`),
}
