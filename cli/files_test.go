package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
)

// Scripts read the log, so an action must be written as version 1 wrote it, after what is already there.
func TestTheActionLogKeepsItsFormatAndItsPast(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	past, err := os.ReadFile("testdata/actions-version-1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	path := xdgPath("XDG_STATE_HOME", "", "actions.log")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, past, 0o600)); err != nil {
		t.Fatal(err)
	}
	c := cluster{config: &kube.Config{Context: "lab"}}
	for line := range bytes.Lines(past) {
		var record model.ActionRecord
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		if err := c.journal(record); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, bytes.Repeat(past, 2)) {
		t.Errorf("the log is:\n%s\nwant this twice:\n%s", got, past)
	}
}
