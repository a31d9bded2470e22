//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// written is all of a workload that an action can change.
func (s space) written(target string) string {
	s.t.Helper()
	var object struct {
		Metadata struct{ Labels, Annotations map[string]string }
		Spec     json.RawMessage
	}
	if err := json.Unmarshal([]byte(s.kubectl("get", target, "-o", "json")), &object); err != nil {
		s.t.Fatal(err)
	}
	// rolltop's own note, and its keeping the last applied configuration in step, have tests of their own.
	delete(object.Metadata.Annotations, "rolltop/undos")
	delete(object.Metadata.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	encoded, _ := json.MarshalIndent(object, "", " ")
	return regexp.MustCompile(`(restartedAt": ")[^"]+`).ReplaceAllString(strings.ReplaceAll(string(encoded), s.name, "NS"), "${1}TIME")
}

func (s space) observed(target string) {
	s.t.Helper()
	eventually(s.t, patience, func() (bool, string) {
		generations := strings.Fields(s.kubectl("get", target, "-o", "jsonpath={.metadata.generation} {.status.observedGeneration}"))
		return len(generations) == 2 && generations[0] == generations[1], fmt.Sprint("generations ", generations)
	})
}

func TestEveryActionLeavesWhatKubectlLeaves(t *testing.T) {
	for kind, actions := range map[string][]string{
		"Deployment":  {"undo --to-revision=2", "pause", "resume", "restart"},
		"StatefulSet": {"undo --to-revision=2", "restart"}, "DaemonSet": {"undo --to-revision=2", "restart"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			ours, theirs := newSpace(t), newSpace(t)
			target := strings.ToLower(kind) + "/web"
			for _, s := range []space{ours, theirs} {
				s.deploys(kind, "web", 1)
				s.kubectl("annotate", target, "kubernetes.io/change-cause=the first", "team.test/owner=kept")
				s.observed(target)
				s.kubectl("patch", target, "-p", `{"metadata": {"annotations": {"kubernetes.io/change-cause": "the second"}},
					"spec": {"template": {"metadata": {"labels": {"extra": "yes"}}, "spec": {"containers": [{"name": "app", "env": [{"name": "API_TOKEN", "value": "opensesame"}]}]}}}}`)
				s.rolledOut(target)
			}
			ours.rolltop("history", target).exits(0).says(`rev 2 current .*"the second" app env API_TOKEN \(none\) → \[masked.* rev 1`)
			// The second undo goes to the revision with the credential, which must arrive unmasked.
			for _, action := range append([]string{"undo"}, actions...) {
				before := ours.written(target)
				command := append(strings.Fields(action), target)
				ours.rolltop(append(command, "--dry-run")...).exits(0).says("API server accepts it", "nothing was changed")
				ours.rolltop(command...).exits(2).says("no terminal")
				if ours.written(target) != before {
					t.Fatalf("%s changed something without --yes", action)
				}
				ours.rolltop(append(command, "--yes", "--wait", quickly)...).exits(0).says(": applied")
				theirs.kubectl(append([]string{"rollout"}, command...)...)
				if ours.observed(target); action != "pause" {
					theirs.rolledOut(target)
				}
				theirs.observed(target)
				if got, want := ours.written(target), theirs.written(target); got != want || got == before {
					t.Fatalf("after %s:\n%s\nand after kubectl's:\n%s", action, got, want)
				}
			}
		})
	}
}

func TestAnUndoKeepsTheAnnotationsThatDoNotDescribeTheRevision(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.idleWorkload()
	s.kubectl("annotate", web, "team.test/on-call=bob", "kubernetes.io/change-cause=the second")
	s.rolltop("undo", web, "--yes").exits(0).says(`change-cause the second → \(none\)`, "also: notes it in annotation")
	s.awaits(web, `.metadata.annotations.team\.test/on-call}{.metadata.annotations.kubernetes\.io/change-cause`, "bob")
}

func TestHotkeysPauseResumeAndRestart(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	u := s.opens(web).sees("COMPLETE")
	u.presses("u").sees("first revision")
	u.presses("P").sees("Pause deployment/web in "+s.name).confirms("pause").sees("pause: done", "P resume")
	u.presses("r").sees("is paused, so a restart would do nothing")
	s.releases(web, "two")
	u.sees("HELD", "paused with 0 of 1 updated", "P resumes").presses("P").sees("one → two").confirms("resume").sees("resume: finished", "all on revision 2")
	s.kubectl("patch", web, "-p", `{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}`)
	u.sees("Recreate").presses("r").sees("outage: Recreate stops every pod").confirms("restart").sees("restart: finished", "all on revision 3")

	s.releases(web, "bad")
	u.sees("STUCK", "Recreate removed the old pods")
	s.kubectl("rollout", "pause", web)
	u.sees("It is paused").presses("u").sees("Undo and resume", "no pod to show|which served until").confirms("undo").sees(servesAgain)
	u.presses("u").sees("Nothing to do: it was undone by admin").presses("z").sees("─ History", "▸ rev 2")
	// It counts from the top, since a resume is listed below its revision if the controller took a second to make that.
	u.presses(strings.Repeat("k", 8) + "jjj").sees("▸ rev 4 failed")
	u.presses("u").sees("→ revision 4, as you chose", "revision 4 failed too", "the one that was just left")
	u.presses(escape).presses(escape)

	s.releases(web, "bad")
	u.sees("reverted by kubectl set").quits()
}

