//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/recording"
)

func TestABadImageIsSeenExplainedAndUndone(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 2)
	u := s.opens(web).sees("COMPLETE", "2 of 2 available", "● live")

	s.kubectl("set", "image", web, "app="+missingImage)
	u.sees("STUCK", "no-such-tag .*not found", "CHANGED app: image .* → no-such-tag", "u undoes to revision 1, which is serving now",
		"OLD rev 1", "NEW rev 2", "2/2 ready", "deadline in")
	if title := u.View().Title; !strings.HasPrefix(title, "stuck web") {
		t.Errorf("the window's title is %q", title)
	}
	s.rolltop("status", web).exits(1).says("STUCK", "no-such-tag .*not found")

	u.presses("d").sees("Describe web-", "Abnormal ✖ container app is waiting", "Controlled by ReplicaSet/web-")
	u.presses(tab).sees("Describe replicaset/web-").presses(tab).sees("Describe deployment/web", "Selector app=web")
	u.presses("t").sees("Last termination", "It has not terminated")
	u.presses("e").sees("Events").presses("/scaled up"+enter).sees(`/scaled up 1 of \d`, "Scaled up replica set")
	u.presses("y").sees("YAML", "kind: Pod")
	u.presses("w").sees("Evidence for image-not-found")
	u.presses("z").sees("rev 2 current", "▸ rev 1 2 serving", "no-such-tag →")
	u.presses(escape).sees("OLD rev 1").presses(tab).presses("l").sees("Logs web-", "serving one").presses(escape)

	u.presses("u").sees("Undo deployment/web in "+s.name+" on ", "revision 2 → revision 1", `API server accepts it \(dry run\)`, "--to-revision=1")
	u.confirms("undo").sees("COMPLETE", servesAgain, "all on revision 3")
	if got := s.get(web, ".spec.template.spec.containers[0].image"); got != image {
		t.Errorf("the image is %s", got)
	}
	if managers := s.kubectl("get", web, "--show-managed-fields", "-o", "jsonpath={.metadata.managedFields[*].manager}"); !strings.Contains(managers, "rolltop") {
		t.Errorf("the field managers are %s", managers)
	}
	if log, _ := os.ReadFile(filepath.Join(os.Getenv("XDG_STATE_HOME"), "rolltop", "actions.log")); !matches(`"action":"undo".*`+s.name+`.*"outcome":"applied"`, string(log)) {
		t.Errorf("the action log has: %s", log)
	}
	u.quits().sees("deployment/web ● COMPLETE")
}

func TestTheEvidenceOutlivesTheUndo(t *testing.T) {
	t.Parallel()
	s, file := newSpace(t), filepath.Join(t.TempDir(), "incident.rolltop")
	web := s.deploys("Deployment", "web", 2)
	u := s.opens(web, "--record", file).sees("COMPLETE")
	s.kubectl("set", "env", web, "RELEASE=bad-two", "DB_PASSWORD=opensesame")
	u.sees("STUCK", "exit code 3", "LOG FATAL: bad-two is broken", `DB_PASSWORD \[masked:`)
	u.presses("d").sees("Describe").presses("/DB_PASS" + enter).sees(`DB_PASSWORD=\[masked`).presses("x").sees("DB_PASSWORD=opensesame")
	u.presses(escape).presses(escape).sees("NEW rev 2")
	u.presses("c").sees("Sent the verdict")
	copied, _ := base64.StdEncoding.DecodeString(regexp.MustCompile(`\x1b\]52;c;([^\a]*)`).FindStringSubmatch(eventuallyRaw(u, "\x1b]52;c;"))[1])
	if !strings.Contains(string(copied), "FATAL: bad-two is broken") {
		t.Errorf("the clipboard has %q", copied)
	}

	u.presses("u").confirms("undo").sees(servesAgain)
	u.presses("t").sees("deleted; as last seen", "Exit code 3", "FATAL: bad-two is broken").presses(escape)
	u.presses("s").sees("Saved the report as rolltop-" + s.name + "-web-")
	reports, _ := filepath.Glob(filepath.Join(u.Process.Dir, "*.md"))
	report, _ := os.ReadFile(reports[0])
	result{t: t, stdout: string(report)}.says("### Timeline .*you: undo to revision 1: applied", `\(since deleted\).*FATAL: bad-two is broken`)
	u.quits()

	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the recording: %v, %v", info, err)
	}
	if unpacked := run(t, "gzip", "-dc", file); strings.Contains(unpacked+string(report), "opensesame") {
		t.Error("the password was saved")
	}
	s.rolltop("status", web, "--record", file).exits(2).says("already exists")
	rolltop(t, "status", "--replay", file).exits(0).says("from a recording", "COMPLETE", servesAgain)

	played, err := recording.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	// Whether a state that lasts for milliseconds is seen at all depends on when frames fall.
	var lasting []model.State
	for _, turn := range played.Transitions {
		if turn.State != model.Progressing {
			lasting = slices.Compact(append(lasting, turn.State))
		}
	}
	if !slices.Contains(lasting, model.Stuck) || lasting[len(lasting)-1] != model.Complete {
		t.Errorf("replayed, it is %v", lasting)
	}

	u = runs(t, []string{"KUBECONFIG=/nonexistent"}, binary, "replay", file).sees("REPLAY", "deployment/web")
	u.presses(" ").sees("paused")
	for range played.Transitions {
		if before := u.View().Text; !strings.Contains(before, "STUCK") {
			u.presses("]")
			eventually(t, patience, func() (bool, string) { return u.View().Text != before, before })
		}
	}
	u.sees("STUCK").presses("u").sees("cannot touch a cluster").presses("y").sees("YAML: not recorded|kind: Pod").quits()
}

