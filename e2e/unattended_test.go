//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// gating starts the gate at a terminal, and waits until it has seen a deploy that it cannot yet pass.
func (s space) gating(d deployer, arguments ...string) *user {
	s.t.Helper()
	command := append([]string{binary, "status", "-n", s.name, "--undo-on-failure"}, arguments...)
	return runs(s.t, pathFor(s.t, d), command...).sees("deployment/web")
}

func TestTheGateLeavesAloneWhatItsDeployDidNotBreak(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "an-outage", "helm3", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.serves(d, webAndAPI("one", "two").but(func(v *chartValues) { v.Claim = true }))
		s.kubectl("patch", "configmap/settings", "-p", `{"data": {"OUTAGE": "api"}}`)
		s.kubectl("delete", "pods", "-l", "app=api")
		s.fails("deploy/api")
		s.ships(d, webAndAPI("three", "two").but(func(v *chartValues) { v.Claim = true })).exits(0)
		r, _ := s.gates(d, "release/shop")
		r.exits(1).says("was not taken back")
		s.runsReleases("api=two web=three")
		s.helmHas("1=superseded 2=superseded 3=deployed")
		if plan := s.rolltopBeside(d, "undo", "release/shop", "--dry-run"); matches("revision 1", plan.stdout+plan.stderr) {
			s.t.Errorf("a person is offered the first revision:\n%s", plan.stdout)
		}
	})
	onEachHelm(t, "a-namesake", "", func(ours space, d deployer) {
		theirs := newSpace(ours.t)
		ships := func(s space, release string) {
			arguments := s.upgrade(d[0])
			arguments[3] = ours.name // a name that no other test's release has
			execute(s.t, justWeb(part{Release: release}).String(), nil, arguments...).exits(0)
		}
		ships(theirs, "one")
		theirs.rolledOut("deploy/web")
		ships(theirs, "bad")
		theirs.fails("deploy/web")
		ships(ours, "one")
		r, _ := ours.gates(d, "release/"+ours.name, "-A")
		r.exits(1).says("was not taken back", ours.name, theirs.name)
		theirs.helmHas("1=superseded 2=deployed")
	})
	onEachHelm(t, "another-deploy", "", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.ships(d, webAndAPI("two", "one")).exits(0)
		u := s.gating(d, "release/shop", "--settle", "2m", "--fail-after", "1s")
		s.ships(d, webAndAPI("bad", "theirs")).exits(0)
		u.endsWith(1, "another deploy has taken over")
		s.runsReleases("api=theirs web=bad")
	})
	t.Run("another-apply", func(t *testing.T) {
		t.Parallel()
		s, d := newSpace(t), deployers["client-side"]
		s.ships(d, justWeb(part{})).exits(0)
		s.settles()
		s.ships(d, justWeb(part{Release: "two"})).exits(0)
		manifests := writeFile(t, filepath.Join(t.TempDir(), "web.yaml"), s.rendered(justWeb(part{Release: "two"})))
		u := s.gating(d, "-f", manifests, "--settle", "2m", "--fail-after", "1s")
		s.ships(d, justWeb(part{Release: "bad"})).exits(0)
		u.endsWith(1, "another deploy has taken over")
		s.runsReleases("web=bad")
	})
}

func TestAfterAMigrationTheGateTakesBackOnlyWhatFailsAndOnlyIfItsOldPodsStillWork(t *testing.T) {
	t.Parallel()
	migrates := func(values chartValues) chartValues {
		return values.but(func(v *chartValues) { v.Hook = "echo migrated" })
	}
	onEachHelm(t, "old-pods-work", "helm4", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.ships(d, migrates(webAndAPI("bad", "two"))).exits(0)
		r, _ := s.gates(d, "release/shop", "--fail-after", "15s")
		r.exits(1).says("deployment/api: It works, and its old version may not", "was taken back")
		s.runsReleases("api=two web=one")
	})
	onEachHelm(t, "old-pods-are-gone", "", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.kubectl("scale", "deploy/web", "--replicas=0")
		s.awaits("deploy/web", ".status.replicas", "")
		s.ships(d, migrates(webAndAPI("bad", "two")), map[string]string{"helm3": "--force=false", "helm4": "--force-conflicts"}[d[0]]).exits(0)
		r, _ := s.gates(d, "release/shop", "--fail-after", "15s")
		r.exits(1).says("was not taken back", "Decide whether the old version can run on the data")
		s.runsReleases("api=two web=bad")
	})
}

func TestAfterAWrongSecretNextLeadsWithTheReleaseAndNothingElseIsCalledRecovered(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		s.serves(d, chartValues{Checksum: true})
		s.breaksWeb(d, chartValues{Checksum: true, Config: "bad"})
		next := "rolltop undo release/shop -n " + s.name
		for _, target := range []string{"deploy/web", "release/shop"} {
			if r := s.rolltop("status", target).exits(1).says(next); strings.Count(r.stdout, "rolltop undo") != 1 {
				s.t.Errorf("%s does not give one command:\n%s", target, r.stdout)
			}
		}

		r := s.rolltopBeside(d, "undo", "deploy/web", "--yes", "--force", "--wait", quickly).exits(0).says("a fresh one is not proven")
		if report := s.rolltop("status", "deploy/web", "-o", "markdown"); matches("(?i)recovered", r.stdout+r.stderr+report.stdout) {
			s.t.Errorf("it is called recovered:\n%s%s%s", r.stdout, r.stderr, report.stdout)
		}

		u := runs(s.t, pathFor(s.t, d), binary, "-n", s.name, "deploy/web").sees("NEXT .*still in place. u takes")
		u.presses("u").sees("configmap/settings CONFIG bad → good").confirms("undo")
		s.helmHas("1=superseded 2=superseded 3=deployed")
		s.awaits("configmap/settings", ".data.CONFIG", "good")
	})
}
