//go:build e2e

package e2e

import (
	"sync"
	"syscall"
	"testing"
)

func TestHelmFinishesWhateverBecomesOfRolltop(t *testing.T) {
	t.Parallel()
	// The terminal sends Ctrl-C and a hang-up to the whole process group.
	sends := func(signal syscall.Signal) func(*user) {
		return func(u *user) { _ = syscall.Kill(-u.Process.Process.Pid, signal) }
	}
	for name, c := range map[string]struct {
		quick      string
		interrupts func(*user)
		// ended says that rolltop is gone before Helm is, so that only a retry can restart the pods.
		ended bool
	}{
		"ctrl-c":          {"helm3", func(u *user) { u.presses("\x03") }, false},
		"closed-terminal": {"", sends(syscall.SIGHUP), false},
		"cancelled-job":   {"", sends(syscall.SIGTERM), false},
		"killed":          {"helm4", sends(syscall.SIGKILL), true},
	} {
		onEachHelm(t, name, c.quick, func(s space, d deployer) {
			s.serves(d, chartValues{RollbackHook: "sleep 6"})
			s.ships(d, chartValues{Config: "unwanted"}).exits(0)
			s.kubectl("delete", "pods", "-l", "app=web")
			s.awaits("pods", ".items[*].status.containerStatuses[*].ready", "true") // the Deployment may still count the old one
			s.rolledOut("deploy/web")
			u := runs(s.t, pathFor(s.t, d), binary, "-n", s.name, "undo", "release/shop", "--yes")
			s.awaits("jobs", ".items[*].metadata.name", "pre-rollback")
			c.interrupts(u)
			u.waitsForExit()
			s.helmHas("1=superseded 2=superseded 3=deployed")

			retry := s.rolltopBeside(d, "undo", "release/shop", "--yes", "--wait", quickly).exits(0)
			retry.says(map[bool]string{true: "finish the rollback to Helm's revision 1: applied", false: "nothing to do"}[c.ended])
			s.rolledOut("deploy/web")
			s.awaits("pods", ".items[?(@.metadata.deletionTimestamp)].metadata.name", "")
			if read := s.kubectl("exec", "deploy/web", "--", "sh", "-c", "echo -n $CONFIG"); read != "good" {
				s.t.Errorf("the pod runs with %q", read)
			}
			s.serves(d, justWeb(part{Release: "next"}))
		})
	}
}

func TestTwoRespondersMakeOneRollback(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "helm4", func(s space, d deployer) {
		s.serves(d, chartValues{RollbackHook: "sleep 2"})
		s.breaksWeb(d, justWeb(part{Release: "bad"}))
		var results [2]result
		var responders sync.WaitGroup
		for i := range results {
			responders.Go(func() { results[i] = s.rolltopBeside(d, "undo", "release/shop", "--yes") })
		}
		responders.Wait()
		results[0].exits(0)
		results[1].exits(0)
		s.helmHas("1=superseded 2=superseded 3=deployed")
	})
}

func TestARollbackWhoseHookFailsSaysHowItLeavesTheRelease(t *testing.T) {
	t.Parallel()
	onEachHelm(t, "", "", func(s space, d deployer) {
		s.serves(d, chartValues{RollbackHook: "exit 1"})
		s.breaksWeb(d, justWeb(part{Release: "bad"}))
		r := s.rolltopBeside(d, "undo", "release/shop", "--yes").exits(4).says("helm failed")
		isLocked := s.get("secret/sh.helm.release.v1.shop.v3", ".metadata.labels.status") == "pending-rollback"
		after := s.rolltopBeside(d, "undo", "release/shop", "--yes", "--only-failing", "--wait", quickly)
		if isLocked {
			r.says("leaves the release locked")
			after.exits(1).says("has given up")
		}
		s.runsReleases("web=one")
	})
}
