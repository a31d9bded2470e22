// Package recordings has a recording of each of the lab's scenarios, and what the scenario expects. With them,
// tests of rules and screens see real cluster behaviour and need no cluster.
package recordings

import (
	"bytes"
	"embed"
	"testing"

	"github.com/rolltop/rolltop/e2e/lab"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
)

//go:embed *.rolltop
var files embed.FS

// A Scenario is what the lab expects of a recording.
type Scenario = lab.Scenario

// Expectations returns every scenario's.
func Expectations(t testing.TB) []Scenario {
	t.Helper()
	all, err := lab.Scenarios()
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
func Open(t testing.TB, name string) *recording.Recording {
	t.Helper()
	played, err := recording.Read(bytes.NewReader(Bytes(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	return played
}

// Final returns the last picture of a recording, and its one verdict.
func Final(t testing.TB, name string) (*store.Snapshot, *model.Verdict) {
	t.Helper()
	snapshot := Open(t, name).Final
	if len(snapshot.Verdicts) != 1 {
		t.Fatalf("%s has %d rollouts", name, len(snapshot.Verdicts))
	}
	return snapshot, snapshot.Verdicts[0]
}
