package diagnose

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

func (f *facts) failingPods(revision *model.Revision) int32 {
	return revision.Count(func(p *model.Pod) bool { return p.Active() && f.verdict.PodState(p) == model.PodFailing })
}

// undoTarget picks the last revision known to work, and failing that the last one not known to fail.
func (f *facts) undoTarget() model.Advice {
	candidates := slices.DeleteFunc(slices.Clone(f.Old), func(v *model.Revision) bool {
		return v.Template == nil || f.Pair == nil && model.SameTemplate(v.Template, f.Template)
	})
	if len(candidates) == 0 {
		return model.Advice{Reason: f.whyNoTarget()}
	}
	for _, revision := range candidates {
		serving := revision.Count(model.Serving)
		if !f.Sight.Pods.Seen() && revision.Scale != nil {
			serving = revision.Scale.Reported.Available
		}
		if serving > 0 && f.failingPods(revision) == 0 {
			return model.Advice{Target: revision, Verified: true, Reason: fmt.Sprintf("the last one known to work (%s serving now)", text.Count(serving, "pod"))}
		}
	}
	for _, revision := range candidates {
		if serving := revision.Count(model.Serving); serving > f.failingPods(revision) {
			return model.Advice{Target: revision, Reason: fmt.Sprintf("which has %s serving and %d failing", text.Count(serving, "pod"), f.failingPods(revision))}
		}
	}
	switch i := slices.IndexFunc(candidates, func(v *model.Revision) bool { return !f.SeenFailing(v) }); {
	case f.failingPods(candidates[0]) > 0 || i < 0:
		return model.Advice{Target: candidates[0], Reason: "the previous one, whose pods failed too"}
	case i > 0:
		return model.Advice{Target: candidates[i], Reason: "the last one not seen to fail (unverified)"}
	}
	return model.Advice{Target: candidates[0], Reason: "the previous one (unverified: none of its pods is serving)"}
}

func (f *facts) whyNoTarget() string {
	switch {
	case !f.Sight.Revisions.Seen():
		return "Its revisions are unseen: you may not list them."
	case f.Kind == model.ReplicationController || f.Kind == model.ReplicaSet:
		return "A " + string(f.Kind) + " keeps no earlier revision to go back to."
	case f.New != nil && f.New.Number > 1:
		return "No earlier revision is kept (revisionHistoryLimit), so there is nothing to undo."
	}
	return "This is the first revision: there is nothing to go back to."
}

func (f *facts) advise() {
	v := f.verdict
	v.Undo = f.undoTarget()
	if len(v.Causes) > 0 && v.State != model.Progressing {
		v.Next = v.Causes[0].Fix
	}
	if !v.State.Failing() {
		return
	}
	for _, pod := range v.Casualties() { // read now, since an undo deletes them
		f.ask(model.NeedLog(model.ExitLog, f.Namespace, pod, pod.Suspect()))
	}
	cause := f.findings[0]
	if cause.id == "statefulset-blocked" {
		v.Undo.Blocker = cause.pods[0]
	} else if v.Undo.Target != nil {
		v.Undo.Futile, v.Undo.Caveat = f.futility(cause, v.Undo.Target), cause.caveat
		if cause.edited.Name != "" && reads(f.Namespace, v.Undo.Target, model.Reference{Ref: cause.edited}) {
			v.Undo.Caveat = fmt.Sprintf("An undo does not restore ConfigMap %s, which %s reads too.", cause.edited.Name, v.Undo.Target.Label())
		}
	}
}

