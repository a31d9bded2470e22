package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/cli/textfile"
)

var extensions = []string{".yaml", ".yml", ".json"}

// Read finds the workloads in files and folders. The path "-" is stdin.
func Read(paths []string, recursive bool, stdin io.Reader) (workloads []Workload, err error) {
	read := func(name string, source io.Reader) error {
		found, err := readOne(source)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		workloads = append(workloads, found...)
		return nil
	}
	for _, root := range paths {
		switch {
		case root == "-":
			err = read("standard input", stdin)
		case strings.Contains(root, "://"):
			err = fmt.Errorf("%s is a URL, and rolltop talks only to the API server.\n"+
				"Pipe it in: curl URL | rolltop status -f -", root)
		default:
			err = eachFile(root, recursive, read)
		}
		if err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

func readOne(source io.Reader) ([]Workload, error) {
	content, err := textfile.Read(source, maxBytes)
	if err != nil {
		return nil, err
	}
	return workloadsIn(string(content))
}

func eachFile(root string, recursive bool, read func(string, io.Reader) error) error {
	info, err := os.Stat(root)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w.\nCheck the path", root, errors.Unwrap(err))
	}
	readFile := func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return fmt.Errorf("%w.\nCheck its permissions", err)
		}
		defer file.Close()
		return read(path, file)
	}
	if !info.IsDir() {
		return readFile(root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && path != "." && !recursive:
			return fs.SkipDir
		case entry.IsDir() || !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		return readFile(filepath.Join(root, path))
	})
}