func TestUndoSkipsTheRevisionThatFailedToo(t *testing.T) {
	t.Parallel()
	s := arranged(t, "two-bad-revisions")
	s.rolltop("undo", "web", "--to-revision", "9", "--yes").exits(1).says("no revision 9: it has 3, 2 and 1")
	s.rolltop("undo", "web", "--yes", "--wait", quickly).exits(0).says("revision 3 → revision 1, the last one known to work", "Kept from pod .*unknown flag --fast", "COMPLETE")
	s.awaits("deployment/web", ".spec.template.spec.containers[0].image", "registry.test/app:v1")
}

func TestAStatefulSetIsFreedOfThePodThatBlocksItsRollback(t *testing.T) {
	t.Parallel()
	s := arranged(t, "sts-bad-image")
	broken := s.get("pod/db-2", ".metadata.uid")
	u := s.opens("sts/db").sees("STUCK").presses("u").sees("broken pod db-2 will block the rollback").confirms("undo")
	u.sees("u deletes pod db-2").presses("u").sees("Delete a pod of statefulset/db", "API server accepts it")
	s.rolltop("undo", "sts/db", "--yes").exits(1).says("needs its own confirmation")
	if s.get("pod/db-2", ".metadata.uid}{.metadata.deletionTimestamp") != broken {
		t.Fatal("the pod was deleted without a confirmation")
	}
	u.confirms("delete pod").sees("COMPLETE", servesAgain, "3 of 3 available").quits()

	s.kubectl("set", "image", "sts/db", "app="+missingImage)
	s.rolltop("status", "sts/db", "--fail-after", "0s").exits(1)
	s.rolltop("undo", "sts/db", "--yes", "--delete-blocking-pod", "--wait", quickly).exits(0).says("delete pod db-2: applied", "COMPLETE")
}

func TestADeletedPodsLogIsNotReplacedByItsNamesakes(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	db := s.deploys("StatefulSet", "db", 1)
	s.releases(db, "bad")
	u := s.opens(db).sees("STUCK", "FATAL: bad is broken").presses("u").confirms("undo").sees("u deletes pod db-0")
	u.presses("u").confirms("delete pod").sees(servesAgain)
	u.presses("t").sees("deleted; as last seen", "FATAL: bad is broken").presses("l").sees("─ Logs", "only this tail was kept", "FATAL: bad is broken")
	u.presses("p").sees("─ Previous logs", "FATAL: bad is broken").quits()
}

func TestTheDialogWarnsOfAnUndoThatWillNotHelp(t *testing.T) {
	for name, warning := range map[string]string{
		"undo-target-broken": "✖ new pods of revision 1 will not start: ConfigMap settings-1 is missing",
		"old-pods-fail-too":  "✖ Undo will not help: revision 1 has old pods that fail in the same way",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			full(t)
			u := arranged(t, name).opens("web").sees("STUCK", "will not help|stuck too")
			u.presses("u").sees("╭ Undo.*"+warning, "Type web and press enter").presses(escape).seesNo("╭ Undo").quits()
		})
	}
}

func TestASecretsDataIsReadOnlyByNameAndNeverShown(t *testing.T) {
	t.Parallel()
	s, r, recording := newSpace(t), newRelay(t), filepath.Join(t.TempDir(), "recording")
	s.kubectl("create", "secret", "generic", "db", "--from-literal=url=opensesame")
	s.apply(strings.Replace(manifest("Deployment", "web", 1), "value: one}", "value: one}, {name: URL, valueFrom: {secretKeyRef: {name: db, key: url}}}", 1))
	s.rolledOut("deploy/web")
	s.kubectl("annotate", "deploy/web", "argocd.argoproj.io/tracking-id=shop:apps/Deployment:"+s.name+"/web")
	s.releases("deploy/web", "bad")
	var readsOfData atomic.Int32
	r.set(func(_ http.ResponseWriter, request *http.Request) bool {
		onlyMetadata := strings.Contains(request.Header.Get("Accept"), "PartialObjectMetadata")
		if strings.HasSuffix(request.URL.Path, "/secrets") && !onlyMetadata {
			readsOfData.Add(1)
		}
		return false
	})
	u := s.opens("web", "--kubeconfig", r.kubeconfig, "--record", recording).sees("STUCK", "LOG")
	if n := readsOfData.Load(); n > 0 {
		t.Errorf("%d lists of Secrets with their data", n)
	}
	u.presses("u").sees("what revision 1 needs exists: Secret db", `Argo CD app "shop" may put it back`).presses(escape)
	s.kubectl("patch", "secret", "db", "--type=json", "-p", `[{"op": "move", "from": "/data/url", "path": "/data/uri"}]`)
	u.presses("u").sees("Secret db has no key url").presses(escape)

	// A check that never answers takes the name, and not just a key.
	r.set(func(_ http.ResponseWriter, request *http.Request) bool {
		if !strings.Contains(request.URL.Path, "/secrets") {
			return false
		}
		<-request.Context().Done()
		return true
	})
	u.presses("u").sees("checking what revision 1 needs").sees("A check got no answer. Type web")
	u.waits(time.Second).presses("web").sees("╰ enter undo anyway").waits(100 * time.Millisecond).presses(enter).sees(servesAgain).quits()
	if kept := run(t, "gzip", "-dc", recording) + u.Raw(); matches("opensesame|b3BlbnNlc2FtZQ", kept) {
		t.Error("the Secret's value was shown or saved")
	}
}

