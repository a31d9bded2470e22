//go:build e2e && controllers

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestCanaryForTheDemo replaces the recording of a canary that is built into rolltop.
func TestCanaryForTheDemo(t *testing.T) {
	needsLab(t)
	if !*rerecord {
		t.Skip("only with -record")
	}
	t.Parallel()
	run(t, "lab/lab", "start", "argo-rollouts")
	s, path := namedSpace(t, "rates"), filepath.Join(t.TempDir(), "canary")
	lab(t, "image", "shop/quotes:3.1", `echo "quotes 3.1 starting"; echo "loaded 164 currencies"`)
	lab(t, "image", "shop/quotes:3.2", `echo "quotes 3.2 starting"; echo "loaded 166 currencies"`)
	deploy := func(tag string) {
		asRollout := strings.NewReplacer("apps/v1", "argoproj.io/v1alpha1", "kind: Deployment", "kind: Rollout")
		s.apply(asRollout.Replace(shop("quotes", tag, 4, 0, "128Mi")) +
			`  strategy: {canary: {steps: [{setWeight: 25}, {pause: {}}, {setWeight: 50}, {pause: {duration: 10s}}, {setWeight: 75}]}}`)
	}
	deploy("3.1")
	s.awaits("rollout/quotes", ".status.phase", "Healthy")
	deploy("3.2")
	s.awaits("rollout/quotes", ".status.phase", "Paused")
	u := s.opens("rollout/quotes", "--record", path).sees("HELD").tours(3)
	u.presses(">").sees("dry run").confirms("promote").sees("COMPLETE").seesNo("╭ OLD").quits()
	content, _ := os.ReadFile(path)
	writeFile(t, "../cli/demo/canary.rolltop", string(content))
}
