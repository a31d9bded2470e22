package diagnose

import (
	"path"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/podspec"
)

// mostRequirements bounds the objects that are read for one pod template.
const mostRequirements = 12

// A configEdit is the last write to what a pod template reads of a ConfigMap or Secret.
type configEdit struct {
	model.Ref
	model.Edit
	uses []podspec.ConfigUse
	// created says that it is the write that made the object.
	created bool
	// unsure says that it may have changed nothing that is read. No metadata tells which of its fields a manager wrote.
	unsure bool
}

// configEdits returns one for each object that a revision's pods read and that can be seen, the latest first.
func (pass *Pass) configEdits(uses []podspec.ConfigUse) (edits []*configEdit) {
	var refs []model.Ref
	for _, use := range uses {
		if !slices.Contains(refs, use.Ref) && len(refs) < mostRequirements {
			refs = append(refs, use.Ref)
		}
	}
	for _, ref := range refs {
		need := model.NeedObjects(ref)
		need.MetadataOnly = ref.Kind == model.Secret
		object := lists.First(pass.Ask(need).Objects)
		if object == nil {
			continue
		}
		edit := lastContentEdit(object, lists.Filter(uses, func(use podspec.ConfigUse) bool { return use.Ref == ref }))
		if edit != nil {
			edits = append(edits, edit)
		}
	}
	slices.SortStableFunc(edits, func(a, b *configEdit) int { return b.Time.Compare(a.Time) })
	return edits
}

// lastContentEdit passes over managers that own only labels, annotations, keys that nothing reads, or certificates
// that rotate under the running program.
func lastContentEdit(object model.Object, uses []podspec.ConfigUse) (last *configEdit) {
	isRead := func(key string) bool {
		return slices.ContainsFunc(uses, func(use podspec.ConfigUse) bool {
			rotates := use.Refreshed && isCertificate(key)
			return use.Reads(key) && !rotates
		})
	}
	for _, entry := range object.GetManagedFields() {
		fields, known := model.ConfigFieldsOf(entry)
		read := lists.Filter(fields.Keys(), isRead)
		if entry.Time == nil || known && len(read) == 0 || last != nil && entry.Time.Time.Before(last.Time) {
			continue
		}
		created := !entry.Time.After(object.GetCreationTimestamp().Time)
		last = &configEdit{
			Ref: uses[0].Ref, Edit: model.Edit{Manager: entry.Manager, Time: entry.Time.Time}, created: created,
			unsure: !known || created || fields.HasChangingMetadata() || len(read) < len(fields.Keys()),
			uses: lists.Filter(uses, func(use podspec.ConfigUse) bool {
				return !known || slices.ContainsFunc(read, use.Reads)
			}),
		}
	}
	return last
}

func isCertificate(key string) bool {
	return slices.Contains([]string{".crt", ".key", ".pem", ".p12", ".jks"}, path.Ext(key))
}

// isRefreshed reports whether every program that reads it gets the new content without a restart.
func (e *configEdit) isRefreshed() bool {
	return !slices.ContainsFunc(e.uses, func(use podspec.ConfigUse) bool { return !use.Refreshed })
}

// cameAfter reports whether a container of a pod started with the content from before the edit.
func (e *configEdit) cameAfter(pod *model.Pod) bool {
	readsItOnce := func(c *model.Container) bool {
		return slices.ContainsFunc(e.uses, func(use podspec.ConfigUse) bool {
			return use.Container == c.Name && (!use.Refreshed || e.isRefreshed())
		})
	}
	// The pod's creation is by the same clock as the edit, which a node's may be behind.
	return pod.Created.Before(e.Time) && pod.Container(func(c *model.Container) bool {
		return readsItOnce(c) && lastStart(c).Before(e.Time)
	}) != nil
}
