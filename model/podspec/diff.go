// Package podspec reads pod templates: how two differ, what one requires, and whether it fits a node.
package podspec

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/mask"
)

// Secrecy says whether values that look like credentials are shown.
type Secrecy bool

// The choices.
const (
	Masked   Secrecy = false
	Revealed Secrecy = true
)

// A tree is decoded JSON. Comparing trees covers every field, including those that Kubernetes adds later.
type tree = any

// Diff compares two pod templates in a person's terms: quantities by value, and lists by name.
func Diff(from, to *corev1.PodTemplateSpec, secrecy Secrecy) []model.Difference {
	if from == nil || to == nil {
		return nil
	}
	before, after := templateTree(from), templateTree(to)
	if secrecy == Masked {
		mask.Tree([]tree{before, after}) // together, so that what is a credential in one is hidden in both
	}
	var d differ
	d.compare(nil, before, after)
	// Images first: they are what people release.
	slices.SortStableFunc(d.changes, func(a, b model.Difference) int { return rank(a) - rank(b) })
	return d.changes
}

// listOrder ends the path of a list whose items have only changed places.
const listOrder = "order"

// MayLeaveNoWriter reports whether changes only remove fields or reorder lists. Their writer gains no field, so
// managedFields may still show the one before.
func MayLeaveNoWriter(changes []model.Difference) bool {
	setsField := func(c model.Difference) bool { return c.To != "" && c.Path[len(c.Path)-1] != listOrder }
	return len(changes) > 0 && !slices.ContainsFunc(changes, setsField)
}

func rank(c model.Difference) int {
	switch {
	case c.Path.IsImage():
		return 0
	case c.Container != "":
		return 1
	}
	return 2
}

func templateTree(template *corev1.PodTemplateSpec) (t tree) {
	bare := withoutHash(template)
	bare.Spec.DeprecatedServiceAccount = "" // a copy of serviceAccountName
	encoded, _ := json.Marshal(bare)        // API types always encode
	_ = json.Unmarshal(encoded, &t)
	return t
}

type differ struct{ changes []model.Difference }

func (d *differ) compare(path []string, from, to tree) {
	if sameTree(from, to) || sameQuantity(path, from, to) {
		return
	}
	fromParts, fromOrder := parts(path, from)
	toParts, toOrder := parts(path, to)
	bothSplit := fromParts != nil && toParts != nil
	oneSided := from == nil && toParts != nil || to == nil && fromParts != nil
	if isLeaf(path) || !bothSplit && (!oneSided || !isGroup(path)) {
		d.add(path, phrase(path, from), phrase(path, to))
		return
	}
	for _, name := range fromOrder {
		if _, kept := toParts[name]; !kept {
			toOrder = append(toOrder, name)
		}
	}
	before := len(d.changes)
	for _, name := range toOrder {
		d.compare(append(slices.Clip(path), name), fromParts[name], toParts[name])
	}
	switch _, isList := from.([]any); {
	case len(d.changes) > before:
	case oneSided: // an empty object is a change to the controller, if not to a person
		d.add(path, phrase(path, from), phrase(path, to))
	case isList && !slices.Equal(fromOrder, toOrder):
		d.add(append(slices.Clip(path), listOrder), strings.Join(fromOrder, ", "), strings.Join(toOrder, ", "))
	}
}

func (d *differ) add(path []string, from, to string) {
	container, field := fieldName(path)
	d.changes = append(d.changes, model.Difference{Path: path, Container: container, Field: field, From: from, To: to})
}

// parts splits an object, or a list whose items have distinct names. It returns nil for anything else.
func parts(path []string, node tree) (byName map[string]tree, order []string) {
	switch node := node.(type) {
	case map[string]any:
		return node, slices.Sorted(maps.Keys(node))
	case []any:
		key := "name"
		if path[len(path)-1] == "volumeMounts" {
			key = "mountPath"
		}
		byName = map[string]tree{}
		for _, item := range node {
			fields, _ := item.(map[string]any)
			name, _ := fields[key].(string)
			if _, repeated := byName[name]; name == "" || repeated {
				return nil, nil
			}
			rest := maps.Clone(fields)
			delete(rest, key)
			byName[name], order = rest, append(order, name)
		}
	}
	return byName, order
}

// isGroup reports whether a field that appears or disappears is better told member by member.
func isGroup(path []string) bool {
	return slices.Contains([]string{
		"metadata", "labels", "annotations", "containers", "initContainers", "env", "resources", "limits", "requests",
		"volumes", "volumeMounts", "nodeSelector", "securityContext",
	}, path[len(path)-1])
}

func isLeaf(path []string) bool {
	return len(path) > 2 && slices.Contains([]string{"env", "volumes", "volumeMounts"}, path[len(path)-2])
}

// sameTree is reflect.DeepEqual for decoded JSON, and several times as fast.
func sameTree(a, b tree) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isObject := b.(map[string]any)
		return isObject && maps.EqualFunc(a, b, sameTree)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, sameTree)
	}
	return a == b
}

func sameQuantity(path []string, from, to tree) bool {
	a, _ := from.(string)
	b, _ := to.(string)
	if !slices.Contains(path, "resources") {
		return false
	}
	x, errX := resource.ParseQuantity(a)
	y, errY := resource.ParseQuantity(b)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
