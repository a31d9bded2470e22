package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
)

func (f *facts) advise() {
	v := f.verdict
	v.Undo = f.undoTarget()
	if len(v.Causes) > 0 && v.State != model.Progressing {
		v.Next = v.Causes[0].Fix
	}
	if !v.State.Failing() {
		return
	}
	for _, pod := range v.FailedPods() { // read now, since an undo deletes them
		f.ask(model.NeedLog(model.ExitLog, f.Namespace, pod, pod.Suspect()))
	}
	cause := f.findings[0]
	if f.Paused && f.New == nil {
		v.Next = "Resume it, since its template has been changed again."
	}
	if cause.id == "statefulset-blocked" || f.leftByOnDelete(cause) {
		v.Undo.Blocker = cause.pods[0]
	} else if v.Undo.Target != nil {
		v.Undo.Futile, v.Undo.Caveat = f.futility(cause, v.Undo.Target), cmp.Or(cause.caveat, v.Undo.Caveat)
		if cause.edited.Name != "" && reads(f.Namespace, v.Undo.Target, podspec.Requirement{Ref: cause.edited}) {
			v.Undo.Caveat = fmt.Sprintf("An undo does not restore ConfigMap %s, which %s reads too.", cause.edited.Name, v.Undo.Target.Label())
		}
	}
}

// leftByOnDelete is true of a broken pod whose template has been undone, which only its deletion will replace.
func (f *facts) leftByOnDelete(cause *finding) bool {
	return f.Strategy.Type == model.OnDelete && f.New != nil && f.New.Reused && len(cause.pods) > 0 && !cause.external &&
		cause.pods[0].Active() && !f.isNew(cause.pods[0])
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
	case !f.verdict.Undo.Verified && f.hasFailingImage(target):
		return fmt.Sprintf("Undo will not help: %s has the same image.", target.Label())
	case !f.verdict.Undo.Verified && f.New != nil && f.New.Reused && target == f.Old[0] && f.Author().Manager == model.FieldManager:
		return fmt.Sprintf("Undo will likely not help: it would return to %s, which the last undo left.", target.Label())
	case node != "":
		return fmt.Sprintf("Undo will likely not help: only the pods on node %s fail, and new pods work elsewhere.", node)
	}
	if name, fault := f.unmet(cause, target); fault != "" {
		if strings.Contains(cause.summary, " "+name+" ") { // restoring it is the way forward too
			f.verdict.Next = ""
		}
		if f.verdict.Undo.Unmet = true; target.Count(model.Serving) >= f.Wanted {
			return fmt.Sprintf("Undo will not mend this: %s, and %s needs it too, for any new pod.", fault, target.Label())
		}
		return fmt.Sprintf("An undo would get stuck too: %s, and %s needs it.", fault, target.Label())
	}
	switch {
	case f.verdict.State == model.Degraded && cause.edited.Name != "" && reads(f.Namespace, target, podspec.Requirement{Ref: cause.edited}):
		return "Undo may not help: the release had worked."
	case !f.verdict.Undo.Verified && f.onlyItsProgramChanged(cause, target):
		return fmt.Sprintf("Undo will likely not help: nothing that has changed since %s bears on this.", target.Label())
	}
	return ""
}

var programField = regexp.MustCompile(`^(image|env |command|args|restarted)`)

// onlyItsProgramChanged is true where pods fail before any program runs, and a release changed nothing else.
func (f *facts) onlyItsProgramChanged(cause *finding, target *model.Revision) bool {
	return cause.container == nil && len(cause.topics) > 0 &&
		!slices.ContainsFunc(podspec.Diff(target.Template, f.Template, podspec.Masked), func(change model.Difference) bool {
			return !programField.MatchString(change.Field) || bearing(change, cause) > 0
		})
}

// unmet names an object that target needs, and says what is wrong with it.
func (f *facts) unmet(cause *finding, target *model.Revision) (name, fault string) {
	if lacks := cause.lacks; lacks.Name != "" && reads(f.Namespace, target, lacks) {
		return lacks.Name, lacks.Lack(first(lacks.Keys))
	}
	// Secrets are left alone here: they are read only for an undo that the user has asked for.
	references := slices.DeleteFunc(podspec.Requirements(f.Namespace, &target.Template.Spec), func(r podspec.Requirement) bool { return r.Kind == model.Secret })
	for _, reference := range references[:min(len(references), mostReferences)] {
		if found, known := lookup[model.Object](f, reference.Ref); known && reference.Fault(first(found)) != "" {
			return reference.Name, reference.Fault(first(found))
		}
	}
	return "", ""
}

// reads reports whether a revision needs an object, and those keys of it.
func reads(namespace string, revision *model.Revision, wanted podspec.Requirement) bool {
	return slices.ContainsFunc(podspec.Requirements(namespace, &revision.Template.Spec), func(r podspec.Requirement) bool {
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
		len(cause.pods) < 2 && (!f.OnePerNode || workingElsewhere < 2) {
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
