//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/rolltop/rolltop/recording"
)

const everyRegion = "--contexts=prod-*"

func TestTwoClusters(t *testing.T) {
	needsLab(t)
	full(t)
	second := secondLab()
	t.Cleanup(func() { second.run(t, "lab/lab", "down") })
	second.startsAfresh(t)
	for _, story := range []struct {
		name     string
		replicas int
		tell     func(*testing.T, regions)
	}{
		{"a release is followed from region to region", 1, followsARelease},
		{"a cut link holds up no other", 1, survivesACutLink},
		{"a silent link holds up no other", 0, survivesASilentLink},
		{"the gate waits for all", 0, gatesOnAll},
		{"each has its own policy", 0, keepsPoliciesApart},
		{"each has its own credentials", 0, keepsCredentialsApart},
		{"each has its own clock", 0, keepsClocksApart},
		{"a key switches", 0, switchesContext},
	} {
		t.Run(story.name, func(t *testing.T) { story.tell(t, newRegions(t, second, story.replicas)) })
	}
}

// hasStates checks the whole's state, and then each cluster's, in the JSON of status.
func (r result) hasStates(want string) {
	r.t.Helper()
	var document struct {
		State    string
		Clusters []struct{ Context, State string }
	}
	if err := json.Unmarshal([]byte(r.stdout), &document); err != nil {
		r.t.Fatalf("%v:\n%s", err, r.stdout)
	}
	if got := fmt.Sprint(document.State, " ", document.Clusters); got != want {
		r.t.Errorf("got %s, want %s", got, want)
	}
}

func followsARelease(_ *testing.T, both regions) {
	u := both.opens(everyRegion).sees(`prod-\*`, "2 complete", "● 2 live", "web prod-eu complete .* web prod-us complete")
	both.rolltop("status", "web", everyRegion).exits(0).says("prod-eu complete", "prod-us complete")
	both.eu.releases("two")
	both.us.releases("bad")
	both.eu.rolledOut()
	u.sees("web prod-eu complete .* ▸✖ web prod-us stuck")
	both.rolltop("status", "web", everyRegion).exits(1).says("FATAL: bad is broken", "--context prod-us")
	both.rolltop("status", everyRegion, "-o", "json").exits(1).hasStates("stuck [{prod-eu complete} {prod-us stuck}]")
	both.rolltop("status", "web", "--context", "prod-eu").exits(0).says("COMPLETE")
	both.rolltop("undo", "web", everyRegion, "--yes").exits(2).says("undo never spans clusters")

	u.presses(enter).sees("prod-us › "+both.us.namespace, "FATAL: bad is broken").presses("u")
	u.sees("Undo deployment/web in "+both.us.namespace+" on prod-us", "--context prod-us").confirms("undo").sees("COMPLETE")
	u.presses(escape).sees("2 complete").presses("h").sees("prod-us[^●]* undo", "prod-eu[^●]* one → two").quits()
	both.rolltop("history", everyRegion).exits(0).says("prod-us deployment/web.* one → bad", "prod-eu deployment/web.* one → two")
	both.eu.isAt("two", 2)
	both.us.isAt("one", 3)
}

