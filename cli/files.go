package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rolltop/rolltop/model"
)

// xdgPath returns a path in one of the XDG folders, or nothing if there is no home to put it in.
func xdgPath(variable, inHome, name string) string {
	if folder := os.Getenv(variable); filepath.IsAbs(folder) {
		return filepath.Join(folder, "rolltop", name)
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, inHome, "rolltop", name)
	}
	return ""
}

// journal appends an action to the local log.
func (c *cluster) journal(record model.ActionRecord) error {
	path := xdgPath("XDG_STATE_HOME", ".local/state", "actions.log")
	entry, err := json.Marshal(struct {
		Context string `json:"context"`
		model.ActionRecord
	}{c.name(), record})
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = writeFile(path, os.O_APPEND, string(entry)+"\n")
	}
	if err != nil {
		return fmt.Errorf("the action is not in the local log: %w", err)
	}
	return nil
}

func writeFile(path string, mode int, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
