package history

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

// A ConfigEdit is one tool's last write to a ConfigMap or Secret. Only metadata is read, so no value is ever known.
type ConfigEdit struct {
	// Keys are those that the tool has set and a workload reads. No metadata tells which of them this write changed.
	Keys []string
	// Created says that the write made the object, as when it is deleted and made again.
	Created bool
	// Unsure says that it may have changed only a label, an annotation, or a key that nothing reads.
	Unsure bool
	// Readers has trouble first.
	Readers []*model.Verdict
	// StalePods counts the serving pods that read it only as they start, and that started before the write.
	StalePods int32
}

// A reader is a workload, and the ways in which it reads one object.
type reader struct {
	*model.Verdict
	uses []podspec.ConfigUse
}

func readersOf(verdicts []*model.Verdict) (readers map[model.Ref][]reader, inOrder []model.Ref) {
	readers = map[model.Ref][]reader{}
	for _, v := range verdicts {
		for _, use := range usesOf(v) {
			known := readers[use.Ref]
			if len(known) == 0 {
				inOrder = append(inOrder, use.Ref)
			}
			if len(known) == 0 || known[len(known)-1].Verdict != v {
				known = append(known, reader{Verdict: v})
			}
			last := &known[len(known)-1]
			last.uses = append(last.uses, use)
			readers[use.Ref] = known
		}
	}
	return readers, inOrder
}

// usesOf covers the old revisions that still have pods.
func usesOf(v *model.Verdict) (uses []podspec.ConfigUse) {
	if v.Template != nil {
		uses = podspec.ConfigUses(v.Namespace, &v.Template.Spec)
	}
	for _, old := range v.Old {
		if old.Template != nil && old.Live() {
			uses = append(uses, podspec.ConfigUses(v.Namespace, &old.Template.Spec)...)
		}
	}
	return uses
}

func (l *Log) addConfigEdits(in Input) {
	readers, read := readersOf(in.Verdicts)
	for _, ref := range read {
		collection := model.Ref{Kind: ref.Kind, Namespace: ref.Namespace}
		if in.AllNamespaces {
			collection.Namespace = ""
		}
		if need := model.NeedObjects(collection); !slices.Contains(l.Needs, need) {
			l.Needs = append(l.Needs, need)
		}
	}
	slices.SortFunc(l.Needs, func(a, b model.Need) int { return a.Compare(b.Ref) })
	for _, need := range l.Needs {
		for _, object := range l.objects(in.Answers, need, read) {
			ref := model.Ref{Kind: need.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
			for _, write := range object.GetManagedFields() {
				if entry, counts := configEntry(ref, object, write, readers[ref]); counts {
					l.Entries = append(l.Entries, entry)
				}
			}
		}
	}
}

// objects falls back on those that were read by name for a verdict, which is all that most recordings have.
func (l *Log) objects(answers model.Answers, need model.Need, read []model.Ref) (objects []model.Object) {
	all := answers.Answer(need.Query)
	if all.Status.Seen() {
		return all.Objects
	}
	l.Reading = l.Reading || all.Status == model.Pending
	for _, ref := range read {
		if ref.Kind != need.Kind || need.Namespace != "" && ref.Namespace != need.Namespace {
			continue
		}
		byName := model.NeedObjects(ref)
		byName.MetadataOnly = ref.Kind == model.Secret
		one := answers.Answer(byName.Query)
		if !one.Status.Seen() && all.Status != model.Pending {
			l.cannotSee(need.Kind, all.Status)
		}
		objects = append(objects, one.Objects...)
	}
	return objects
}

func configEntry(
	ref model.Ref, object model.Object, write metav1.ManagedFieldsEntry, readers []reader,
) (entry Entry, counts bool) {
	if write.Time == nil || len(readers) == 0 {
		return entry, false
	}
	fields, known := model.ConfigFieldsOf(write)
	written := write.Time.Time
	edit := &ConfigEdit{Created: !written.After(object.GetCreationTimestamp().Time)}
	for _, r := range readers {
		keys := slices.DeleteFunc(fields.Keys(), func(key string) bool { return !r.reads(key) })
		if known && len(keys) == 0 || !r.wasReadingBy(written, edit.Created) {
			continue
		}
		edit.Keys, edit.Readers = append(edit.Keys, keys...), append(edit.Readers, r.Verdict)
		edit.StalePods += r.stalePods(written)
	}
	if len(edit.Readers) == 0 {
		return entry, false
	}
	slices.Sort(edit.Keys)
	edit.Keys = slices.Compact(edit.Keys)
	edit.Unsure = !edit.Created && (!known || fields.HasChangingMetadata() || len(edit.Keys) < len(fields.Keys()))
	return Entry{
		Kind: Config, Target: ref, When: at(written), Manager: write.Manager, Verdict: edit.Readers[0], Edit: edit,
	}, true
}

func (r reader) reads(key string) bool {
	return slices.ContainsFunc(r.uses, func(use podspec.ConfigUse) bool { return use.Reads(key) })
}

// sameDeploy is how long after a workload the config that comes with it may be made.
const sameDeploy = 5 * time.Second

// wasReadingBy leaves out a write from before the workload, and the making of config that came with a release.
func (r reader) wasReadingBy(written time.Time, created bool) bool {
	if !created {
		return !written.Before(r.Object.GetCreationTimestamp().Time)
	}
	isThisObject := func(use podspec.ConfigUse) bool { return use.Ref == r.uses[0].Ref }
	return slices.ContainsFunc(r.Revisions(), func(revision *model.Revision) bool {
		return revision.Template != nil && written.Sub(revision.Created()) > sameDeploy &&
			slices.ContainsFunc(podspec.ConfigUses(r.Namespace, &revision.Template.Spec), isThisObject)
	})
}

func (r reader) stalePods(written time.Time) int32 {
	isStale := func(p *model.Pod) bool {
		return model.Serving(p) && p.Created.Before(written) && p.Container(func(c *model.Container) bool {
			return c.State.Running != nil && c.State.Running.StartedAt.Time.Before(written) && r.readsOnce(c)
		}) != nil
	}
	return r.New.Count(isStale) + r.CountOld(isStale)
}

func (r reader) readsOnce(c *model.Container) bool {
	return slices.ContainsFunc(r.uses, func(use podspec.ConfigUse) bool {
		return use.Container == c.Name && !use.Refreshed
	})
}
