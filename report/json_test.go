package report

import (
	"bytes"
	"encoding"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
)

// fieldsOf lists each path in the JSON of a type, with what it holds and whether it may be left out.
func fieldsOf(path string, t reflect.Type, optional bool, fields map[string]string) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	holds := "number"
	switch {
	case t.Kind() == reflect.String || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		holds = "string"
	case t.Kind() == reflect.Bool:
		holds = "boolean"
	case t.Kind() == reflect.Slice:
		holds = "array"
		fieldsOf(path+"[]", t.Elem(), false, fields)
	case t.Kind() == reflect.Struct:
		holds = "object"
		for _, field := range reflect.VisibleFields(t) {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !field.Anonymous {
				fieldsOf(path+"."+name, field.Type, strings.HasPrefix(options, "omit"), fields)
			}
		}
	}
	if optional {
		holds += ", optional"
	}
	fields[path] = holds
}

// Scripts rely on the fields in that file. One may be added to it, but none is ever changed or removed.
func TestTheJSONKeepsItsFields(t *testing.T) {
	promised, err := os.ReadFile("testdata/json-fields.txt")
	if err != nil {
		t.Fatal(err)
	}
	fields := map[string]string{}
	fieldsOf("", reflect.TypeFor[jsonReport](), false, fields)
	for row := range strings.Lines(string(promised)) {
		path, want, _ := strings.Cut(strings.TrimSpace(row), " ")
		if fields[path] != want {
			t.Errorf("%s is %q, want %q", path, fields[path], want)
		}
	}
}

func TestTheJSONHasEmptyListsAndNoNulls(t *testing.T) {
	for name, state := range map[string]string{"crash-bad-env": "stuck", "healthy": "complete"} {
		report, v := reportOf(t, name)
		var out bytes.Buffer
		if err := report.JSON(&out); err != nil {
			t.Fatal(err)
		}
		var parsed struct {
			Version  int
			Rollouts []struct{ Kind, State string }
		}
		err := json.Unmarshal(out.Bytes(), &parsed)
		if err != nil || parsed.Version != 1 || strings.Contains(out.String(), ": null") {
			t.Fatalf("%v: %s", err, &out)
		}
		if got := parsed.Rollouts[0]; got.Kind != string(v.Kind) || got.State != state {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
