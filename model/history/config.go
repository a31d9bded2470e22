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

func readersOf(verdicts []*model.Verdict, memo *Memo) (readers map[model.Ref][]reader, inOrder []model.Ref) {
	readers = map[model.Ref][]reader{}
	for _, v := range verdicts {
		for _, use := range memo.known[v].uses {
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

// mostReadByName is how many objects get a request each. For more, the metadata of all of their kind is listed.
const mostReadByName = 12

func (l *Log) addConfigEdits(in Input, memo *Memo) {
	readers, read := readersOf(in.Verdicts, memo)
	slices.SortFunc(read, model.Ref.Compare)
	listed := map[model.Need]map[model.Ref]model.Object{}
	for _, ref := range read {
		need := needByName(ref)
		if len(read) > mostReadByName {
			need = needOfAll(ref, in.AllNamespaces)
		}
		answer := in.Answers.Answer(need.Query)
		if listed[need] == nil {
			listed[need], l.Needs = byRef(ref.Kind, answer.Objects), append(l.Needs, need)
		}
		object := listed[need][ref]
		if !isAnswered(answer) { // most recordings have only those that were read by name for a verdict
			alone := in.Answers.Answer(needByName(ref).Query)
			object = byRef(ref.Kind, alone.Objects)[ref]
			if !isAnswered(alone) {
				l.cannotSee(ref.Kind, answer.Status)
			}
		}
		if object != nil {
			l.addWrites(ref, object, readers[ref], in.Since)
		}
	}
}

func isAnswered(answer model.Answer) bool {
	return answer.Status.Seen() || answer.Status == model.Absent
}

// needByName is the same need as a verdict has, so that one request serves both.
func needByName(ref model.Ref) model.Need {
	need := model.NeedObjects(ref)
	need.MetadataOnly = ref.Kind == model.Secret
	return need
}

func needOfAll(ref model.Ref, allNamespaces bool) model.Need {
	if allNamespaces {
		return model.NeedObjects(model.Ref{Kind: ref.Kind})
	}
	return model.NeedObjects(model.Ref{Kind: ref.Kind, Namespace: ref.Namespace})
}

func byRef(kind model.Kind, objects []model.Object) map[model.Ref]model.Object {
	found := make(map[model.Ref]model.Object, len(objects))
	for _, object := range objects {
		found[model.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}] = object
	}
	return found
}

func (l *Log) addWrites(ref model.Ref, object model.Object, readers []reader, since time.Time) {
	for _, write := range object.GetManagedFields() {
		if write.Time == nil || write.Time.Time.Before(since) {
			continue
		}
		if entry, counts := configEntry(ref, object, write, readers); counts {
			l.Entries = append(l.Entries, entry)
		}
	}
}

func configEntry(
	ref model.Ref, object model.Object, write metav1.ManagedFieldsEntry, readers []reader,
) (entry Entry, counts bool) {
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
