//go:build e2e

package e2e

import "testing"

func TestAReleaseInTheListGoesBackThroughHelmOnOneKey(t *testing.T) {
	t.Parallel()
	full(t)
	f := newFleet(t, "helm4").installed()
	u := runs(t, pathFor(t, deployers[f.helm]), binary, "-n", f.name).sees("▸● shop helm 1 complete", "● billing complete")
	f.upgrades("--set", "billing=bad,ledger=bad").exits(0)
	u.sees("▸✖ shop helm 2 stuck", "✖ billing .* the same", "✖ ledger .* the same")
	u.presses("u").sees("Roll back release/shop", "runs: helm rollback shop 1", "API server accepts the change")
	u.confirms("undo").sees("▸● shop helm 3 complete").quits()
	f.upgrades("--set", "orders=two", "--wait").exits(0)
}

func TestMarkedRowsAreActedOnTogether(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	for _, name := range []string{"job-a", "job-b", "other"} {
		s.deploys("Deployment", name, 0)
	}
	u := s.opens().sees("3 complete").presses("/job" + enter).sees("2 of 3 match").presses("gmm").sees("2 marked")
	u.presses("P").sees("Pause 2 workloads", "deployment/job-a", "deployment/job-b").confirms("pause")
	u.sees("done for 2 workloads").quits()
	s.awaits("deployments", ".items[?(@.spec.paused)].metadata.name", "job-a job-b")
}

func TestTheLogsOfASideFollowItsPodsAsTheyComeAndGo(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	u := s.opens(web).sees("COMPLETE").presses("L").sees("Logs of the new side", "serving one")
	s.kubectl("scale", web, "--replicas=2")
	u.sees("revision 1, 2 pods", "serving one ×2")
	u.presses("E").sees("errors only", "no errors").presses("o").sees("Old against new", "restarts").quits()
}

func TestOneKeyLeadsFromTheOnlyTargetToTheWorkloadBehindItsFailure(t *testing.T) {
	t.Parallel()
	full(t)
	s := arrangedIn(t, "jump-to-dependency", "dependency-crashes")
	u := s.opens("deployment/web").sees("› deployment/web", "b go to cache")
	u.presses("b").sees("› deployment/cache", "esc back to").presses(escape).sees("› deployment/web", "b go to cache")
	u.presses(escape).sees("ROLLOUT STATE", "cache").quits()
}
