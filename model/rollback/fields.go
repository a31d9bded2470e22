package rollback

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// A tree is decoded JSON.
type tree = any

// An object is one of any kind. It may hold credentials.
type object struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	raw               json.RawMessage
}

// parse returns nil for no object.
func parse(raw json.RawMessage) *object {
	if raw == nil {
		return nil
	}
	o := &object{raw: raw}
	_ = json.Unmarshal(raw, o) // a field of the wrong type is for the API server to refuse
	return o
}

func (o *object) uid() types.UID {
	if o == nil {
		return ""
	}
	return o.UID
}

func (o *object) tree() (t tree) {
	if o != nil {
		decoder := json.NewDecoder(bytes.NewReader(o.raw))
		decoder.UseNumber()
		_ = decoder.Decode(&t) // it has been read as JSON already
	}
	return t
}

// A field is a plain value, or a list whose items have no names, with the path to it.
type field struct {
	path  model.Path
	value string
}

// fields has an object's, by their paths as strings.
type fields map[string]field

func keyOf(path model.Path) string { return strings.Join(path, "\x00") }

// orderField ends the path of a field that holds the order of a list's names.
const orderField = "order"

func fieldsOf(t tree) fields {
	all := fields{}
	all.add(nil, t)
	return all
}

func (all fields) add(path model.Path, node tree) {
	if isServers(path) {
		return
	}
	set := func(path model.Path, value string) { all[keyOf(path)] = field{path, value} }
	switch node := node.(type) {
	case nil:
	case string:
		set(path, node)
	case map[string]tree:
		for name, member := range node {
			all.add(append(slices.Clip(path), name), member)
		}
	case []tree:
		names := namesOf(node)
		for i, name := range names {
			all.add(append(slices.Clip(path), name), node[i])
		}
		if len(names) > 1 {
			set(append(slices.Clip(path), orderField), strings.Join(names, ", "))
		} else if len(names) < len(node) {
			set(path, string(encode(node)))
		}
	default:
		set(path, string(encode(node)))
	}
}

// namesOf returns nil unless every item has a name of its own.
func namesOf(items []tree) (names []string) {
	for _, item := range items {
		members, _ := item.(map[string]tree)
		name, _ := members["name"].(string)
		if name == "" || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

// isServers is true of the fields that the API server keeps by itself.
func isServers(path model.Path) bool {
	switch {
	case len(path) == 1:
		return path[0] == "status" || path[0] == "apiVersion"
	case len(path) == 2 && path[0] == "metadata":
		return slices.Contains([]string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"}, path[1])
	case len(path) == 3 && path[0] == "metadata":
		return path[2] == appsv1.DeprecatedTemplateGeneration || path[2] == corev1.LastAppliedConfigAnnotation
	}
	return false
}

func encode(node tree) []byte {
	encoded, _ := json.Marshal(node) // it was read from JSON
	return encoded
}

// A fieldChange has the values as they are, unmasked.
type fieldChange struct {
	path     model.Path
	from, to string
}

func changesBetween(before, after *object) (changes []fieldChange) {
	was, is := fieldsOf(before.tree()), fieldsOf(after.tree())
	all := maps.Clone(was)
	maps.Copy(all, is)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		change := fieldChange{all[key].path, was[key].value, is[key].value}
		if change.from != change.to && !change.followsFromItems() {
			changes = append(changes, change)
		}
	}
	return changes
}

// followsFromItems is true of a list's order where items come or go, which their own fields tell.
func (c fieldChange) followsFromItems() bool {
	sorted := func(names string) []string { return slices.Sorted(strings.SplitSeq(names, ", ")) }
	isList := strings.Contains(c.from+c.to, ", ") && c.path[len(c.path)-1] == orderField && c.path[0] != "data"
	return isList && !slices.Equal(sorted(c.from), sorted(c.to))
}

func (c fieldChange) inTemplate() bool { return startsWith(c.path, model.Path{"spec", "template"}) }

func (c fieldChange) isLabel() bool { return startsWith(c.path, model.Path{"metadata", "labels"}) }

func startsWith(path, start model.Path) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}
