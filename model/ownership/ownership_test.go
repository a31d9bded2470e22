package ownership

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/rolltop/rolltop/model/podspec"
)

// entry gives a manager some fields. A plain word is a field of the template.
func entry(manager string, fields ...string) metav1.ManagedFieldsEntry {
	set := fieldpath.NewSet()
	for _, field := range fields {
		switch field {
		case "paused":
			set.Insert(fieldpath.MakePathOrDie("spec", "paused"))
		case podspec.RestartAnnotation:
			set.Insert(restartedAt)
		default:
			set.Insert(fieldpath.MakePathOrDie("spec", "template", field))
		}
	}
	e := Entries{{Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate}}
	if manager == "helm" || manager == "injector" {
		e[0].Operation = metav1.ManagedFieldsOperationApply
	}
	e.setFields(0, set)
	return e[0]
}

func TestEachFieldGoesWhereTheNextDeployExpectsIt(t *testing.T) {
	const stamp = podspec.RestartAnnotation
	for name, c := range map[string]struct{ before, after, want Entries }{
		"changed and restored fields go to the applier": {
			Entries{entry("injector", "x"), entry("helm", "name", "image")},
			Entries{entry("injector", "x"), entry("helm", "name"), entry("rolltop", "image", "env")},
			Entries{entry("injector", "x"), entry("helm", "name", "image", "env")},
		},
		"another writer's field goes to nobody": {
			Entries{entry("helm", "name"), entry("kubectl-set", "limits")},
			Entries{entry("helm", "name"), entry("rolltop", "limits")},
			Entries{entry("helm", "name")},
		},
		"a pause and a restart stay": {
			Entries{entry("helm", "name")},
			Entries{entry("helm", "name"), entry("rolltop", "paused", stamp)},
			Entries{entry("helm", "name"), entry("rolltop", "paused", stamp)},
		},
		"unless the chart sets them": {
			Entries{entry("helm", "name", "paused", stamp)},
			Entries{entry("helm", "name"), entry("rolltop", "paused", stamp)},
			Entries{entry("helm", "name", "paused", stamp)},
		},
		"with no applier nothing moves": {
			Entries{entry("kubectl-create", "name", "image")},
			Entries{entry("kubectl-create", "name"), entry("rolltop", "image")},
			Entries{entry("kubectl-create", "name"), entry("rolltop", "image")},
		},
	} {
		got, moved := c.after.HandBack(c.before)
		if show(got) != show(c.want) || moved != (show(c.after) != show(c.want)) || got.HasOrphans() {
			t.Errorf("%s: moved is %t, and it gives\n%s", name, moved, show(got))
		}
	}
	if !(Entries{entry("helm", "name"), entry("rolltop", "image")}).HasOrphans() {
		t.Error("an image that is left with rolltop is not noticed")
	}
}

func show(entries Entries) (shown string) {
	for i, e := range entries {
		shown += fmt.Sprintln(e.Manager, entries.fields(i))
	}
	return shown
}

func TestTheLastAppliedConfigurationFollowsAnUndo(t *testing.T) {
	asJSON := func(document string) []byte {
		converted, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		return converted
	}
	for _, c := range []struct{ applied, before, after, want string }{
		{`{image: v2}`, `{image: v2, dns: x}`, `{image: v1, dns: x}`, `{image: v1}`},
		{`{a: 1, b: 2}`, `{a: 1, b: 2}`, `{a: 1, c: 9007199254740993}`, `{a: 1, c: 9007199254740993}`},
		{`{a: 1}`, `{a: 1, limits: {cpu: 2}}`, `{a: 1, limits: {cpu: 1}}`, `{a: 1}`},
		{`{a: 1}`, `{a: 1, labels: {x: theirs}}`, `{a: 1, labels: {x: theirs, z: back}}`, `{a: 1, labels: {z: back}}`},
		{
			`{env: [{name: A, value: bad}]}`, `{env: [{name: A, value: bad}, {name: THEIRS, value: b}]}`,
			`{env: [{name: OLD}, {name: A, valueFrom: {key: k}}, {name: THEIRS, value: a}]}`,
			`{env: [{name: OLD}, {name: A, valueFrom: {key: k}}]}`,
		},
		{
			`{m: [{name: v, mountPath: /a}]}`, `{m: [{name: v, mountPath: /a}]}`,
			`{m: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}`,
			`{m: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]}`,
		},
		{`{args: [a, b]}`, `{args: [a, b]}`, `{args: [a]}`, `{args: [a]}`},
	} {
		got := CarryOver(string(asJSON(c.applied)), asJSON(c.before), asJSON(c.after))
		if want := string(asJSON(c.want)); strings.TrimSpace(got) != want || !json.Valid([]byte(got)) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
	if got := CarryOver("not JSON", []byte(`{}`), []byte(`{"a": 1}`)); got != "not JSON" {
		t.Errorf("what cannot be read became %s", got)
	}
}
