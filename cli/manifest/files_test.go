package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rolltop/rolltop/internal/fixtures/saved"
)

func TestManifestsAsPeopleHaveThem(t *testing.T) {
	const manifests = `# Source: chart
---
apiVersion: v1
kind: Secret
metadata: {name: web}
---
apiVersion: apps/v1
Kind: deployment
metadata:
  name: web
--- # a list
apiVersion: v1
kind: List
items:
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: data}}
  - {apiVersion: apps.kruise.io/v1, kind: StatefulSet, metadata: {name: theirs}}
---
apiVersion: example.test/v1
kind: Basket
metadata: {name: 42}
items: [apple, pear]
---
resources: [a.yaml]
`
	for form, content := range saved.Forms(manifests) {
		targets, err := Read([]string{"-"}, false, strings.NewReader(content))
		if err != nil || fmt.Sprint(targets) != "[deployment/web statefulset/db]" || targets[1].Namespace != "data" {
			t.Errorf("%s: %v, %v", form, targets, err)
		}
	}
}

func TestAManifestOverTheLimitIsRefused(t *testing.T) {
	_, err := Read([]string{"-"}, false, strings.NewReader(strings.Repeat("#\n", maxBytes/2+1)))
	if err == nil || !strings.Contains(err.Error(), "standard input: it is larger than the limit of 32 MiB") {
		t.Error(err)
	}
}

func TestAFolderOfManifests(t *testing.T) {
	folder := t.TempDir()
	for path, name := range map[string]string{"a.YML": "a", "notes.txt": "ignored", "deeper/b.yaml": "b"} {
		path = filepath.Join(folder, path)
		content := []byte("kind: Deployment\nmetadata: {name: " + name + "}")
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, content, 0o600) != nil {
			t.Fatal(path)
		}
	}
	for recursive, want := range map[bool]string{false: "[deployment/a]", true: "[deployment/a deployment/b]"} {
		if targets, err := Read([]string{folder}, recursive, nil); err != nil || fmt.Sprint(targets) != want {
			t.Errorf("%v, %v", targets, err)
		}
	}
}