func survivesACutLink(t *testing.T, both regions) {
	file := filepath.Join(t.TempDir(), "both.rolltop")
	u := both.opens(everyRegion, "--record", file).sees("2 complete", "● 2 live")
	restore := both.breaksLink("cut")
	u.sees("✖ 1 of 2 live", `prod-us is stale \d+s: connection refused`, "web prod-us unknown .* was complete")
	both.rolltop("status", everyRegion, "-o", "json").exits(4).hasStates("unknown [{prod-eu complete} {prod-us unknown}]")
	both.rolltop("status", "web", everyRegion, "--wait", quickly).exits(4).says("prod-eu complete", "prod-us: connection refused")
	late := both.opens(everyRegion).sees("prod-us is not live: connection refused", "web prod-eu complete")

	both.eu.releases("bad")
	u.sees("▸✖ web prod-eu stuck")
	both.rolltop("status", everyRegion, "-o", "json").exits(1).hasStates("stuck [{prod-eu stuck} {prod-us unknown}]")
	both.rolltop("history", everyRegion).exits(4).says("prod-eu deployment/web.* one → bad", "prod-us: connection refused")
	u.presses("C").sees("You cannot switch while recording")
	u.presses(enter).sees("● live", "FATAL: bad is broken").presses("u").sees("on prod-eu").confirms("undo")
	u.sees("COMPLETE").presses(escape).sees("web prod-eu complete", "1 of 2 live")

	restore()
	late.sees("● 2 live", "2 complete").quits()
	u.sees("● 2 live", "2 complete").quits()
	both.eu.isAt("one", 3)
	both.us.isAt("one", 1)

	played, err := recording.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	if eu, us := played.Clusters()[0].Final, played.Clusters()[1].Final; len(eu.Verdicts[0].Actions) != 1 ||
		len(us.Verdicts[0].Actions) != 0 {
		t.Errorf("the undo is not in the recording of prod-eu alone")
	}
	rolltop(t, "status", "--replay", file, "-o", "json").exits(0).
		hasStates("complete [{prod-eu complete} {prod-us complete}]")
	opens(t, "replay", file).sees("REPLAY").presses("++").sees("prod-us is stale", "web prod-eu stuck").quits()
}

func survivesASilentLink(_ *testing.T, both regions) {
	restore := both.breaksLink("freeze")
	u := both.opens(everyRegion).sees("web prod-eu complete").sees("prod-us is not live: no answer")
	if rows, givenUp, _ := strings.Cut(u.Raw(), "no answer"); !strings.Contains(rows, "complete") {
		both.t.Errorf("prod-eu was drawn only once prod-us had been given up: %q", givenUp)
	}
	both.rolltop("status", "web", everyRegion).exits(4).says("prod-eu complete", "prod-us unknown no answer")
	restore()
	u.sees("● 2 live", "2 complete").quits()
}

func gatesOnAll(t *testing.T, both regions) {
	next := strings.ReplaceAll(manifest("Deployment", "web", 0), image, missingImage)
	file := writeFile(t, filepath.Join(t.TempDir(), "web.yaml"), next)
	gate := []string{"status", everyRegion, "-f", file, "--match"}
	both.eu.apply(next)
	eventually(t, patience, func() (bool, string) { // on a busy machine, a cluster may not have answered by then
		r := both.rolltop(append(gate, "--timeout=3s")...).says("timed out")
		return r.code == 3 && matches("prod-eu complete 1 of 1 .* prod-us progressing", r.stdout), r.stdout
	})

	u := both.opens(gate...).sees("prod-eu deployment/web complete", "prod-us deployment/web: waiting for the manifest")
	restore := both.breaksLink("cut")
	u.sees("prod-us connection refused")
	restore()
	u.sees("prod-us connected again")
	both.us.apply(next)
	if code := u.waitsForExit(); code != 0 || !matches("prod-us deployment/web complete", u.View().Text) {
		t.Errorf("exit code %d:\n%s", code, u.View().Text)
	}

	both.eu.apply(gated("api")) // it is still progressing when the other fails
	both.us.apply(strings.Replace(manifest("Deployment", "api", 1), "value: one", "value: bad", 1))
	both.rolltop("status", "api", everyRegion, "--fail-after=0s").exits(1).says("prod-us stuck")
	both.eu.apply(manifest("Deployment", "only-here", 0))
	both.rolltop("status", "only-here", everyRegion).exits(4).says("prod-eu complete", "prod-us unknown")
	both.opens("only-here", everyRegion, "-A").sees("prod-eu complete", "prod-us has no only-here in any namespace").quits()
}

