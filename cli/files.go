package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/rolltop/rolltop/model"
)

// journal appends an action to the local log.
func (a *app) journal(record model.ActionRecord) error {
	path := xdgPath("XDG_STATE_HOME", ".local/state", "actions.log")
	entry, err := json.Marshal(struct {
		Context string `json:"context"`
		model.ActionRecord
	}{a.config.Context, record})
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = write(path, os.O_APPEND, string(entry)+"\n")
	}
	if err != nil {
		return fmt.Errorf("the action is not in the local log: %w", err)
	}
	return nil
}

func write(path string, mode int, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

var notInFileName = regexp.MustCompile(`[^\w.-]`)

// saveReport writes a new file in the current folder, or in the temporary one if that is read-only.
func saveReport(name, report string) (path string, err error) {
	stem := fmt.Sprintf("rolltop-%.100s-%s", notInFileName.ReplaceAllString(name, "_"), time.Now().Format("20060102-150405"))
	for _, folder := range []string{".", os.TempDir()} {
		path = filepath.Join(folder, stem+".md")
		for n := 2; ; n++ {
			if err = write(path, os.O_EXCL, report); !errors.Is(err, fs.ErrExist) {
				break
			}
			path = filepath.Join(folder, fmt.Sprintf("%s-%d.md", stem, n))
		}
		if err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot save the report: %w", err)
}
