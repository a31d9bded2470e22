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
		"after dots and CRLF":  strings.ReplaceAll(a+"... # end\n---\n"+b+"...", "\n", "\r\n"),
		"with only CR":         strings.ReplaceAll(a+"---\n"+b, "\n", "\r"),
		"joined with a BOM":    a + "\ufeff---\n\ufeff" + b,
		"with blank documents": "---\n" + a + "---\n# nothing\n---\nnull\n---\n---\n" + b + "---\n",
		"in flow style":        "{kind: Deployment, metadata: {name: a}}\n---\n" + jsonFor("b"),
		"YAML after JSON":      jsonFor("a") + "\n" + b,
		"a repeated field":     a + "---\nmetadata: {name: overwritten}\n" + b,
		"JSON after YAML":      a + "---\n# from a script\n" + jsonFor("b"),
		"a JSON stream":        jsonFor("a") + `{"kind": "Secret", "data": "\ud83d\ude00\/"}` + "\n\t" + jsonFor("b"),
		"lists in a list":      listOf(jsonFor("a"), "null", listOf(`{"kind": "Service"}`, jsonFor("b"))),
		"a typed list":         `{"kind": "DeploymentList", "items": [{"metadata": {"name": "a"}}, ` + jsonFor("b") + "]}",
		"a list of no kind":    `{"items": [` + jsonFor("a") + "," + jsonFor("b") + "]}",
		"merged":               "kind: List\nitems:\n- &a " + jsonFor("a") + "\n- <<: [*a]\n  metadata: {name: b}",
		"markers in a string":  a + "notes: |\n  ---\n  ...\n  kind: Deployment\n---\n" + b,
		"among strangers": a + "---\n{apiVersion: x.test/v1, kind: AllowList, items: [a, {kind: 1}]}\n---\n" +
			"{apiVersion: x.test/v1, kind: StatefulSetList, items: [{metadata: {name: c}}]}\n---\nimage: a\n---\n" + b,
	} {
		workloads, err := workloadsIn(content)
		if got := fmt.Sprint(workloads); err != nil || got != "[deployment/a deployment/b]" {
			t.Errorf("%s: %s, %v", form, got, err)
		}
	}
}

func TestTheTemplateIsReadThoughAPartOfItIsNot(t *testing.T) {
	images := func(w Workload) string {
		return w.Template.Spec.InitContainers[0].Image + " " + w.Template.Spec.Containers[0].Image
	}
	const spec = "spec: {template: {spec: {initContainers: [{name: i, image: 'r/I:1'}], containers: [%s]}}}"
	workloads, err := workloadsIn(yamlFor("a") + fmt.Sprintf(spec, "{name: app, image: r/a}, {name: patched}, 7"))
	if err != nil || images(workloads[0]) != "r/I:1 r/a" {
		t.Errorf("%#v, %v", workloads, err)
	}
	workloads, err = workloadsIn(`{"kind": "Deployment", "metadata": {"labels": {}, "name": "a", "namespace": "n"},
		"spec": {"template": {"spec": {"initContainers": [{"name": "i", "env": [], "image": "r/I:1"}],
		"containers": [{"name": "app", "image": "r/a"}]}}}}`)
	if err != nil || images(workloads[0]) != "r/I:1 r/a" || workloads[0].Namespace != "n" {
		t.Errorf("%#v, %v", workloads, err)
	}
}

var goWords = regexp.MustCompile(`unmarshal|Go value|\binterface\b|map\[|\*?\w+\.[A-Z]\w+|!!`)

