package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/cli/manifest"
	"github.com/rolltop/rolltop/cli/textfile"
)

const maxManifest = 32 << 20

var manifestExtensions = []string{".yaml", ".yml", ".json"}

// readWorkloads finds the workloads in files, folders and standard input.
func readWorkloads(paths []string, recursive bool, stdin io.Reader) (workloads []manifest.Workload, err error) {
	read := func(name string, source io.Reader) error {
		found, err := workloadsIn(source)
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
			err = eachManifestFile(root, recursive, read)
		}
		if err != nil {
			return nil, exit{exitUsage, err}
		}
	}
	if len(workloads) == 0 {
		return nil, unknown(fmt.Errorf("there is no Deployment, StatefulSet, DaemonSet or ReplicationController "+
			"in %s.\nCheck the path; -R looks in subfolders too", strings.Join(paths, ", ")))
	}
	return workloads, nil
}

func eachManifestFile(root string, recursive bool, read func(string, io.Reader) error) error {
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
		case entry.IsDir() || !slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		return readFile(filepath.Join(root, path))
	})
}

func workloadsIn(source io.Reader) ([]manifest.Workload, error) {
	content, err := textfile.Read(source, maxManifest)
	if err != nil {
		return nil, err
	}
	return manifest.Workloads(content)
}