func TestAnAbandonedRollingUpdateIsWalkedBack(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.apply(controller("old", "1", 2))
	s.apply(controller("new", "2", 2))
	s.kubectl("annotate", "rc/old", "kubectl.kubernetes.io/original-replicas=4")
	s.kubectl("annotate", "rc/new", "kubectl.kubernetes.io/desired-replicas=4", "kubectl.kubernetes.io/update-source-id=old:"+s.get("rc/old", ".metadata.uid"))
	s.awaits("rc", ".items[*].status.availableReplicas", "2 2")

	// Before each step the availability is checked. At the third, the walk is cut off.
	var steps atomic.Int32
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		if !persists(request) {
			return false
		}
		if ready := s.kubectl("get", "pods", "--no-headers"); len(regexp.MustCompile(`1/1 +Running`).FindAllString(ready, -1)) < 4 {
			t.Errorf("fewer than 4 are available:\n%s", ready)
		}
		return steps.Add(1) == 3 && refuse(w, http.StatusForbidden, "Forbidden")
	})
	s.rolltop("undo", "rc/new", "--yes", "--kubeconfig", r.kubeconfig).exits(4).
		says("old goes from 2 back to 4 and new to 0", "never with fewer than 4 available", "stop kubectl rolling-update first", "stopped part way")
	s.awaits("rc", ".items[*].spec.replicas", "2 3")
	s.opens("rc/new", "--kubeconfig", r.kubeconfig).sees("OLD new", "NEW old").presses("u").sees("old goes from 3 back to 4").confirms("undo").
		sees("COMPLETE", "4 of 4 available, all on old", "undo to old: ", servesAgain).quits()
	s.awaits("rc", ".items[*].spec.replicas", "0 4")
}

func TestARealRollingUpdateIsWalkedBack(t *testing.T) {
	t.Parallel()
	full(t)
	s := arranged(t, "rc-rolling-update-abandoned")
	s.rolltop("undo", "rc/sidekiq", "--yes", "--wait", quickly).exits(0).says("4 of 4 available, all on sidekiq-rollout")
	s.awaits("rc", ".items[*].spec.replicas", "0 4")
}

func TestTheShellAsksAndProtectedContextsWantTheName(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 0)
	through := func(config string, arguments ...string) []string {
		path := writeFile(t, filepath.Join(t.TempDir(), "config.yaml"), config)
		return append(arguments, "--kubeconfig", r.kubeconfig, "--config", path)
	}
	const protected, readOnly = "contexts: {protected: [rel*]}", "contexts: {read-only: '*LAYED'}"
	s.rolltop(through(readOnly, "pause", "web", "--yes")...).exits(2).says("read-only")
	s.rolltop(through(protected, "pause", "web", "--yes")...).exits(2).says("--confirm web")
	s.opens(through(readOnly, "web")...).sees("COMPLETE", "read-only").presses("P").sees("Read-only mode").quits()
	u := s.opens(through(protected, "web")...).sees("COMPLETE").presses("P").sees("Type web and press enter", "dry run").presses("y" + enter).sees("enter: y")
	if _, writes := r.seen(); len(writes) > 0 {
		t.Fatal(writes)
	}
	u.presses("\x7fweb").sees("╰ enter pause").presses(enter).sees("pause: done").quits()

	// An answer that was typed ahead does not count.
	typed := make(chan struct{})
	r.set(func(http.ResponseWriter, *http.Request) bool {
		<-typed
		return false
	})
	u = s.opens("resume", "web", "--kubeconfig", r.kubeconfig).presses("y" + enter)
	close(typed)
	u.sees("too quickly", `Resume\? \[y/N\]`)
	if s.get("deploy/web", ".spec.paused") != "true" {
		t.Fatal("type-ahead confirmed it")
	}
	for answered := false; !answered; {
		select {
		case <-u.Ended:
			answered = true
		case <-time.After(time.Second): // a person's pace, which is what is being tested
			_, _ = u.TTY.WriteString("y" + enter) // it may just have ended
		}
	}
	s.awaits("deploy/web", ".spec.paused", "")
}