func TestAFaultIsNamedWithItsPlace(t *testing.T) {
	a := yamlFor("a")
	for content, want := range map[string]string{
		a + yamlFor("b"):                          "line 6: kind is on line 2 too, so two objects run together",
		a + "...\n" + yamlFor("b"):                "line 7: kind is on line 2 too",
		"---\n" + a + "\nKind: Service\n":         "line 7: kind is on line 3 too",
		"kind: List\nitems: []\nitems: []":        "line 3: items is on line 2 too",
		a + "---" + yamlFor("b"):                  "document 1 is not valid YAML or JSON",
		"--- " + jsonFor("a"):                     "document 1 is not valid YAML or JSON",
		"%YAML 1.2\n---\n" + a:                    "document 1 is not valid YAML or JSON",
		listOf(jsonFor("a"), `"oops"`):            "document 1: item 2: this is not a Kubernetes object",
		listOf(jsonFor("a"), `{"kind": 7}`):       "document 1: item 2: the kind and the apiVersion must each be one word",
		listOf(`{"apiVersion": "apps/v1"}`):       "document 1: item 1: this object has no kind",
		"kind: List\nitems:\n  kind: Deployment":  "document 1: the items of a List must each begin with a dash",
		"\n[" + jsonFor("a") + "]":                "document 1: this is an array",
		"- kind: Deployment":                      "document 1: this is an array",
		a + "---\nError: chart not found: x":      "document 2 is not valid YAML or JSON",
		"just words":                              "document 1: this is not a Kubernetes object",
		"kind: Service\n---\nkind: Deployment\n":  "document 2: a Deployment has no metadata.name",
		"kind: Deployment\nmetadata: [web]":       "document 1: a Deployment has no metadata.name",
		"kind: Deployment\nmetadata:\n\tname: a":  "document 1 is not valid YAML or JSON: line 3: it is indented with a tab",
		yamlFor("$APP"):                           `document 1: "$APP" is not a valid name`,
		yamlFor("42"):                             "document 1: a Deployment has a name or namespace that needs quotes",
		yamlFor("{{ .Name }}"):                    "after any templating",
		strings.Replace(a, "ment", "mnet", 1):     `document 1: Kubernetes has no kind "Deploymnet" in "apps/v1"`,
		strings.Replace(a, "apps", "app", 1):      `document 1: Kubernetes has no kind "Deployment" in "app/v1"`,
		`{"kind": "Deployment", "metadata": {"na`: "document 1 is not valid YAML or JSON",
	} {
		_, err := workloadsIn(content)
		if err == nil || !strings.Contains(err.Error(), want) || goWords.MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestAnErrorQuotesNoValue(t *testing.T) {
	for _, content := range []string{"data:\n  null: opensesame", "data: !!int opensesame", "--- opensesame", "a: *opensesame"} {
		if _, err := workloadsIn(content); err == nil || strings.Contains(err.Error(), "opensesame") {
			t.Errorf("%q: %v", content, err)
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
	nested := strings.Repeat(`{"kind": "List", "items": [`, 6000) + jsonFor("a") + strings.Repeat("]}", 6000)
	longString := "text: &text " + strings.Repeat("x", 1<<20) + "\n"
	return []hugeFile{
		{"an aliased string", yamlFor("a") + longString + "copies:\n" + strings.Repeat("- *text\n", 900), "limit of 32 MiB"},
		{"a few aliases", yamlFor("a") + longString + "copies: [*text, *text]", ""},
		{"aliased lists", laughs, "aliases add more than the limit of 32 MiB"},
		{"a list in itself", "&list {kind: List, items: [*list]}", "not valid YAML"},
		{"merged into itself", "&a {<<: *a}", "not valid YAML"},
		{"nested JSON", nested, "exceeded max depth"},
		{"nested YAML", "# a comment\n" + nested, "exceeded max depth of 10000"},
		{"tiny documents", strings.Repeat("{}", maxDocuments+1), "limit of 250,000 documents"},
		{"blank documents", strings.Repeat("#\n---\n", maxDocuments+1), "limit of 250,000 documents"},
		{"dense JSON", listOf(strings.Repeat("{},", maxValues) + "{}"), "limit of 3,000,000 values"},
		{"dense YAML", "kind: List\nitems:\n" + strings.Repeat("-\n", maxValues), "limit of 3,000,000 values"},
	}
}

func TestAHugeFileIsReadOrRefusedWithItsLimit(t *testing.T) {
	for _, file := range hugeFiles() {
		workloads, err := workloadsIn(file.content)
		isRead, namesLimit := len(workloads) == 1, strings.Contains(fmt.Sprint(err), file.limit)
		if isRead != (file.limit == "") || !namesLimit {
			t.Errorf("%s: %v, %v", file.name, workloads, err)
		}
	}
}

var startsWithPlace = regexp.MustCompile(`^(line \d|document \d|its? )`)

func FuzzWorkloads(f *testing.F) {
	f.Add(yamlFor("a") + "...\n" + listOf(jsonFor("b"), "null"))
	f.Add("kind: List\nitems:\n- &a " + jsonFor("a") + "\n- <<: [*a]\n  spec: {template: {spec: {containers: [*a]}}}")
	f.Fuzz(func(t *testing.T, content string) {
		_, err := workloadsIn(content)
		if err != nil && (!startsWithPlace.MatchString(err.Error()) || !strings.Contains(err.Error(), ".\n")) {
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
		content := file.content
		b.Run(file.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				_, _ = workloadsIn(content)
			}
		})
	}
}
