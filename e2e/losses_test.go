//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// onEachHelm runs a test on Helm 3 and 4. Only the quick one of them is in the quick set.
func onEachHelm(t *testing.T, name, quick string, test func(space, deployer)) {
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(name+"/"+helm, func(t *testing.T) {
			t.Parallel()
			if helm != quick {
				full(t)
			}
			test(newSpace(t), deployers[helm])
		})
	}
}

// webAndAPI gives the two workloads, at some releases.
func webAndAPI(web, api string) chartValues {
	return chartValues{Workloads: map[string]part{"web": {Release: web}, "api": {Release: api}}}
}

func (values chartValues) but(change func(*chartValues)) chartValues {
	change(&values)
	return values
}

// serves deploys the chart, and waits until it has rolled out.
func (s space) serves(d deployer, values chartValues) {
	s.t.Helper()
	s.ships(d, values).exits(0)
	s.rolltop("status", "release/shop", "--wait", quickly, "--fail-after", "2m").exits(0)
}

func (s space) breaksWeb(d deployer, values chartValues, helmFlags ...string) {
	s.t.Helper()
	s.ships(d, values, helmFlags...).exits(0)
	s.fails("deploy/web")
}

// helmHas requires Helm's history to be as in "1=superseded 2=deployed".
func (s space) helmHas(want string) {
	s.t.Helper()
	const each = `jsonpath={range .items[*]}{.metadata.labels.version}={.metadata.labels.status} {end}`
	eventually(s.t, patience, func() (bool, string) {
		got := strings.TrimSpace(s.kubectl("get", "secrets", "-l", "owner=helm", "-o", each))
		return got == want, fmt.Sprintf("Helm has %s, want %s", got, want)
	})
}

