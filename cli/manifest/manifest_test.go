package manifest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func yamlFor(name string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name + "\n"
}

func jsonFor(name string) string {
	return `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "` + name + `"}}`
}

func listOf(items ...string) string {
	return `{"kind": "List", "items": [` + strings.Join(items, ",\n") + "]}"
}

func TestNoWorkloadIsOverlooked(t *testing.T) {
	a, b := yamlFor("a"), yamlFor("b")
	for form, content := range map[string]string{
		"after dots":           a + "...\n" + b,
		"after dots and CRLF":  strings.ReplaceAll(a+"... # end\n---\n"+b+"...", "\n", "\r\n"),
		"with only CR":         strings.ReplaceAll(a+"---\n"+b, "\n", "\r"),
		"joined with a BOM":    a + "\ufeff---\n\ufeff" + b,
		"joined at a marker":   a + "---" + b,
		"with a directive":     "%YAML 1.2\n---\n" + a + "---\n# nothing\n---\nnull\n---\n" + b,
		"on the marker's line": "--- " + jsonFor("a") + "\n--- {kind: Deployment, metadata: {name: b}}",
		"JSON after YAML":      a + "---\n# from a script\n" + jsonFor("b"),
		"a JSON stream":        jsonFor("a") + `{"kind": "Secret", "data": "\ud83d\ude00\/"}` + "\n\t" + jsonFor("b"),
		"lists in a list":      listOf(jsonFor("a"), "null", listOf(`{"kind": "Service"}`, jsonFor("b"))),
		"a typed list":         `{"kind": "DeploymentList", "items": [{"metadata": {"name": "a"}}, ` + jsonFor("b") + "]}",
		"a list of no kind":    `{"items": [` + jsonFor("a") + "," + jsonFor("b") + "]}",
		"merged":               "kind: List\nitems:\n- &a " + jsonFor("a") + "\n- <<: [*a]\n  metadata: {name: b}",
		"a harmless repeat":    "kind: Deployment\n" + a + "---\nmetadata: {name: overwritten}\n" + b,
		"markers in a string":  a + "notes: |\n  ---\n  ...\n  kind: Deployment\n---\n" + b,
		"among strangers": a + "---\n{apiVersion: x.test/v1, kind: AllowList, items: [a, {kind: 1}]}\n---\n" +
			"{apiVersion: x.test/v1, kind: StatefulSetList, items: [{metadata: {name: c}}]}\n---\nimage: a\n---\n" + b,
	} {
		workloads, err := Workloads([]byte(content))
		if got := fmt.Sprint(workloads); err != nil || got != "[deployment/a deployment/b]" {
			t.Errorf("%s: %s, %v", form, got, err)
		}
	}
}

func TestImages(t *testing.T) {
	const spec = "spec: {template: {spec: {initContainers: [{name: i, image: 'r/I:1'}], containers: [%s]}}}"
	workloads, err := Workloads([]byte(yamlFor("a") + fmt.Sprintf(spec, "{name: app, image: r/a}, {name: patched}, 7")))
	if err != nil || fmt.Sprint(workloads[0].Images) != "map[app:r/a i:r/I:1]" {
		t.Errorf("%#v, %v", workloads, err)
	}
	workloads, err = Workloads([]byte(`{"kind": "Deployment", "metadata": {"labels": {}, "name": "a", "namespace": "n"},
		"spec": {"template": {"spec": {"initContainers": [{"name": "i", "env": [], "image": "r/I:1"}],
		"containers": [{"name": "app", "image": "r/a"}]}}}}`))
	if err != nil || fmt.Sprint(workloads[0].Images) != "map[app:r/a i:r/I:1]" || workloads[0].Namespace != "n" {
		t.Errorf("%#v, %v", workloads, err)
	}
}