func eventuallyRaw(u *user, sequence string) string {
	u.t.Helper()
	eventually(u.t, patience, func() (bool, string) {
		return strings.Contains(u.Raw(), sequence), fmt.Sprintf("%q was never written", sequence)
	})
	return u.Raw()
}

func TestARecordingSurvivesAKill(t *testing.T) {
	t.Parallel()
	s, file := newSpace(t), filepath.Join(t.TempDir(), "killed.rolltop")
	u := s.opens(s.deploys("Deployment", "web", 1), "--record", file, "--no-logs").sees("COMPLETE")
	s.releases("deployment/web", "bad")
	u.sees("STUCK").presses("l").sees(`left out \(--no-logs\)`)
	eventually(t, patience, func() (bool, string) {
		r := rolltop(t, "status", "--replay", file)
		return r.code == 1, r.stdout + r.stderr
	})
	if err := u.Process.Process.Signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	u.waitsForExit()
	if r := rolltop(t, "status", "--replay", file).exits(1).says("cut short", "exit code 3"); strings.Contains(r.stdout, "bad is broken") {
		t.Error("a log was recorded under --no-logs")
	}
}

func TestTheListShowsEveryKindWithTroubleFirst(t *testing.T) {
	t.Parallel()
	s, other := newSpace(t), newSpace(t)
	u := s.opens("--bell").sees("No rollouts in " + s.name)
	s.apply(manifest("StatefulSet", "db", 1) + "---" + manifest("DaemonSet", "agent", 1) + "---" + manifest("Deployment", "web", 1))
	s.apply(controller("jobs", "1", 1))
	u.sees("4 complete", "web complete", "sts/db complete", "ds/agent complete", "rc/jobs complete")

	u.presses("/web"+enter).sees("1 of 4 match", "▸● web").presses(escape).sees("rc/jobs")
	rung := u.View().Bells
	s.releases("statefulset/db", "bad")
	u.sees("WHAT CHANGED ✖ sts/db stuck .* crashes: exit 3", "1 stuck · 3 complete", "▸● web")
	eventually(t, patience, func() (bool, string) { return u.View().Bells > rung, "the bell has not rung" })
	s.rolltop().exits(1).says("statefulset/db stuck", "FATAL: bad is broken") // no terminal, so it prints
	s.rolltop("status", "-l", "app=web").exits(0)
	s.rolltop("status", "-l", "app=none").exits(4).says("no rollout .* matches app=none")

	u.presses("g").presses("P").sees("A StatefulSet cannot be paused").presses(escape)
	u.presses("/jobs" + enter).presses("r").sees("A ReplicationController cannot be restarted").presses("u").sees("keeps no earlier revision").presses(escape).presses(escape)

	other.deploys("Deployment", "elsewhere", 0)
	u.presses("n").presses(other.name).sees("▸ " + other.name).presses(enter).sees("elsewhere complete").seesNo("sts/db").quits()
}

func controller(name, release string, replicas int) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: ReplicationController, metadata: {name: %s}, spec: {replicas: %d, template: {
  metadata: {labels: {app: jobs, release: %q}},
  spec: {terminationGracePeriodSeconds: 1, containers: [{name: app, image: %q, command: [sleep, 1d]}]}}}}`, name, replicas, release, image)
}

func TestAPaneKeepsWhatItHadOfADeletedPod(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	db := s.deploys("StatefulSet", "db", 1)
	logs, described := s.opens(db).sees("COMPLETE"), s.opens(db).sees("COMPLETE")
	logs.presses("l").sees("serving one")
	described.presses("d").sees("Controlled by StatefulSet/db")
	s.kubectl("exec", "db-0", "--", "sh", "-c", "echo a later line >/proc/1/fd/1")
	logs.sees("a later line")
	s.kubectl("delete", "pod", "db-0")
	s.rolledOut(db)
	logs.sees("deleted; as last seen", "a later line").quits()
	described.sees("deleted; as last seen", "Controlled by StatefulSet/db").quits()
}

func TestMetricsAreShownAndAreOptional(t *testing.T) {
	t.Parallel()
	needsLab(t)
	full(t)
	s, r := newSpace(t), newRelay(t)
	web := s.deploys("Deployment", "web", 1)
	s.opens(web).sees("CPU MEMORY", `\d+[KM]i/32Mi`).quits()
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		return strings.Contains(request.URL.Path, "metrics.k8s.io") && refuse(w, http.StatusNotFound, "NotFound")
	})
	u := s.opens(web, "--kubeconfig", r.kubeconfig)
	eventually(t, patience, func() (bool, string) { return r.count("metrics") > 0, "metrics were never asked for" })
	u.sees("COMPLETE", "● live", "RESTARTS AGE NODE").quits()
}