// offersVolumes makes two volumes of the class that is named after the space.
func (s space) offersVolumes() {
	for i := range 2 {
		name := fmt.Sprint(s.name, "-", i)
		s.apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {storageClassName: %s,
			capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: %s}}}`, name, s.name, s.t.TempDir()))
		s.t.Cleanup(func() { run(s.t, "kubectl", "delete", "persistentvolume", name, "--wait=false") })
	}
}

func TestNoUndoLosesAnythingByDefault(t *testing.T) {
	t.Parallel()
	good, bad := webAndAPI("one", "one"), webAndAPI("bad", "one")
	withCronJob := func(v *chartValues) { v.CronJob = true }
	for name, c := range map[string]struct {
		quick  string
		before func(space, deployer)
		// shown is in the plan. target keeps want at path.
		shown, target, path, want string
	}{
		"claim": {"helm3", func(s space, d deployer) {
			s.serves(d, good)
			s.breaksWeb(d, bad.but(func(v *chartValues) { v.Claim = true }))
		}, "persistentvolumeclaim/uploads exists → deleted", "pvc/uploads", ".metadata.deletionTimestamp", ""},
		"retention-policy": {"", func(s space, d deployer) {
			s.offersVolumes()
			s.serves(d, good.but(func(v *chartValues) { v.Databases = 1 }))
			s.breaksWeb(d, bad.but(func(v *chartValues) { v.Databases = 2 }))
			s.rolledOut("statefulset/db")
		}, "persistentvolumeclaim/data-db-1 exists → deleted.*replicas 2 → 1", "statefulset/db", ".spec.replicas", "2"},
		"scaled-by-hand": {"helm4", func(s space, d deployer) {
			s.serves(d, good)
			s.breaksWeb(d, bad)
			s.kubectl("scale", "deploy/api", "--replicas=3")
		}, "deployment/api replicas 3 → 1", "deploy/api", ".spec.replicas", "3"},
		"autoscaled": {"", func(s space, d deployer) {
			s.serves(d, good)
			s.breaksWeb(d, bad)
			s.kubectl("autoscale", "deploy/api", "--min=3", "--max=4")
			s.awaits("deploy/api", ".spec.replicas", "3")
		}, "deployment/api replicas 3 → 1", "deploy/api", ".spec.replicas", "3"},
		"hotfix": {"", func(s space, d deployer) {
			s.serves(d, good)
			s.breaksWeb(d, bad)
			s.releases("deploy/api", "hotfix")
		}, "deployment/api app env RELEASE hotfix → one", "deploy/api", ".spec.template.spec.containers[0].env[0].value", "hotfix"},
		"suspended-cronjob": {"", func(s space, d deployer) {
			s.serves(d, good.but(withCronJob))
			s.breaksWeb(d, bad.but(withCronJob))
			s.kubectl("patch", "cronjob/invoices", "-p", `{"spec": {"suspend": true}}`)
		}, "invoices suspend true → false", "cronjob/invoices", ".spec.suspend", "true"},
	} {
		onEachHelm(t, name, c.quick, func(s space, d deployer) {
			c.before(s, d)
			history := s.get("secrets", ".items[*].metadata.name")
			s.rolltopBeside(d, "undo", "release/shop", "--yes").exits(1).says(c.shown, "--only-failing", "--force")
			s.rolltopBeside(d, "undo", "release/shop", "--yes", "--to-revision", "1").exits(1).says(c.shown)

			r, _ := s.gates(d, "release/shop")
			r.exits(1).says("only pod templates go back", "was taken back")
			s.rolledOut("deploy/web")
			if web, kept := s.release("deploy/web"), s.get(c.target, c.path); web != "one" || kept != c.want ||
				s.get("secrets", ".items[*].metadata.name") != history {
				s.t.Errorf("web runs %s, and %s has %q", web, c.target, kept)
			}
		})
	}
}

func TestALossGoesAheadWithForceAndHelmDoesNotFailHalfWay(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.breaksWeb(d, webAndAPI("bad", "one"))
		s.kubectl("scale", "deploy/api", "--replicas=3")
		s.rolltopBeside(d, "undo", "release/shop", "--yes", "--force").exits(0)
		s.helmHas("1=superseded 2=superseded 3=deployed")
		s.awaits("deploy/api", ".spec.replicas", "1")
	})
}

func TestTheUndoOfOneWorkloadRevertsNothingElseOfItsRelease(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		// Helm 3 has to be told of an undo that restores a field, and that is by a rollback.
		s.serves(d, chartValues{CronJob: true, Workloads: map[string]part{"web": {Extras: []string{"OLD"}}}})
		s.breaksWeb(d, chartValues{CronJob: true, Workloads: map[string]part{"web": {Release: "bad"}}})
		s.kubectl("patch", "cronjob/invoices", "-p", `{"spec": {"suspend": true}}`)
		s.rolltopBeside(d, "undo", "deploy/web", "--yes").exits(0)
		s.helmHas("1=superseded 2=deployed")
		s.awaits("cronjob/invoices", ".spec.suspend", "true")
	})
}

func TestAHotfixMadeWhileThePlanIsOpenShowsThePlanAgain(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		s.serves(d, webAndAPI("one", "one"))
		s.breaksWeb(d, webAndAPI("bad", "one"))
		u := runs(s.t, pathFor(s.t, d), binary, "-n", s.name, "undo", "release/shop").sees(`\[y/N\]`)
		s.releases("deploy/api", "hotfix")
		u.answers(`\[y/N\]`, "y").sees("RELEASE hotfix → one", "that Helm did not make")
		u.answers("Type shop", "y").endsWith(1, "not confirmed")
		s.runsReleases("api=hotfix web=bad")
	})
}

func TestARollbackKeepsHelmsHistoryAndNeverGoesToARevisionThatCrashed(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "long", "", func(s space, d deployer) {
		for range 11 {
			s.ships(d, justWeb(part{}), "--history-max=50").exits(0)
		}
		s.rolledOut("deploy/web")
		s.breaksWeb(d, justWeb(part{Release: "bad"}), "--history-max=50")
		s.rolltopBeside(d, "undo", "release/shop", "--yes").exits(0).says("roll back to Helm's revision 11: applied")
		if kept := strings.Fields(s.kubectl("get", "secrets", "-l", "owner=helm", "-o", "name")); len(kept) != 13 {
			s.t.Errorf("Helm keeps %s", kept)
		}
	})
	onEachHelm(t, "pruned", "", func(s space, d deployer) {
		s.serves(d, justWeb(part{}))
		s.breaksWeb(d, justWeb(part{Release: "bad"}), "--history-max=2")
		s.breaksWeb(d, justWeb(part{Release: "bad-too"}), "--history-max=2")
		s.rolltopBeside(d, "undo", "release/shop", "--yes", "--wait", quickly).exits(0).says("only pod templates go back")
		s.runsReleases("web=one")
	})
}

func TestHelmIsNotRunForSecretsThatFluxWrote(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		s.serves(d, justWeb(part{}))
		s.breaksWeb(d, justWeb(part{Release: "bad"}))
		s.kubectl("label", "secrets", "-l", "owner=helm", "written=again", "--field-manager=helm-controller")
		s.rolltopBeside(d, "undo", "release/shop", "--yes", "--to-revision=1", "--force").exits(1)
		if r := s.rolltopBeside(d, "undo", "release/shop", "--yes"); matches("helm (rollback|uninstall)", r.stdout+r.stderr) {
			s.t.Errorf("it advises Helm:\n%s%s", r.stdout, r.stderr)
		}
		s.helmHas("1=superseded 2=deployed")
	})
}
