package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestContextsAreMatchedInTheOrderGiven(t *testing.T) {
	names := []string{"a,b", "arn:aws:eks:eu:1:cluster/live", "prod-eu", "PROD-EU", "prod-us", "staging"}
	for patterns, want := range map[string]string{
		"prod-*":           "[prod-eu PROD-EU prod-us] <nil>",
		"prod-eu":          "[prod-eu] <nil>",
		"staging,prod-u?":  "[staging prod-us] <nil>",
		"prod-us prod-*":   "[prod-us prod-eu PROD-EU] <nil>",
		"*live":            "[arn:aws:eks:eu:1:cluster/live] <nil>",
		"a,b":              "[a,b] <nil>",
		"prod-eu,prod-asa": `no context in here matches "prod-asa"`,
		"prod-eu,":         `no context in here matches ""`,
		"prod.*":           "In a pattern, * is anything",
	} {
		matched, err := matchContexts(strings.Fields(patterns), names, "here")
		if got := fmt.Sprint(matched, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", patterns, got, want)
		}
	}
}

// says runs rolltop, and matches its exit code and then its output.
func says(t *testing.T, arguments, want string) {
	t.Helper()
	command := self(t, "rolltop", strings.Fields(arguments)...)
	out, _ := command.CombinedOutput()
	got := fmt.Sprint(command.ProcessState.ExitCode(), " ", string(out))
	if !regexp.MustCompile("(?s)^" + want).MatchString(got) {
		t.Errorf("rolltop %s: %s", arguments, got)
	}
}

func TestWhatDoesNotGoWithSeveralContextsIsRefusedBeforeAnyRequest(t *testing.T) {
	// Neither context can be used, so there is no address to send anything to.
	const unusable = `
clusters: [{name: c, cluster: {}}]
contexts: [{name: prod-eu, context: {cluster: c}}, {name: prod-us, context: {cluster: c}}]`
	path := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(path, []byte(unusable), 0o600); err != nil {
		t.Fatal(err)
	}
	for arguments, want := range map[string]string{
		"undo web --yes":               "2 .*undo never spans clusters.*--context NAME",
		"restart -l a=b --yes":         "2 .*restart never spans clusters",
		"status web --undo-on-failure": "2 .*--undo-on-failure never spans clusters",
		"status web --revision 2":      "2 .*numbers its own revisions.*use -f",
		"status --context prod-eu":     "2 .*cannot go together",
		"status --token secret":        "2 .*--token is for one cluster",
		"status --contexts staging":    `2 .*no context in the kubeconfig matches "staging".*prod-eu and prod-us`,
		"status":                       `4 \? prod-eu +unknown.*\? prod-us +unknown`,
		"status web --wait -o json":    `4 .*"context": "prod-eu".*"unreachable".*"context": "prod-us"`,
	} {
		says(t, arguments+" --contexts prod-* --kubeconfig "+path, want)
	}
}

func TestTheStatusOfARecordingOfSeveralClusters(t *testing.T) {
	for arguments, want := range map[string]string{
		"":                   `1 .*prod-eu.*stuck.*FATAL.*✖ prod-eu +stuck.*\? prod-us +unknown +connection refused`,
		"--contexts *-us":    `4 .*was complete`,
		"--context prod-eu":  `1 .*prod-eu.*STUCK`,
		"--context prod-ap":  `2 .*no context in the recording matches "prod-ap"`,
		"-o json":            `1 \{\s+"version": 1,\s+"state": "stuck",\s+"clusters": .*"prod-eu".*"prod-us"`,
		"-o markdown":        `1 ## STUCK: 2 clusters.*FATAL`,
		"deploy/nothing-yet": `4 .*prod-eu: no such rollout`,
	} {
		says(t, "status --replay ../recording/testdata/version-2.rolltop "+arguments, want)
	}
}
