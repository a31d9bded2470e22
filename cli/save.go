package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

var notInFileName = regexp.MustCompile(`[^\w.-]`)

// saveReport writes a new file in the current folder, or in the temporary one if that is read-only.
func saveReport(name, report string) (path string, err error) {
	stem := fmt.Sprintf("rolltop-%.100s-%s", notInFileName.ReplaceAllString(name, "_"), time.Now().Format("20060102-150405"))
	for _, folder := range []string{".", os.TempDir()} {
		path = filepath.Join(folder, stem+".md")
		for n := 2; ; n++ {
			if err = writeFile(path, os.O_EXCL, report); !errors.Is(err, fs.ErrExist) {
				break
			}
			path = filepath.Join(folder, fmt.Sprintf("%s-%d.md", stem, n))
		}
		if err == nil {
			return path, nil
		}
		_ = os.Remove(path) // a full disk would leave it empty
	}
	return "", fmt.Errorf("cannot save the report: %w", err)
}
