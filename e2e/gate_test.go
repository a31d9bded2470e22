//go:build e2e

package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// gated is a Deployment that stays progressing, since its pod is never scheduled.
func gated(name string) string {
	const grace = "terminationGracePeriodSeconds: 1"
	return strings.Replace(manifest("Deployment", name, 1), grace,
		grace+"\n      schedulingGates: [{name: test/gate}]", 1)
}

func TestAManifestThatWasNeverDeployedDoesNotPassInSilence(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.deploys("Deployment", "web", 0)
	next := strings.ReplaceAll(manifest("Deployment", "web", 0)+"---"+manifest("Deployment", "api", 0), image,
		missingImage)
	web, _, _ := strings.Cut(next, "---")
	folder := t.TempDir()
	onlyWeb, both := writeFile(t, filepath.Join(folder, "web"), web), writeFile(t, filepath.Join(folder, "both"), next)

	s.rolltop("status", "-f", onlyWeb).exits(3).says("NOTE .*does not hold .*, not " + missingImage)
	s.rolltop("status", "-f", onlyWeb, "--match", "--timeout", "1s").exits(3).says("waiting for the manifest")
	u := s.opens("status", "-f", both, "--match").
		sees("api: waiting for it to be created", "web: waiting for the manifest")
	s.apply(next)
	if code := u.waitsForExit(); code != 0 {
		t.Errorf("exit code %d:\n%s", code, u.Raw())
	}
}

func TestTheLogOfAWaitEndsWithTheFailure(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	web := s.deploys("Deployment", "web", 1)
	s.releases(web, "bad")
	r := s.rolltop("status", s.deploys("Deployment", "api", 0), web, s.deploys("Deployment", "worker", 0),
		"--fail-after=0s")
	_, last, _ := strings.Cut(r.exits(1).stdout, "› deployment/")
	if !strings.HasPrefix(last, "web\n") || matches("COMPLETE|worker", last) {
		t.Errorf("it printed:\n%s", r.stdout)
	}
}

func TestAWaitDoesNotPassWhenThePendingRolloutIsDeleted(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.deploys("Deployment", "fine", 0)
	s.apply(gated("doomed"))
	u := s.opens("status", "--wait", quickly).sees("doomed progressing")
	s.kubectl("delete", "deploy/doomed")
	if code := u.waitsForExit(); code != 4 || !strings.Contains(u.Raw(),
		"deployment/doomed went before it had finished") {
		t.Errorf("exit code %d:\n%s", code, u.Raw())
	}
}

func TestSettlingDoesNotPassOnAFrozenLink(t *testing.T) {
	t.Parallel()
	s, r := newSpace(t), newRelay(t)
	s.deploys("Deployment", "web", 0)
	r.set(func(_ http.ResponseWriter, request *http.Request) bool {
		// Idle watches say nothing, so this is all the silence that a frozen link adds.
		frozen := request.URL.Path == "/version" && r.count("^GET /version") > 1
		if frozen {
			<-request.Context().Done()
		}
		return frozen
	})
	s.rolltop("status", "web", "--kubeconfig", r.kubeconfig, "--settle", "5s", "--timeout", "12s").exits(4)
}
