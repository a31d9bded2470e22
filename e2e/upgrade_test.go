//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Kubernetes 1.34 writes a template's metadata differently, so its controller makes a second revision of every
// DaemonSet. It leaves the pods, which keep the first one's hash.
func TestADaemonSetIsStillCompleteAfterAnUpgrade(t *testing.T) {
	needsLab(t)
	full(t)
	before, after := secondLab("LAB_K8S=1.33.4"), secondLab("LAB_K8S=1.34.3")
	t.Cleanup(func() { before.run(t, "lab/lab", "down") })
	before.startsAfresh(t)
	execute(t, manifest("DaemonSet", "agent", 1), before.environment, "kubectl", "apply", "-f", "-").exits(0)
	before.run(t, "kubectl", "rollout", "status", "daemonset/agent", "--timeout=3m")
	pods := before.run(t, "kubectl", "get", "pods", "-o", "name")

	after.run(t, "lab/lab", "upgrade")
	eventually(t, patience, func() (bool, string) {
		revisions := after.run(t, "kubectl", "get", "controllerrevisions", "-o", "name")
		return len(strings.Fields(revisions)) == 2, revisions
	})
	if now := after.run(t, "kubectl", "get", "pods", "-o", "name"); now != pods {
		t.Fatalf("the upgrade has replaced %s with %s", pods, now)
	}
	recording := filepath.Join(t.TempDir(), "recording")
	status := rolltop(t, "status", "daemonset/agent", "--kubeconfig", after.kubeconfig, "--record", recording)
	if *rerecord {
		content, _ := os.ReadFile(recording)
		writeFile(t, recordingsFolder+"ds-after-upgrade.rolltop", string(content))
	}
	status.exits(0).says("COMPLETE", "1 of 1 available")
}
