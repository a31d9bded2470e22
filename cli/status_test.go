package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/gate"
)

func TestOutputThatCannotBeWrittenIsNoSuccess(t *testing.T) {
	readOnly, err := os.Open(os.DevNull) // it fails every write, as a full disk does
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	const healthy = "status --replay ../internal/fixtures/recordings/healthy.rolltop"
	for _, arguments := range []string{healthy, healthy + " -o json", healthy + " -o markdown", "demo", "version"} {
		var complaint bytes.Buffer
		command := self(t, "rolltop", strings.Fields(arguments)...)
		command.Stdout, command.Stderr = readOnly, &complaint
		_ = command.Run() // the code is checked
		if command.ProcessState.ExitCode() != int(gate.ExitUnknown) ||
			strings.Count(complaint.String(), "write /dev/stdout") != 1 {
			t.Errorf("%s: %s, %q", arguments, command.ProcessState, &complaint)
		}
	}
}

func TestEveryWayOfNamingARelease(t *testing.T) {
	for typed, want := range map[string]string{
		"release/shop":               "[shop] []",
		"Releases/Shop release/shop": "[shop] []",
		"release shop cart":          "[shop cart] []",
		"release":                    "[] [release]",
		"deploy/release":             "[] [deploy/release]",
		"release/":                   "not the name of a release",
		"release/a/b":                "not the name of a release",
	} {
		names, others, err := parseReleases(strings.Fields(typed))
		if got := fmt.Sprint(names, " ", others, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}

func TestACanaryHasOneEntryInJSONUnderTheNameThatWasAskedFor(t *testing.T) {
	const recording = "../internal/fixtures/canaries/flagger-config-failed.rolltop"
	for target, want := range map[string]string{
		"":                   "[{Canary web }]",
		"deploy/web-primary": "[{Deployment web-primary canary/web}]",
	} {
		arguments := strings.Fields("status -o json --replay " + recording + " " + target)
		out, _ := self(t, "rolltop", arguments...).Output() // the canary has failed, so it exits 1
		var document struct {
			Rollouts []struct{ Kind, Name, PartOf string }
		}
		if err := json.Unmarshal(out, &document); err != nil || fmt.Sprint(document.Rollouts) != want {
			t.Errorf("%q: %v, %v; want %s", target, document.Rollouts, err, want)
		}
	}
}
