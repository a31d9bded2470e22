package report

import (
	"strings"
	"testing"
)

func TestTheTextSaysNothingThatMisleads(t *testing.T) {
	for scenario, want := range map[string]struct{ says, never string }{
		"crash-bad-env":           {"updated, 0 ready", "updated ·"},
		"init-waits-for-ever":     {"it is waiting for something", "only be slow"},
		"daemonises-itself":       {"go into the background", "Job"},
		"segfault-first-revision": {"nothing to go back to. If the fix is in its manifest, deploy that again", "Undo to"},
	} {
		r, _ := reportOf(t, scenario)
		said := painted(r.Text())
		if says(t, said, want.says); strings.Contains(said, want.never) {
			t.Errorf("%s says %q:\n%s", scenario, want.never, said)
		}
	}
}
