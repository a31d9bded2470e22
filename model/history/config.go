package history

import (
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/timeline"
)

// A ConfigEdit is a write to a ConfigMap or Secret, with the workloads that it bears on.
type ConfigEdit struct {
	*timeline.ConfigWrite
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

// addConfigEdits lists the metadata of a whole kind where there are too many objects to read each by name.
func (l *Log) addConfigEdits(in Input, memo *Memo) {
	readers, read := readersOf(in.Verdicts, memo)
	slices.SortFunc(read, model.Ref.Compare)
	listed := map[model.Need]map[model.Ref]model.Object{}
	for _, ref := range read {
		need := timeline.NeedConfig(ref)
		if len(read) > timeline.MostConfigByName {
			need = needOfAll(ref, in.AllNamespaces)
		}
		answer := in.Answers.Answer(need.Query)
		if listed[need] == nil {
			listed[need], l.Needs = byRef(ref.Kind, answer.Objects), append(l.Needs, need)
		}
		object := listed[need][ref]
		if !isAnswered(answer) { // most recordings have only those that were read by name for a verdict
			alone := in.Answers.Answer(timeline.NeedConfig(ref).Query)
			object = byRef(ref.Kind, alone.Objects)[ref]
			if !isAnswered(alone) {
				l.cannotSee(ref.Kind, answer.Status)
			}
		}
		if object != nil {
			l.addWrites(object, readers[ref], in.Since)
		}
	}
}

func isAnswered(answer model.Answer) bool {
	return answer.Status.Seen() || answer.Status == model.Absent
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

func (l *Log) addWrites(object model.Object, readers []reader, since time.Time) {
	var uses []podspec.ConfigUse
	for _, r := range readers {
		uses = append(uses, r.uses...)
	}
	for _, write := range timeline.ConfigWrites(object, uses) {
		if write.Time.Before(since) {
			continue
		}
		edit := &ConfigEdit{ConfigWrite: write}
		for _, r := range readers {
			if own := write.For(r.uses); own != nil && r.wasReadingBy(write) {
				edit.Readers = append(edit.Readers, r.Verdict)
				edit.StalePods += r.stalePods(own)
			}
		}
		if len(edit.Readers) > 0 {
			change := timeline.Change{Kind: timeline.Config, When: timeline.At(write.Time), Manager: write.Manager}
			l.Entries = append(l.Entries, Entry{Change: change, Target: write.Ref, Verdict: edit.Readers[0], Config: edit})
		}
	}
}

// wasReadingBy leaves out a write from before the workload, and the making of config that came with a release.
func (r reader) wasReadingBy(write *timeline.ConfigWrite) bool {
	if !write.Created {
		return !write.Time.Before(r.Object.GetCreationTimestamp().Time)
	}
	isThisObject := func(use podspec.ConfigUse) bool { return use.Ref == write.Ref }
	return slices.ContainsFunc(r.Revisions(), func(revision *model.Revision) bool {
		return revision.Template != nil && write.Time.Sub(revision.Created()) > timeline.OneCommand &&
			slices.ContainsFunc(podspec.ConfigUses(r.Namespace, &revision.Template.Spec), isThisObject)
	})
}

func (r reader) stalePods(write *timeline.ConfigWrite) int32 {
	if write.IsRefreshed() {
		return 0
	}
	isStale := func(p *model.Pod) bool { return model.Serving(p) && write.CameAfter(p) }
	return r.New.Count(isStale) + r.CountOld(isStale)
}