// futility says why going back to target would not mend the cause, or nothing if it should.
func (f *facts) futility(cause *finding, target *model.Revision) string {
	alike := target.Count(func(p *model.Pod) bool { return f.byPod[p.UID] != nil && f.byPod[p.UID].id == cause.id })
	switch node := f.onlyFailingNode(cause); {
	case cause.external:
		return "Undo will not help: the release is not to blame."
	case len(cause.pods) > 0 && slices.Contains(target.Pods, cause.pods[0]) && cause.pods[0].Active():
		return fmt.Sprintf("Undo may not help: the pod that fails is on %s already.", target.Label())
	case alike > 0 && !f.verdict.Undo.Verified:
		return fmt.Sprintf("Undo will not help: the old pods of %s fail in the same way.", target.Label())
	case !f.verdict.Undo.Verified && f.SeenFailing(target):
		return fmt.Sprintf("Undo will not help: %s failed too.", target.Label())
	case !f.verdict.Undo.Verified && f.New != nil && f.New.Reused && target == f.Old[0] && f.Author().Manager == model.FieldManager:
		return fmt.Sprintf("Undo will likely not help: it would return to %s, which the last undo left.", target.Label())
	case node != "":
		return fmt.Sprintf("Undo will likely not help: only the pods on node %s fail, and new pods work elsewhere.", node)
	}
	if fault := f.unmet(cause, target); fault != "" {
		if f.verdict.Undo.Unmet = true; target.Count(model.Serving) >= f.Wanted {
			return fmt.Sprintf("Undo will not mend this: %s, and %s needs it too, for any new pod.", fault, target.Label())
		}
		return fmt.Sprintf("An undo would get stuck too: %s, and %s needs it.", fault, target.Label())
	}
	if f.verdict.State != model.Degraded {
		return ""
	}
	bears := func(change model.Change) bool { return bearing(change, cause) > 0 }
	switch {
	case cause.edited.Name != "" && reads(f.Namespace, target, model.Reference{Ref: cause.edited}):
		return "Undo may not help: the release had worked."
	case cause.container == nil && len(cause.topics) > 0 && !slices.ContainsFunc(model.Diff(target.Template, f.Template, model.Masked), bears):
		return "Undo will likely not help: the release had finished, and changed nothing that bears on this."
	}
	return ""
}

// unmet says what target needs and the cluster lacks.
func (f *facts) unmet(cause *finding, target *model.Revision) string {
	if lacks := cause.lacks; lacks.Name != "" && reads(f.Namespace, target, lacks) {
		return lacks.Lack(first(lacks.Keys))
	}
	// Secrets are left alone here: they are read only for an undo that the user has asked for.
	references := slices.DeleteFunc(model.References(f.Namespace, &target.Template.Spec), func(r model.Reference) bool { return r.Kind == model.Secret })
	for _, reference := range references[:min(len(references), mostReferences)] {
		if found, known := lookup[model.Object](f, reference.Ref); known && reference.Fault(first(found)) != "" {
			return reference.Fault(first(found))
		}
	}
	return ""
}

// reads reports whether a revision needs an object, and those keys of it.
func reads(namespace string, revision *model.Revision, wanted model.Reference) bool {
	return slices.ContainsFunc(model.References(namespace, &revision.Template.Spec), func(r model.Reference) bool {
		return r.Ref == wanted.Ref && (len(wanted.Keys) == 0 || overlap(r.Keys, wanted.Keys))
	})
}

// onlyFailingNode names the one node that all the failures are on, if that is unlikely to be chance.
func (f *facts) onlyFailingNode(cause *finding) string {
	if len(cause.pods) == 0 || cause.pods[0].Node == "" {
		return ""
	}
	node := cause.pods[0].Node
	elsewhere := func(p *model.Pod) bool { return p.Node != node }
	working := func(p *model.Pod) bool { return f.available(p) && f.byPod[p.UID] == nil }
	workingElsewhere := f.New.Count(func(p *model.Pod) bool { return working(p) && elsewhere(p) })
	if slices.ContainsFunc(cause.pods, elsewhere) || workingElsewhere < f.New.Count(working) || workingElsewhere == 0 ||
		len(cause.pods) < 2 && (f.Kind != model.DaemonSet || workingElsewhere < 2) {
		return ""
	}
	return node
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}
