package timeline

import (
	"path"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// MostConfigByName is how many ConfigMaps and Secrets are worth a request each.
const MostConfigByName = 12

// A ConfigWrite is one tool's last write to a ConfigMap or Secret that pods read. Only metadata is read, so no value
// is ever known.
type ConfigWrite struct {
	model.Ref
	model.Edit
	// Keys are those that the tool has set and the pods read. No metadata tells which of them this write changed.
	Keys []string
	// Created says that the write made the object, as when it is deleted and made again.
	Created bool
	// Unsure says that it may have left alone all that the pods read, and changed only a label, say.
	Unsure bool
	// uses are those that read any of Keys.
	uses []podspec.ConfigUse
}

// NeedConfig asks for one ConfigMap or Secret. A Secret's data stays on the server.
func NeedConfig(ref model.Ref) model.Need {
	need := model.NeedObjects(ref)
	need.MetadataOnly = ref.Kind == model.Secret
	return need
}

// ConfigWrites returns the writes to an object that bear on some uses of it, oldest first. It passes over tools that
// own only labels, annotations, keys that nothing reads, or certificates that rotate under the running program.
func ConfigWrites(object model.Object, uses []podspec.ConfigUse) (writes []*ConfigWrite) {
	for _, entry := range object.GetManagedFields() {
		if entry.Time == nil {
			continue
		}
		fields, known := model.ConfigFieldsOf(entry)
		write := &ConfigWrite{
			Ref: uses[0].Ref, Edit: model.Edit{Manager: entry.Manager, Time: entry.Time.Time},
			Keys:    slices.DeleteFunc(fields.Keys(), func(key string) bool { return !dependsOn(uses, key) }),
			Created: !entry.Time.After(object.GetCreationTimestamp().Time),
		}
		write.Unsure = !known || write.Created || fields.HasChangingMetadata() || len(write.Keys) < len(fields.Keys())
		if !known || len(write.Keys) > 0 {
			writes = append(writes, write.For(uses))
		}
	}
	slices.SortStableFunc(writes, func(a, b *ConfigWrite) int { return a.Time.Compare(b.Time) })
	return writes
}

// LastConfigWrites returns the last write to each ConfigMap and Secret among some uses, the latest first. It leaves out
// those that ask does not return.
func LastConfigWrites(uses []podspec.ConfigUse, ask func(model.Need) model.Answer) (last []*ConfigWrite) {
	var refs []model.Ref
	for _, use := range uses {
		if !slices.Contains(refs, use.Ref) && len(refs) < MostConfigByName {
			refs = append(refs, use.Ref)
		}
	}
	for _, ref := range refs {
		usesOfIt := slices.DeleteFunc(slices.Clone(uses), func(use podspec.ConfigUse) bool { return use.Ref != ref })
		for _, object := range ask(NeedConfig(ref)).Objects {
			if writes := ConfigWrites(object, usesOfIt); len(writes) > 0 {
				last = append(last, writes[len(writes)-1])
			}
		}
	}
	slices.SortStableFunc(last, func(a, b *ConfigWrite) int { return b.Time.Compare(a.Time) })
	return last
}

// For returns the write as it bears on one workload's uses of the object, or nil if those read none of its keys.
func (w ConfigWrite) For(uses []podspec.ConfigUse) *ConfigWrite {
	w.uses = slices.DeleteFunc(slices.Clone(uses), func(use podspec.ConfigUse) bool {
		return len(w.Keys) > 0 && !slices.ContainsFunc(w.Keys, use.Reads)
	})
	if len(w.uses) == 0 {
		return nil
	}
	return &w
}

func dependsOn(uses []podspec.ConfigUse, key string) bool {
	isCertificate := slices.Contains([]string{".crt", ".key", ".pem", ".p12", ".jks"}, path.Ext(key))
	return slices.ContainsFunc(uses, func(use podspec.ConfigUse) bool {
		rotates := use.Refreshed && isCertificate
		return use.Reads(key) && !rotates
	})
}

// IsRefreshed reports whether every program that reads it gets the new content without a restart.
func (w *ConfigWrite) IsRefreshed() bool {
	return !slices.ContainsFunc(w.uses, func(use podspec.ConfigUse) bool { return !use.Refreshed })
}

// CameAfter reports whether a container of a pod started with the content from before the write.
func (w *ConfigWrite) CameAfter(pod *model.Pod) bool {
	readsItOnce := func(c *model.Container) bool {
		return slices.ContainsFunc(w.uses, func(use podspec.ConfigUse) bool {
			return use.Container == c.Name && (!use.Refreshed || w.IsRefreshed())
		})
	}
	// The pod's creation is by the same clock as the write, which a node's may be behind.
	return pod.Created.Before(w.Time) && pod.Container(func(c *model.Container) bool {
		return readsItOnce(c) && c.LastStart().Before(w.Time)
	}) != nil
}