func keepsPoliciesApart(t *testing.T, both regions) {
	settings := writeFile(t, filepath.Join(t.TempDir(), "config.yaml"),
		"contexts: {read-only: [prod-eu], protected: [prod-us]}")
	u := both.opens(everyRegion, "--config", settings).sees("2 complete", "▸● web prod-eu")
	u.presses("r").sees("prod-eu ›", "Read-only mode").presses(escape).sees("2 complete")
	u.presses("jr").sees("Restart deployment/web in "+both.us.namespace+" on prod-us", "Protected context")
	u.sees("dry run").presses("web").sees("╰ enter restart").presses(enter).sees("NEW rev 2")

	// A switch keeps them too.
	u.presses(escape).sees("2 complete").presses("C").sees("Context", "prod-us").presses("prod-eu" + enter)
	u.sees("prod-eu › "+both.eu.namespace, "read-only ● live", "web complete").presses("r").sees("Read-only mode").quits()
	both.eu.isAt("one", 1)
	both.us.isAt("one", 2)
}

func keepsCredentialsApart(t *testing.T, both regions) {
	both.addContext("prod-us", both.us.lab.userConfig("viewer"), both.us.namespace)
	both.rolltop("status", "web", everyRegion, "-o", "json").exits(4).says("forbidden").
		hasStates("unknown [{prod-eu complete} {prod-us unknown}]")
	both.opens(everyRegion).sees("web prod-eu complete", "prod-us: unseen, as you may not list them").quits()

	// A plugin that waits for a login which nobody makes. It ends with the test.
	waiting := writeFile(t, filepath.Join(t.TempDir(), "waiting"), "")
	both.config.AuthInfos["prod-us"] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.IfAvailableExecInteractiveMode,
		Command: "sh", Args: []string{"-c", "echo Visit the login page >&2; while [ -e $0 ]; do sleep 1; done", waiting},
	}}
	both.save()
	u := both.opens(everyRegion).sees("web prod-eu complete")
	both.rolltop("status", "web", everyRegion).exits(4).says("prod-eu complete", "plugin sh of context prod-us has not answered")
	u.sees("prod-us is not live: the credential plugin sh").quits()
	if strings.Contains(u.Raw(), "Visit") {
		t.Error("the plugin wrote over the screen")
	}
}

func keepsClocksApart(t *testing.T, both regions) {
	r := newRelay(t)
	r.set(func(w http.ResponseWriter, request *http.Request) bool {
		r.forward.ServeHTTP(skewed{w}, request)
		return true
	})
	both.addContext("prod-eu", r.kubeconfig, both.eu.namespace)
	const eu, us, file = "prod-eu[^●]* complete 3h", `prod-us[^●]* complete \d+[sm]`, "skewed.rolltop"
	recorded := filepath.Join(t.TempDir(), file)
	both.opens(everyRegion).sees(eu, us).quits()
	both.rolltop("status", everyRegion, "--record", recorded).exits(0).says(eu, us)
	opens(t, "replay", recorded).sees(eu, us, `REPLAY 0:\d\d/0:\d\d`).quits()
}

func switchesContext(t *testing.T, both regions) {
	before := both.kubeconfigText()
	choose := func(u *user, typed string) *user {
		return u.presses("C").sees("Context", "prod-us").presses(typed + enter)
	}
	u := both.opens().sees("prod-eu › "+both.eu.namespace, "web complete")
	choose(u, "us").sees("prod-us › "+both.us.namespace, "web complete", "● live")
	u.presses("r").sees("on prod-us").confirms("restart").sees("NEW rev 2").presses(escape).sees("1 complete")
	choose(u, "staging-*").sees(`No context in the kubeconfig matches "staging-\*"`, "prod-us ›", "● live")
	choose(u, "prod-*").sees("● 2 live", "2 complete")

	restore := both.breaksLink("cut")
	choose(u, "us").sees("Not live: connection refused", "C picks another context")
	choose(u, "eu").sees("prod-eu ›", "web complete", "● live").quits()
	restore()
	both.eu.isAt("one", 1)
	both.us.isAt("one", 2)
	if both.kubeconfigText() != before {
		t.Error("the kubeconfig was changed")
	}
}
