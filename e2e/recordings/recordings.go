// Package recordings has a recording of each of the lab's scenarios, and what the scenario expects. With them,
// tests of rules and screens see real cluster behaviour and need no cluster.
package recordings

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/kube/tape"
	"github.com/rolltop/rolltop/model"
)

//go:embed *.rolltop expected.json
var files embed.FS

// An Expectation is a scenario's fields. The lab's README describes them.
type Expectation struct {
	Name   string          `json:"name"`
	State  model.State     `json:"state"`
	Causes []model.CauseID `json:"causes"`
	Facts  []string        `json:"facts"`
	Wrong  []string        `json:"wrong"`
}

// Expectations returns every scenario's.
func Expectations(t testing.TB) (all []Expectation) {
	t.Helper()
	content, err := files.ReadFile("expected.json")
	if err == nil {
		err = json.Unmarshal(content, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// Bytes returns a recording as it is on disk.
func Bytes(t testing.TB, name string) []byte {
	t.Helper()
	content, err := files.ReadFile(name + ".rolltop")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// Open reads a recording.
func Open(t testing.TB, name string) *tape.Tape {
	t.Helper()
	recording, err := tape.Read(bytes.NewReader(Bytes(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

// Final returns the last picture of a recording, and its one verdict.
func Final(t testing.TB, name string) (*model.Snapshot, *model.Verdict) {
	t.Helper()
	snapshot := Open(t, name).Final
	if len(snapshot.Verdicts) != 1 {
		t.Fatalf("%s has %d rollouts", name, len(snapshot.Verdicts))
	}
	return snapshot, snapshot.Verdicts[0]
}

// Faults grades what rolltop said, as the lab's scenario check does.
func (e Expectation) Faults(said string) (faults []string) {
	// The namespace is named after the scenario, and would give the cause away.
	said = strings.Join(strings.Fields(strings.ReplaceAll(said, e.Name, "")), " ")
	for _, fact := range e.Facts {
		if !regexp.MustCompile("(?i)" + fact).MatchString(said) {
			faults = append(faults, fmt.Sprintf("lacks /%s/", fact))
		}
	}
	for _, claim := range e.Wrong {
		if regexp.MustCompile("(?i)" + claim).MatchString(said) {
			faults = append(faults, fmt.Sprintf("says %q", claim))
		}
	}
	return faults
}
