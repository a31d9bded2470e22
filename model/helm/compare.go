package helm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// Differing returns the objects that two revisions do not have alike.
func Differing(a, b *Revision) (refs []model.Ref) {
	all := maps.Clone(a.Objects)
	maps.Copy(all, b.Objects)
	for _, ref := range slices.SortedFunc(maps.Keys(all), model.Ref.Compare) {
		if !bytes.Equal(a.Objects[ref], b.Objects[ref]) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// DifferingKeys names the keys of a ConfigMap or Secret whose values differ between two revisions.
func DifferingKeys(a, b *Revision, ref model.Ref) (keys []string) {
	values := func(r *Revision) map[string]string {
		var object struct{ Data, StringData, BinaryData map[string]string }
		_ = json.Unmarshal(r.Objects[ref], &object) // other kinds have no keys
		all := map[string]string{}
		for _, part := range []map[string]string{object.Data, object.BinaryData, object.StringData} {
			maps.Copy(all, part)
		}
		return all
	}
	was, is := values(a), values(b)
	all := maps.Clone(was)
	maps.Copy(all, is)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if was[key] != is[key] {
			keys = append(keys, key)
		}
	}
	return keys
}

// DifferingConfig returns the ConfigMaps and Secrets that a workload needs and that two revisions fill differently.
func DifferingConfig(a, b *Revision, workload model.Ref) (refs []model.Ref) {
	template := a.Template(workload)
	if template == nil {
		return nil
	}
	for _, required := range podspec.Requirements(workload.Namespace, &template.Spec) {
		if len(DifferingKeys(a, b, required.Ref)) > 0 {
			refs = append(refs, required.Ref)
		}
	}
	return refs
}

// SameTemplate reports whether two revisions give a workload the same pod template.
func SameTemplate(a, b *Revision, workload model.Ref) bool {
	return podspec.SameTemplate(a.Template(workload), b.Template(workload))
}

// OnlyTemplateDiffers reports whether a workload's pod template is all that two revisions differ in.
func OnlyTemplateDiffers(a, b *Revision, workload model.Ref) bool {
	return !slices.ContainsFunc(Differing(a, b), func(ref model.Ref) bool {
		return DiffersBeyondTemplate(a, b, ref) || ref != workload && !SameTemplate(a, b, ref)
	})
}

// DiffersBeyondTemplate reports whether an object differs in more than its pod template.
// Its labels do not count, since a chart puts its version in those of every object.
func DiffersBeyondTemplate(a, b *Revision, ref model.Ref) bool {
	rest := func(r *Revision) []byte {
		var object, metadata, spec map[string]json.RawMessage
		_ = json.Unmarshal(r.Objects[ref], &object) // a part that is missing counts as empty
		_ = json.Unmarshal(object["metadata"], &metadata)
		_ = json.Unmarshal(object["spec"], &spec)
		delete(object, "metadata")
		delete(object, "spec")
		delete(metadata, "labels")
		if template := r.Template(ref); template != nil && len(template.Spec.Containers) > 0 {
			delete(spec, "template")
		}
		encoded, _ := json.Marshal([]map[string]json.RawMessage{object, metadata, spec}) // it was read from JSON
		return encoded
	}
	return !bytes.Equal(rest(a), rest(b))
}

// RollbackHooks names the hooks that Helm runs when it goes back to the revision.
func (r *Revision) RollbackHooks() []string { return r.hooksOf("-rollback") }

// UpgradeHooks names the hooks that Helm runs when it upgrades to the revision.
func (r *Revision) UpgradeHooks() []string { return r.hooksOf("-upgrade") }

func (r *Revision) hooksOf(eventSuffix string) (hooks []string) {
	for _, hook := range r.Hooks {
		for _, event := range hook.Events {
			if strings.HasSuffix(event, eventSuffix) {
				hooks = append(hooks, event+" "+hook.Kind+" "+hook.Name)
			}
		}
	}
	return hooks
}
