//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

// servesGitOps leaves a cluster's own definitions alone, if it has them.
func servesGitOps(t *testing.T) {
	t.Helper()
	needsLab(t)
	execute(t, "", nil, "kubectl", "create", "-f", "testdata/gitops-crds.yaml")
	run(t, "kubectl", "wait", "--for=condition=established", "-f", "testdata/gitops-crds.yaml")
}

func TestItSaysWhetherArgoCDWillRevertAndHowToStopThat(t *testing.T) {
	t.Parallel()
	servesGitOps(t)
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	s.releases(web, "bad")
	s.kubectl("annotate", web, fmt.Sprintf("argocd.argoproj.io/tracking-id=%s_shop:apps/Deployment:%[1]s/web", s.name))
	s.fails(web)
	app := func(name, metadata, automated string) {
		s.apply(fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s, %s}\n"+
			"spec: {project: team, syncPolicy: {automated: %s}}", name, metadata, automated))
	}
	plan := func() result { return s.rolltop("undo", web, "--dry-run").exits(0) }
	stop := func(name string) string { return "argocd app set " + s.name + "/" + name + " --sync-policy none" }

	plan().says(`Argo CD app "`+s.name+`/shop" may put it back: its settings could not be read`, stop("shop"))
	app("shop", "", "{}")
	plan().says("will not put it back for now: self-heal is off")
	app("shop", "", "{selfHeal: true, enabled: false}")
	plan().says("will not put it back for now: auto-sync is off")
	app("shop", "", "{selfHeal: true}")
	plan().says("will put it back: self-heal is on", stop("shop"))
	s.rolltop("status", web).exits(1).says("NEXT .*Argo CD app .* will put it back")
	s.rolltop("pause", web, "--dry-run").exits(0).says("will not revert the pause", "no deploy rolls out")
	r, _ := s.gates(deployers["client-side"], web)
	r.exits(1).says("was not taken back.*will put it back")

	app("root", "", "{selfHeal: true}")
	app("shop", fmt.Sprintf(`annotations: {argocd.argoproj.io/tracking-id: "%s_root:argoproj.io/Application:%[1]s/shop"}`, s.name), "{selfHeal: true}")
	plan().says(stop("root") + " && " + stop("shop"))

	s.kubectl("create", "configmap", "stands-in-for-the-set")
	app("shop", fmt.Sprintf("ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: all, controller: true, uid: %s}]",
		s.get("configmap/stands-in-for-the-set", ".metadata.uid")), "{selfHeal: true}")
	plan().says("argocd proj windows add team --kind deny .* --applications shop")
}

func TestFluxIsHeldOffOneWorkloadUntilTheHoldIsLifted(t *testing.T) {
	t.Parallel()
	servesGitOps(t)
	s, r, d := newSpace(t), newRelay(t), deployers["as-flux"]
	const web, hold = "deployment/web", `.metadata.annotations.kustomize\.toolkit\.fluxcd\.io/reconcile`
	ship := func(release string) {
		values := justWeb(part{Release: release})
		values.Labels = map[string]string{"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": s.name}
		s.ships(d, values).exits(0)
	}
	kustomization := func(suspend bool) {
		s.apply(fmt.Sprintf("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\n"+
			"spec: {interval: 10m, suspend: %t}", suspend))
	}
	ship("one")
	s.rolledOut(web)
	ship("bad")
	s.fails(web)
	kustomization(true)
	s.rolltop("undo", web, "--dry-run").says("will not put it back for now: it is suspended")
	kustomization(false)
	s.rolltop("undo", web, "--dry-run").says("will put it back: it reconciles every 10m", "--hold", "flux suspend kustomization apps")

	// The hold comes with the first write, so that Flux has no moment in which to revert.
	r.set(func(_ http.ResponseWriter, request *http.Request) bool {
		if persists(request) && s.release(web) == "one" && s.get(web, hold) != "disabled" {
			t.Error("it was undone before it was held")
		}
		return false
	})
	s.rolltop("undo", web, "--yes", "--hold", "--wait", quickly, "--kubeconfig", r.kubeconfig).exits(0).
		says(`reconcile \(none\) → disabled`, "COMPLETE", "is held off", "rolltop lift-hold deployment/web")
	s.opens(web).sees("COMPLETE", "is held off").presses("H").sees("Lift the hold on", "that comes back").
		confirms("lift hold").sees("lift the hold: done").seesNo("is held off").quits()
	s.awaits(web, hold, "")
	s.rolltop("lift-hold", web, "--yes").exits(1).says("no Flux Kustomization is held off")

	// One that was set by hand, after the revision that an undo goes to, stays.
	ship("bad-too")
	s.kubectl("annotate", web, "kustomize.toolkit.fluxcd.io/reconcile=disabled")
	s.fails(web)
	s.rolltop("undo", web, "--yes").exits(0).says("will not put it back for now: it is held off")
	s.awaits(web, hold, "disabled")
}
