//go:build e2e && controllers

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rolltop/rolltop/model/timeline"
)

const (
	selfHeals = "automated: {selfHeal: true, prune: true}"
	givesUp   = ", retry: {limit: 0}"
)

func (r repository) application(name, path, namespace, policy string) string {
	return fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  source: {repoURL: %s, path: %s, targetRevision: main}
  destination: {server: https://kubernetes.default.svc, namespace: %s}
  syncPolicy: {%s}`, name, r.url(), path, namespace, policy)
}

func (r repository) hasApplication(name, path, namespace, policy string) {
	r.t.Helper()
	space{r.t, "argocd"}.apply(r.application(name, path, namespace, policy))
	r.t.Cleanup(func() {
		run(r.t, "kubectl", "delete", "-n", "argocd", "application", name, r.name, "--ignore-not-found")
	})
}

func (r repository) ofApplication(name, path string) string {
	r.t.Helper()
	return space{r.t, "argocd"}.get("application/"+name, path)
}

// underArgoCD has an app with one good commit, which may not have been deployed yet.
func underArgoCD(t *testing.T, policy string, files ...string) (r repository, hash string) {
	t.Helper()
	r = under(t, "argo-cd").hasRepository()
	run(t, "lab/lab", "image", "flyway:v1", "true")
	hash = r.pushes(append([]string{"app/web.yaml", webOf("one")}, files...)...)
	r.hasApplication(r.name, "app", r.name, policy)
	return r, hash
}

// hook is a Job as Argo CD's own examples have it, with no name until it runs and an image of its own.
func hook(phase, script string) string {
	return fmt.Sprintf(`
apiVersion: batch/v1
kind: Job
metadata: {generateName: schema-, annotations: {argocd.argoproj.io/hook: %s}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: flyway, image: "registry.test/flyway:v1", command: [sh, -c, '%s']}]`, phase, script)
}

func TestArgoCDWithSelfHealIsSuspendedByOneConfirmation(t *testing.T) {
	r, good := underArgoCD(t, selfHeals)
	bad := r.breaks(good)
	failing := r.isAt("argo-cd-self-heal").says("argocd "+bad[:7], "git revert -m 1 "+bad[:7], "after "+good[:7])
	r.rolltop("history", r.target()).exits(0).says("commit " + bad[:7] + ".*commit " + good[:7])
	r.plans("will put it back: self-heal is on.*--hold")
	r.undoes()
	r.comesBack()

	before := r.ofApplication(r.name, ".spec")
	u := r.opens(webDeployment).sees("STUCK").presses("u").sees("first suspends Argo CD app", "H do not hold")
	u.confirms("undo").sees("COMPLETE", "is suspended").quits()
	r.staysUndone()
	r.isAt("argo-cd-held").exits(3)
	r.opens().sees("Argo CD is suspended").quits()
	r.rolltop("lift-hold", r.target(), "--yes").exits(1).says("has seen no fix in Git", "--force")

	fix := r.reverts(failing)
	r.awaitsCommit(fix).exits(3).says("HELD", "has not been seen to deploy")
	r.liftsHold()
	if after := r.ofApplication(r.name, ".spec"); after != before || strings.Contains(r.ofApplication(r.name, ".metadata.annotations"), "rolltop") {
		t.Errorf("the app was %s, and is %s", before, after)
	}
	r.deploysCleanly(fix, "one")
	r.deploysCleanly(r.pushesWeb("two"), "two")
	r.awaitsCommit(bad).exits(1).says("has taken the place of commit " + bad[:7])
}

func TestArgoCDWithoutSelfHealLeavesAnUndoUntilAnyCommit(t *testing.T) {
	r, good := underArgoCD(t, "automated: {}")
	bad := r.breaks(good)
	r.isAt("argo-cd-no-self-heal")
	r.plans("will not put it back for now: self-heal is off")
	r.undoes()
	r.staysUndone()
	r.pushes("README", "of no concern to the app")
	r.comesBack()

	// This one changes nothing, so it gets no sync, and the first difference then starts one.
	r.pushes("README", "nor is this")
	r.plans("will put it back: Git has a commit that it has not synced")
	r.isAt("argo-cd-commit-unsynced").says("git revert -m 1 " + bad[:7])
	r.undoes("--force")
	r.comesBack()

	r.commits("app/web.yaml", webOf("two"))
	r.runsPush().exits(0).says("waiting for Argo CD app", "COMPLETE")
	if r.release(webDeployment) != "two" {
		t.Error("it passed on the old release")
	}
	r.commits("README", "a push that changes nothing is deployed too")
	r.runsPush().exits(0)
}

func TestArgoCDsFailedHookFailsTheRelease(t *testing.T) {
	r, good := underArgoCD(t, selfHeals+givesUp)
	r.awaitsCommit(good).exits(0)
	r.isAt("argo-cd-deployed")
	r.commits("app/web.yaml", webOf("two"), "app/hook.yaml", hook("PreSync", "echo ERROR: column tax exists already; exit 1"))
	r.runsPush("--undo-on-failure").exits(1).says("column tax exists already", "was not taken back")
	failing := r.isAt("argo-cd-hook-failed").exits(1)
	r.rolltop("status", webDeployment).exits(1).says("column tax exists already")
	r.deploysCleanly(r.reverts(failing), "one")
	r.isAt("argo-cd-hook-reverted").exits(0)
}

func TestArgoCDsOwnFailuresAreToldInItsWords(t *testing.T) {
	r, first := underArgoCD(t, selfHeals+givesUp, "app/hook.yaml", hook("PreSync", "exit 1"))
	r.awaitsCommit(first).exits(1).says("failed to deploy commit " + first[:7])
	r.isAt("argo-cd-first-sync-failed")
	r.deploysCleanly(r.pushes("app/hook.yaml", ""), "one")

	refused := r.pushes("app/web.yaml", strings.Replace(webOf("two"), "replicas: 1", "replicas: -1", 1))
	r.awaitsCommit(refused).exits(1).says("must be greater than or equal to 0")
	r.isAt("argo-cd-refused")
	r.awaitsCommit(r.pushes("app/web.yaml", webOf("two")+"\n\tnot: yaml")).exits(1).says("Argo CD failed to deploy")
	r.isAt("argo-cd-unrenderable")
	time.Sleep(timeline.OneCommand) // until then, a failure that names no commit may be that of the awaited one
	r.awaitsCommit("0123456789", "--timeout=20s").exits(3).says("has not been seen to deploy commit 0123456")
	r.deploysCleanly(r.pushesWeb("three"), "three")
}

func TestArgoCDDoesNotHealAfterAFailedSync(t *testing.T) {
	r, good := underArgoCD(t, selfHeals+givesUp, "app/hook.yaml", hook("PostSync", "true"))
	r.breaks(good)
	r.plans("will not put it back for now: its sync has failed")
	r.isAt("argo-cd-sync-failed")
	r.undoes("--wait", quickly).says("COMPLETE")
	r.staysUndone()
	r.deploysCleanly(r.pushesWeb("two"), "two")
}

func TestArgoCDBetweenItsTriesIsStoppedByTheHoldOrByItsCommands(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"hold", "commands"} {
		t.Run(way, func(t *testing.T) {
			r, good := underArgoCD(t, "automated: {}, retry: {limit: 20, backoff: {duration: 8s, factor: 1}}")
			r.awaitsCommit(good).exits(0)
			const refused = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 0}]}}"
			r.pushes("app/web.yaml", webOf("bad"), "app/service.yaml", refused)
			r.comesBack()
			r.plans("may put it back: its sync is not over")
			r.undoes()
			r.comesBack()
			if way == "hold" {
				r.isAt("argo-cd-retrying")
				r.undoes("--hold")
			} else {
				r.runsAsPrinted(r.plans("or first", r.viewsArgoCD(), "--hold"), `argocd app set .* terminate-op [\w-]+`)
				r.undoes()
			}
			r.staysUndone()
			fix := r.pushes("app/web.yaml", webOf("two"), "app/service.yaml", "")
			if way == "hold" {
				r.liftsHold()
			} else {
				run(t, "lab/lab", "argocd", "app", "set", r.name, "--sync-policy", "automated")
			}
			r.deploysCleanly(fix, "two")
		})
	}
}

// viewsArgoCD is a user who may change the workloads, and only read the apps.
func (r repository) viewsArgoCD() (as string) {
	r.t.Helper()
	argo := space{r.t, "argocd"}
	argo.kubectl("create", "role", r.name, "--verb=get,list,watch", "--resource=applications.argoproj.io")
	argo.kubectl("create", "rolebinding", r.name, "--role="+r.name, "--user="+r.name)
	return r.grants("--clusterrole=edit", "patch")
}

func TestArgoCDsAppThatCannotBeReadIsNotVouchedFor(t *testing.T) {
	r, good := underArgoCD(t, selfHeals)
	as := r.grants("--clusterrole=edit", "patch")
	r.awaitsCommit(good).exits(0)
	r.isAt("argo-cd-unreadable", as).exits(0)
	r.awaitsCommit(good, as).exits(4).says("cannot be read, so its commit is not known")
	r.breaks(good)
	r.rolltop("undo", webDeployment, "--yes", "--hold", as).exits(1).says("cannot suspend")
	r.runsAsPrinted(r.plans("may put it back: its settings could not be read", as), `argocd app set [\w-]+ --sync-policy none`)
	r.undoes(as)
	r.staysUndone()
	fix := r.pushesWeb("two")
	r.isAt("argo-cd-manual")
	run(t, "lab/lab", "argocd", "app", "sync", r.name, "--async")
	r.deploysCleanly(fix, "two")
}

func TestArgoCDsParentAppIsSuspendedWithItsChild(t *testing.T) {
	r := under(t, "argo-cd").hasRepository()
	parent := r.name + "-root"
	good := r.pushes("app/web.yaml", webOf("one"), "apps/web.yaml", r.application(r.name, "app", r.name, selfHeals))
	r.hasApplication(parent, "apps", "argocd", selfHeals)
	r.breaks(good)
	r.isAt("argo-cd-parent")
	r.undoes("--hold").says("and its parent " + parent)
	r.staysUndone()
	r.isAt("argo-cd-parent-held")
	fix := r.pushesWeb("one")
	r.liftsHold()
	r.deploysCleanly(fix, "one")
	if policy := r.ofApplication(parent, ".spec.syncPolicy"); !strings.Contains(policy, `"selfHeal":true`) {
		t.Errorf("the parent was left with %s", policy)
	}

	r.breaks(fix)
	r.runsAsPrinted(r.plans("It cannot be suspended", r.viewsArgoCD(), "--hold"), `argocd app set .* --sync-policy none`)
	r.undoes()
	r.staysUndone()
}

func TestArgoCDsChartIsNotTakenForHelms(t *testing.T) {
	r := under(t, "argo-cd").hasRepository()
	good := r.pushes(chartOfWeb...)
	r.hasApplication(r.name, "chart", r.name, selfHeals)
	r.awaitsCommit(good).exits(0)
	r.commits("chart/values.yaml", "release: bad")
	r.runsPush("--undo-on-failure").exits(1).says("was not taken back.*will put it back.*--hold")
	r.isAt("argo-cd-chart")
	r.deploysCleanly(r.pushes("chart/values.yaml", "release: one"), "one")
	r.commits("chart/values.yaml", "release: bad-too")
	r.runsPush("--undo-on-failure", "--hold").exits(1).says("first suspends", "and was taken back")
	r.staysUndone()
	fix := r.pushes("chart/values.yaml", "release: two")
	r.liftsHold()
	r.deploysCleanly(fix, "two")
}

// The way of tracking is one setting for all apps, so this test runs alone.
func TestArgoCDsLabelNamesTheApp(t *testing.T) {
	needsLab(t)
	run(t, "lab/lab", "start", "argo-cd")
	tracksBy := func(method string) {
		space{t, "argocd"}.kubectl("patch", "configmap", "argocd-cm", "-p", fmt.Sprintf(`{"data": {"application.resourceTrackingMethod": %q}}`, method))
	}
	tracksBy("label")
	t.Cleanup(func() { tracksBy("annotation") })
	r := newSpace(t).hasRepository()
	good := r.pushesWeb("one")
	r.hasApplication(r.name, "app", r.name, selfHeals)
	r.breaks(good)
	if mark := r.get(webDeployment, ".metadata.annotations"); strings.Contains(mark, "tracking-id") {
		t.Fatalf("it is tracked by %s", mark)
	}
	r.isAt("argo-cd-label")
	r.undoes()
	r.comesBack()
	r.undoes("--hold")
	r.staysUndone()
	fix := r.pushesWeb("two")
	r.liftsHold()
	r.deploysCleanly(fix, "two")
}
