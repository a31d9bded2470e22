package podspec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model/mask"
)

// Unmet says where a live template lacks what a manifest's template sets. The live one may have more: defaults, and
// what admission has added, such as a container, a variable or an image's digest. No value is quoted but an image.
func Unmet(wanted, live *corev1.PodTemplateSpec) []string {
	if wanted == nil {
		return nil
	}
	return unmet(nil, templateTree(wanted), templateTree(live))
}

func unmet(path []string, wanted, live tree) (differences []string) {
	differs := []string{placeOf(path) + " differs"}
	switch wanted := wanted.(type) {
	case nil:
		return nil
	case map[string]tree:
		fields, _ := live.(map[string]tree)
		for _, key := range slices.Sorted(maps.Keys(wanted)) {
			differences = append(differences, unmet(append(slices.Clip(path), key), wanted[key], fields[key])...)
		}
		return differences
	case []tree:
		items, _ := live.([]tree)
		if len(wanted) == 0 {
			return nil
		}
		if _, areObjects := wanted[0].(map[string]tree); areObjects {
			return unmetItems(path, wanted, items)
		}
		// A command line with more words is another one.
		if !slices.EqualFunc(wanted, items, func(a, b tree) bool { return unmet(path, a, b) == nil }) {
			return differs
		}
		return nil
	case string:
		held, _ := live.(string)
		isImage := path[len(path)-1] == "image" || path[len(path)-1] == "reference"
		switch {
		case held == wanted || isImage && strings.HasPrefix(held, wanted+"@") || mask.IsMasked(held): // as in a recording
			return nil
		case isImage:
			return []string{fmt.Sprintf("%s is %s, not %s", placeOf(path), held, wanted)}
		}
		return differs
	}
	if wanted != live {
		return differs
	}
	return nil
}

func unmetItems(path []string, wanted, live []tree) (differences []string) {
	nameOf := func(item tree) string {
		fields, _ := item.(map[string]tree)
		name, _ := fields["name"].(string)
		return name
	}
	for _, item := range wanted {
		name := nameOf(item)
		namesake := slices.IndexFunc(live, func(other tree) bool { return nameOf(other) == name })
		switch {
		case slices.ContainsFunc(live, func(other tree) bool { return unmet(path, item, other) == nil }):
		case name == "":
			differences = append(differences, placeOf(path)+" differs")
		case namesake < 0:
			differences = append(differences, placeOf(append(slices.Clip(path), name))+" is missing")
		default:
			differences = append(differences, unmet(append(slices.Clip(path), name), item, live[namesake])...)
		}
	}
	return slices.Compact(differences)
}

// placeOf gives a path as in "app env MODE".
func placeOf(path []string) string {
	isNoise := func(step string) bool {
		return step == "spec" || step == "metadata" || step == "containers" || step == "value"
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(path), isNoise), " ")
}