var goWords = regexp.MustCompile(`unmarshal|Go value|\binterface\b|map\[|\*?\w+\.[A-Z]\w+|!!`)

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	a := yamlFor("a")
	for content, want := range map[string]string{
		a + yamlFor("b"):                          "line 6: kind is on line 2 too, so two objects run together",
		"---\n" + a + "\nKind: Service\n":         "line 7: kind is on line 3 too",
		"kind: List\nitems: []\nitems: []":        "line 3: items is on line 2 too",
		jsonFor("a") + "\n" + a:                   "line 1: what follows this document is not JSON",
		listOf(jsonFor("a"), `"oops"`):            "line 2: this is not a Kubernetes object",
		listOf(jsonFor("a"), `{"kind": 7}`):       "line 2: the kind and the apiVersion must each be one word",
		listOf(`{"apiVersion": "apps/v1"}`):       "line 1: this object has no kind",
		"kind: List\nitems:\n  kind: Deployment":  "line 3: the items of a List must each begin with a dash",
		"\n[" + jsonFor("a") + "]":                "line 2: this is an array",
		"- kind: Deployment":                      "line 1: this is an array",
		a + "---\nError: chart not found: x":      "line 6: this is not valid YAML or JSON",
		"just words":                              "line 1: this is not a Kubernetes object",
		"kind: Service\n---\nkind: Deployment\n":  "line 3: a Deployment has no metadata.name",
		"kind: Deployment\nmetadata: [web]":       "line 1: a Deployment has no metadata.name",
		"kind: Deployment\nmetadata:\n\tname: a":  "line 3: this is not valid YAML or JSON: it is indented with a tab",
		yamlFor("$APP"):                           `line 4: "$APP" is not a valid name`,
		yamlFor("42"):                             "line 4: a Deployment has a name or namespace that needs quotes",
		yamlFor("{{ .Name }}"):                    "after any templating",
		strings.Replace(a, "ment", "mnet", 1):     `line 1: Kubernetes has no kind "Deploymnet" in "apps/v1"`,
		strings.Replace(a, "apps", "app", 1):      `line 1: Kubernetes has no kind "Deployment" in "app/v1"`,
		`{"kind": "Deployment", "metadata": {"na`: "this is not valid YAML or JSON",
	} {
		_, err := Workloads([]byte(content))
		if err == nil || !strings.Contains(err.Error(), want) || goWords.MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

// A hugeFile could take far more memory or time than its size suggests.
type hugeFile struct {
	name, content string
	// limit is in the error, unless the file is read.
	limit string
}

func hugeFiles() []hugeFile {
	laughs := "kind: List\nitems:\n- &l0 " + jsonFor("a") + "\n"
	for i := range 40 {
		laughs += fmt.Sprintf("- &l%d {kind: List, items: [*l%d, *l%[2]d]}\n", i+1, i)
	}
	nested := strings.Repeat(`{"kind": "List", "items": [`, 4000) + jsonFor("a") + strings.Repeat("]}", 4000)
	longString := "text: &text " + strings.Repeat("x", 1<<20) + "\n"
	return []hugeFile{
		{"an aliased string", yamlFor("a") + longString + "copies:\n" + strings.Repeat("- *text\n", 900), ""},
		{"aliased lists", laughs, "aliases add more than the limit of 3,000,000 values"},
		{"a list in itself", "&list {kind: List, items: [*list]}", "limit of 1,000 levels"},
		{"merged into itself", "&a {<<: *a}", "limit of 1,000 levels"},
		{"nested JSON", nested, "limit of 1,000 levels"},
		{"nested YAML", "# a comment\n" + nested, "limit of 1,000 levels"},
		{"tiny documents", strings.Repeat("{}", maxDocuments+1), "limit of 250,000 documents"},
		{"dense JSON", listOf(strings.Repeat("{},", maxValues) + "{}"), "limit of 3,000,000 values"},
		{"dense YAML", "kind: List\nitems:\n" + strings.Repeat("-\n", maxValues), "limit of 3,000,000 values"},
	}
}

func TestAHugeFileIsReadOrRefusedWithItsLimit(t *testing.T) {
	for _, file := range hugeFiles() {
		workloads, err := Workloads([]byte(file.content))
		isRead, namesLimit := len(workloads) == 1, strings.Contains(fmt.Sprint(err), file.limit)
		if isRead != (file.limit == "") || !namesLimit {
			t.Errorf("%s: %v, %v", file.name, workloads, err)
		}
	}
}

func FuzzWorkloads(f *testing.F) {
	f.Add(yamlFor("a") + "...\n" + listOf(jsonFor("b"), "null"))
	f.Add("kind: List\nitems:\n- &a " + jsonFor("a") + "\n- <<: [*a]\n  spec: {template: {spec: {containers: [*a]}}}")
	f.Fuzz(func(t *testing.T, content string) {
		_, err := Workloads([]byte(content))
		if err != nil && (!strings.HasPrefix(err.Error(), "line ") || !strings.Contains(err.Error(), ".\n")) {
			t.Errorf("the error lacks a place or a next step: %v", err)
		}
	})
}

func BenchmarkHugeFiles(b *testing.B) {
	const workloads = 50_000
	item := "- " + jsonFor("a") + "\n"
	files := append(hugeFiles(),
		hugeFile{name: "many documents", content: strings.Repeat(yamlFor("a")+"---\n", workloads)},
		hugeFile{name: "a long YAML List", content: "kind: List\nitems:\n" + strings.Repeat(item, workloads)},
		hugeFile{name: "a long JSON List", content: listOf(strings.Repeat(jsonFor("a")+",", workloads) + "null")},
	)
	for _, file := range files {
		content := []byte(file.content)
		b.Run(file.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				_, _ = Workloads(content)
			}
		})
	}
}
