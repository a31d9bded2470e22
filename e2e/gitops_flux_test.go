//go:build e2e && controllers

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// flux is the namespace of Flux's own objects, which is not that of the workloads.
func (r repository) flux() space { return space{r.t, "flux-system"} }

func (r repository) hasFluxObject(manifest string) {
	r.t.Helper()
	r.flux().apply(manifest)
	r.t.Cleanup(func() {
		execute(r.t, manifest, nil, "kubectl", "delete", "-n", "flux-system", "--wait=false", "-f", "-")
	})
}

func underFlux(t *testing.T, files ...string) (r repository, hash string) {
	t.Helper()
	r = under(t, "flux").hasRepository()
	hash = r.pushes(append(files, "README", "a test")...)
	r.hasFluxObject(fmt.Sprintf(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: %s}
spec: {interval: 10s, url: %s, ref: {branch: main}}`, r.name, r.url()))
	return r, hash
}

func (r repository) hasKustomization(name, namespace, settings string) {
	r.t.Helper()
	r.hasFluxObject(fmt.Sprintf(`
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s}
spec: {sourceRef: {kind: GitRepository, name: %s}, path: app, prune: true, targetNamespace: %s, %s}`, name, r.name, namespace, settings))
}

// helmRelease keeps Helm's Secrets with the workloads, and so away from itself.
func (r repository) helmRelease(chart, settings string) string {
	return fmt.Sprintf(`
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %s}
spec: {interval: 10s, targetNamespace: %[1]s, storageNamespace: %[1]s, chart: {spec: {%s}}, %s}`, r.name, chart, settings)
}

func (r repository) chartInGit() string {
	return fmt.Sprintf("chart: chart, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: %s}", r.name)
}

// publishesChart returns where a HelmRelease finds it.
func (r repository) publishesChart() (chart string) {
	r.t.Helper()
	r.pushes(chartOfWeb...)
	folder := filepath.Join(filepath.Dir(kubeconfig), "repositories", "charts", r.name)
	run(r.t, "helm3", "package", filepath.Join(r.clone, "chart"), "-d", folder)
	run(r.t, "helm3", "repo", "index", folder)
	r.hasFluxObject(fmt.Sprintf(`
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: %s}
spec: {interval: 1h, url: %s/charts/%[1]s}`, r.name, repositories))
	return fmt.Sprintf("chart: web, sourceRef: {kind: HelmRepository, name: %s}", r.name)
}

func TestFluxsKustomizationIsHeldOffOneWorkload(t *testing.T) {
	r, good := underFlux(t, "app/web.yaml", webOf("one"))
	r.hasKustomization(r.name, r.name, "interval: 10s")
	bad := r.breaks(good)
	failing := r.isAt("flux-applied").says("flux main@"+bad[:7], "git revert -m 1 "+bad[:7])
	r.rolltop("history", r.target()).exits(0).says("commit " + bad[:7] + ".*commit " + good[:7])
	r.plans("will put it back: it reconciles every 10s.*--hold")
	r.undoes()
	r.comesBack()

	// The hold comes with the first write, so that Flux has no moment in which to revert.
	relay := newRelay(t)
	relay.set(func(_ http.ResponseWriter, request *http.Request) bool {
		if persists(request) && r.release(webDeployment) == "one" && !strings.Contains(r.get(webDeployment, ".metadata.annotations"), "disabled") {
			t.Error("it was undone before it was held")
		}
		return false
	})
	r.opens(webDeployment, "--kubeconfig", relay.kubeconfig).sees("STUCK").presses("u").sees("holds Flux Kustomization", "H do not hold").
		confirms("undo").sees("COMPLETE", "is held off").quits()
	r.staysUndone()
	held := r.isAt("flux-held").exits(3)
	r.rolltop("lift-hold", r.target(), "--yes").exits(1).says("has seen no fix in Git")
	fix := r.reverts(failing)
	r.awaitsCommit(fix).exits(3).says("Flux is held off web")
	r.flux().awaits("kustomization/"+r.name, ".status.lastAppliedRevision", "main@sha1:"+fix)
	r.runsAsPrinted(held, `rolltop lift-hold \S+ -n \S+`)
	r.deploysCleanly(fix, "one")

	r.commits("app/web.yaml", webOf("two"))
	r.runsPush().exits(0).says("waiting for Flux")
	if r.release(webDeployment) != "two" {
		t.Error("it passed on the old release")
	}
	r.flux().kubectl("patch", "kustomization", r.name, "--type=merge", "-p", `{"spec": {"suspend": true}}`)
	r.isAt("flux-suspended").exits(3)
	r.rolltop("lift-hold", r.target(), "--yes").exits(1).says("not rolltop that suspended")
	r.commits("app/web.yaml", webOf("three"))
	r.runsPush().exits(3).says("is suspended")
}

func TestFluxsFailingKustomizationComesBackAtItsRetry(t *testing.T) {
	r, good := underFlux(t, "app/web.yaml", webOf("one"))
	r.hasKustomization(r.name, r.name, "interval: 60m, retryInterval: 10s, wait: true, timeout: 30s")
	r.breaks(good)
	r.plans("will put it back: it tries again every 10s")
	r.isAt("flux-unhealthy")
	r.undoes()
	r.comesBack()
	r.deploysCleanly(r.pushesWeb("one"), "one")

	refused := r.pushes("app/web.yaml", strings.Replace(webOf("two"), "replicas: 1", "replicas: -1", 1))
	r.awaitsCommit(refused, "--fail-after=15s").exits(1).says("must be greater than or equal to 0")
	r.deploysCleanly(r.reverts(r.isAt("flux-refused")), "one")

	r.commits("app/web.yaml", webOf("bad-too"))
	r.runsPush("--undo-on-failure", "--hold").exits(1).says("and was taken back")
	r.staysUndone()
	fix := r.pushesWeb("two")
	r.liftsHold()
	r.deploysCleanly(fix, "two")
}

func TestFluxsHelmReleaseThatCorrectsDriftIsSuspended(t *testing.T) {
	t.Parallel()
	t.Run("plain", func(t *testing.T) { suspendsHelmRelease(t, "flux-helm", "") })
	t.Run("against Git", func(t *testing.T) { suspendsHelmRelease(t, "flux-helm-stated", "suspend: false, ") })
}

func suspendsHelmRelease(t *testing.T, situation, stated string) {
	r, _ := underFlux(t)
	chart := r.publishesChart()
	pushes := func(release string) string {
		return r.pushes("app/release.yaml", r.helmRelease(chart,
			stated+"driftDetection: {mode: enabled}, upgrade: {disableWait: true}, values: {release: "+release+"}"))
	}
	good := pushes("one")
	r.hasKustomization(r.name+"-root", "flux-system", "interval: 10s")
	r.awaitsCommit(good).exits(0)
	bad := pushes("bad")
	r.awaitsCommit(bad).exits(1).says("bad is broken")
	failing := r.isAt(situation + "-drift").says("git revert -m 1 " + bad[:7])
	r.plans("will put it back: it corrects drift every 10s")
	r.undoes()
	r.comesBack()
	before := r.flux().get("helmrelease/"+r.name, ".spec")
	r.rolltop("undo", r.target(), "--yes", "--hold", "--wait", quickly).exits(0).says("first suspends Flux HelmRelease", "COMPLETE")
	r.staysUndone()
	r.isAt(situation + "-held").exits(3)
	fix := r.reverts(failing)
	const revision = `.metadata.annotations.deployment\.kubernetes\.io/revision`
	undone := r.get(webDeployment, revision)
	r.liftsHold()
	r.deploysCleanly(fix, "one")
	if now := r.get(webDeployment, revision); now != undone {
		t.Errorf("it went from revision %s to %s, so the bad one came back in between", undone, now)
	}
	if after := r.flux().get("helmrelease/"+r.name, ".spec"); after != strings.Replace(before, "bad", "one", 1) {
		t.Errorf("it was %s, and is %s", before, after)
	}
}

func TestFluxsRollbackIsAFailedRelease(t *testing.T) {
	r, good := underFlux(t, chartOfWeb...)
	r.hasFluxObject(r.helmRelease(r.chartInGit(), "upgrade: {timeout: 20s, remediation: {retries: 1}}"))
	r.awaitsCommit(good).exits(0)
	bad := r.pushes("chart/values.yaml", "release: bad")
	r.awaitsCommit(bad, "--fail-after=10m").exits(1).says("rolled back")
	failing := r.isAt("flux-helm-rolled-back").exits(1)
	r.awaitsCommit(bad).exits(1).says("Flux failed to deploy commit " + bad[:7] + ", and rolled it back")
	r.staysUndone()
	r.deploysCleanly(r.reverts(failing), "one")
	if all := rolltop(t, "status", "-A"); strings.Count(all.stdout, "release/"+r.name) > 1 {
		t.Errorf("it is listed twice:\n%s", all.stdout)
	}
}

func TestFluxCorrectsNoDriftInAHelmReleaseThatHasFailed(t *testing.T) {
	r, good := underFlux(t, chartOfWeb...)
	r.hasFluxObject(r.helmRelease(r.chartInGit(), "driftDetection: {mode: enabled}, upgrade: {timeout: 20s}"))
	r.awaitsCommit(good).exits(0)
	r.pushes("chart/values.yaml", "release: bad")
	r.plans("will not put it back for now: it has given up")
	r.isAt("flux-helm-failed").exits(1)
	r.rolltop("undo", r.target(), "--yes", "--wait", quickly).exits(0).says("COMPLETE")
	r.staysUndone()
	r.deploysCleanly(r.pushes("chart/values.yaml", "release: one"), "one")

	// Whoever cannot read it gets the command that suspends it.
	r.flux().kubectl("patch", "helmrelease", r.name, "--type=merge", "-p", `{"spec": {"upgrade": {"disableWait": true}}}`)
	r.awaitsCommit(r.pushes("chart/values.yaml", "release: bad-too")).exits(1)
	as := r.grants("--clusterrole=edit", "patch")
	r.runsAsPrinted(r.plans("may put it back: its settings could not be read", as), `kubectl patch helmrelease .* -n flux-system`)
	r.undoes(as)
	r.staysUndone()
}

func TestFluxsValuesThatItHasYetToReadAreWaitedFor(t *testing.T) {
	r, _ := underFlux(t)
	release := strings.Replace(r.helmRelease(r.publishesChart(), "valuesFrom: [{kind: ConfigMap, name: "+r.name+"}]"), "interval: 10s", "interval: 40s", 1)
	pushes := func(value string) string {
		return r.pushes("app/release.yaml", release, "app/values.yaml",
			fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {values.yaml: "release: %s"}}`, r.name, value))
	}
	first := pushes("one")
	r.hasKustomization(r.name+"-root", "flux-system", "interval: 10s")
	r.deploysCleanly(first, "one")
	r.deploysCleanly(pushes("two"), "two")
	r.rolltop("history", r.target()).exits(0).says("helm 2: upgrade.*RELEASE one → two")
}
