package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

const maxManifest = 32 << 20

// A manifest's parts stay raw until its kind is known, since other kinds can have anything there.
type manifest struct {
	APIVersion, Kind string
	Metadata, Items  json.RawMessage
}

// readManifests finds the workloads in files, folders and standard input.
func readManifests(paths []string, recursive bool, stdin io.Reader) (targets []model.Ref, err error) {
	read := func(name string, source io.Reader) error {
		found, err := workloadsIn(source)
		if targets = append(targets, found...); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	for _, root := range paths {
		if root == "-" {
			err = read("standard input", stdin)
		} else if strings.Contains(root, "://") {
			err = fmt.Errorf("%s is a URL, and rolltop talks only to the API server.\nPipe it in: curl URL | rolltop status -f -", root)
		} else {
			err = eachManifestFile(root, recursive, read)
		}
		if err != nil {
			return nil, exit{exitUsage, err}
		}
	}
	if len(targets) == 0 {
		return nil, unknown(fmt.Errorf("there is no Deployment, StatefulSet, DaemonSet or ReplicationController in %s.\nCheck the path; -R looks in subfolders too", strings.Join(paths, ", ")))
	}
	return targets, nil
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
		case entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			return nil
		}
		return readFile(filepath.Join(root, path))
	})
}

// readText reads a file as an editor or a shell may have saved it, up to a limit.
func readText(source io.Reader, limit int64) ([]byte, error) {
	decoded, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit+1))
	if int64(len(decoded)) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB.\nCheck that it is the right file", limit>>20)
	}
	return decoded, err
}

func workloadsIn(source io.Reader) (targets []model.Ref, err error) {
	content, err := readText(source, maxManifest)
	if err != nil {
		return nil, err
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(content), 4096)
	for number := 1; ; number++ {
		var document manifest
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return targets, nil
		}
		if err == nil {
			targets, err = document.appendWorkloads(targets)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d is not a manifest: %w.\nGive rolltop what you give kubectl apply, after any templating", number, err)
		}
	}
}

func (m manifest) appendWorkloads(targets []model.Ref) (_ []model.Ref, err error) {
	var items []manifest
	if itemKind, isList := strings.CutSuffix(strings.ToLower(m.Kind), "list"); isList && json.Unmarshal(m.Items, &items) == nil {
		for _, item := range items {
			item.Kind = cmp.Or(item.Kind, itemKind)
			if targets, err = item.appendWorkloads(targets); err != nil {
				return nil, err
			}
		}
	}
	tidy := func(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
	group, _, grouped := strings.Cut(tidy(m.APIVersion), "/")
	if !grouped {
		group = ""
	}
	kind, ok := kinds.Find(group, tidy(m.Kind))
	if !ok { // other projects have their own StatefulSet
		return targets, nil
	}
	var names struct{ Name, Namespace string }
	if err := json.Unmarshal(m.Metadata, &names); err != nil || names.Name == "" {
		return nil, fmt.Errorf("a %s has no metadata.name, or a name or namespace that needs quotes", kind)
	}
	target := model.Ref{Kind: kind, Namespace: tidy(names.Namespace), Name: tidy(names.Name)}
	if len(validation.IsDNS1123Subdomain(target.Name)) > 0 || target.Namespace != "" && len(validation.IsDNS1123Label(target.Namespace)) > 0 {
		return nil, fmt.Errorf("%q is not a valid name", text.Join("/", names.Namespace, names.Name))
	}
	return append(targets, target), nil
}
