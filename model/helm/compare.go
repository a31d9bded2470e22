package helm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// SameManifest reports whether two revisions deploy the very same objects.
func SameManifest(a, b *Revision) bool {
	return maps.EqualFunc(a.Objects, b.Objects, func(x, y json.RawMessage) bool { return bytes.Equal(x, y) })
}

// Differs reports whether two revisions have an object with different content, or only one has it. Metadata does
// not count, since a chart puts its version in the labels of every object.
func Differs(a, b *Revision, ref model.Ref) bool {
	content := func(r *Revision) (fields map[string]json.RawMessage) {
		_ = json.Unmarshal(r.Objects[ref], &fields) // one that is missing has none
		delete(fields, "metadata")
		return fields
	}
	return !maps.EqualFunc(content(a), content(b), func(x, y json.RawMessage) bool { return bytes.Equal(x, y) })
}

// DifferingConfig returns the ConfigMaps and Secrets of which a pod reads a key that two revisions fill differently.
func DifferingConfig(a, b *Revision, namespace string, template *corev1.PodTemplateSpec) (refs []model.Ref) {
	for _, use := range podspec.ConfigUses(namespace, &template.Spec) {
		if slices.ContainsFunc(differingKeys(a, b, use.Ref), use.Reads) && !slices.Contains(refs, use.Ref) {
			refs = append(refs, use.Ref)
		}
	}
	return refs
}

func differingKeys(a, b *Revision, ref model.Ref) (keys []string) {
	values := func(r *Revision) map[string]string {
		var object struct{ Data, StringData, BinaryData map[string]string }
		_ = json.Unmarshal(r.Objects[ref], &object) // one that is missing has no keys
		all := map[string]string{}
		for _, part := range []map[string]string{object.Data, object.BinaryData, object.StringData} {
			maps.Copy(all, part)
		}
		return all
	}
	was, is := values(a), values(b)
	all := maps.Clone(was)
	maps.Copy(all, is)
	for key := range all {
		if was[key] != is[key] {
			keys = append(keys, key)
		}
	}
	return keys
}
