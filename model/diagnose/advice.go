package diagnose

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// advise says where an undo would go and whether it would help, and what would mend the rollout going forward.
func (d *diagnosis) advise(edited *configEdit) (undo model.Advice, next string) {
	undo = d.undoTarget()
	undo.TrafficLoss = d.trafficLoss()
	undo.Done = d.alreadyUndone(undo)
	undo.Reversion = d.reversion()
	if fault := first(d.told()); fault != nil && d.state != model.Progressing {
		next = fault.fix
	}
	if !d.state.Failing() {
		return undo, next
	}
	if d.Paused && d.New == nil {
		next = "Resume it, since its template has been changed again."
	}
	fault := d.main()
	undo.External = fault.external
	if fault.cause == causeStatefulSetBlocked || d.leftByOnDelete(fault) {
		undo.Blocker = fault.pods[0]
		return undo, next
	}
	if undo.Target == nil {
		return undo, next
	}
	readsEdited := edited != nil && d.requires(undo.Target, podspec.Requirement{Ref: edited.Ref})
	futile := d.futility(undo, readsEdited)
	undo.Futile, undo.Doomed = futile.sentence, futile.doomed
	undo.Unmet = futile.unmet != model.Ref{}
	if undo.Unmet && futile.unmet == fault.culprit.Ref { // restoring it is the way forward too
		next = ""
	}
	undo.Caveat = text.Join(" ", undo.Caveat, fault.caveat)
	if readsEdited {
		undo.Unrestored = edited.Ref
		undo.Caveat = text.Join(" ", undo.Caveat,
			fmt.Sprintf("An undo does not restore %s %s, which %s reads too.",
				edited.Kind, edited.Name, undo.Target.Label()))
	}
	return undo, next
}

// leftByOnDelete is true of a broken pod whose template has been undone, which only its deletion will replace.
func (f *facts) leftByOnDelete(fault *finding) bool {
	wasUndone := f.Strategy.Type == model.OnDelete && f.New != nil && f.New.Reused
	pod := first(fault.pods)
	return wasUndone && !fault.external && pod != nil && pod.Active() && !f.isNew(pod)
}

// A futility is why going back would not mend the fault. It is empty if it should.
type futility struct {
	sentence string
	// unmet is an object that the target cannot start without, if that is the reason.
	unmet model.Ref
	// doomed says that the reason is that the target itself is known to fail.
	doomed bool
}

func (d *diagnosis) futility(undo model.Advice, readsEditedConfig bool) futility {
	if futile := d.whyTargetIsNoBetter(undo); futile.sentence != "" {
		return futile
	}
	target := undo.Target
	unmet, problem := d.unmetRequirement(target)
	switch {
	case problem != "" && target.Count(model.Serving) >= d.Wanted:
		const sentence = "Undo will not mend this: %s, and %s needs it too, for any new pod."
		return futility{sentence: fmt.Sprintf(sentence, problem, target.Label()), unmet: unmet}
	case problem != "":
		const sentence = "An undo would get stuck too: %s, and %s needs it."
		return futility{sentence: fmt.Sprintf(sentence, problem, target.Label()), unmet: unmet}
	case d.state == model.Degraded && readsEditedConfig:
		return futility{sentence: "Undo may not help: the release had worked."}
	case !undo.Verified && d.onlyItsProgramChanged(target):
		const sentence = "Undo will likely not help: nothing that has changed since %s bears on this."
		return futility{sentence: fmt.Sprintf(sentence, target.Label())}
	}
	return futility{}
}

func (d *diagnosis) whyTargetIsNoBetter(undo model.Advice) futility {
	fault, target, name := d.main(), undo.Target, undo.Target.Label()
	failsAlike := func(p *model.Pod) bool { return d.byPod[p.UID] != nil && d.byPod[p.UID].cause == fault.cause }
	pod, node := first(fault.pods), d.onlyFailingNode()
	wasJustLeft := d.WentBackFrom(target) && d.Author().Manager == model.FieldManager
	doubt := func(sentence string) futility { return futility{sentence: sentence} }
	doom := func(sentence string) futility { return futility{sentence: sentence, doomed: true} }
	rejection := d.Rejection(target)
	switch {
	case fault.undoFutile != "":
		return doubt(fault.undoFutile)
	case undo.TrafficLoss[target.Name] != "":
		return doom("Undo will not help: " + undo.TrafficLoss[target.Name] + ".")
	case fault.external:
		return doubt("Undo will not help: the release is not to blame.")
	case pod != nil && pod.Active() && slices.Contains(target.Pods, pod):
		return doubt("Undo may not help: the pod that fails is on " + name + " already.")
	case !undo.Verified && target.Count(failsAlike) > 0:
		return doom("Undo will not help: the old pods of " + name + " fail in the same way.")
	case !undo.Verified && d.SeenFailing(target):
		return doom("Undo will not help: " + name + " failed too.")
	case !undo.Verified && d.hasFailingImage(target):
		return doom("Undo will not help: " + name + " has the same image.")
	case !undo.Verified && rejection != nil:
		return doom("Undo will not help: " + name + " was undone " + rejection.Account(d.in.Now) + ".")
	case !undo.Verified && wasJustLeft:
		return doom("Undo will likely not help: it would return to " + name + ", which the last undo left.")
	case node != "":
		return doubt("Undo will likely not help: only the pods on node " + node + " fail, and new pods work elsewhere.")
	}
	return futility{}
}

// onlyItsProgramChanged is true where pods fail before any program runs, and a release changed nothing else.
func (d *diagnosis) onlyItsProgramChanged(target *model.Revision) bool {
	fault := d.main()
	if fault.container != nil || len(fault.topics) == 0 {
		return false
	}
	changes := d.changesSince(target.Template)
	return !slices.ContainsFunc(changes, func(change model.Difference) bool {
		return !concernsProgram(change.Path) || relevance(change, fault) > 0
	})
}

func isRestart(path model.Path) bool { return path[len(path)-1] == podspec.RestartAnnotation }

func concernsProgram(path model.Path) bool {
	_, field := path.InContainer()
	return isRestart(path) || slices.Contains([]string{"image", "env", "command", "args"}, first(field))
}

// unmetRequirement names an object that target needs, and says what is wrong with it.
func (d *diagnosis) unmetRequirement(target *model.Revision) (unmet model.Ref, problem string) {
	if c := d.main().culprit; c.missing {
		lacking := podspec.Requirement{Ref: c.Ref}
		if c.part != "" {
			lacking.Keys = []string{c.part}
		}
		if d.requires(target, lacking) {
			return c.Ref, lacking.Lack(c.part)
		}
	}
	// Secrets are left alone here: they are read only for an undo that the user has asked for.
	required := filter(podspec.Requirements(d.Namespace, &target.Template.Spec), func(r podspec.Requirement) bool {
		return r.Kind != model.Secret
	})
	for _, r := range required[:min(len(required), mostRequirements)] {
		if found, known := lookup[model.Object](d.facts, r.Ref); known && r.Fault(first(found)) != "" {
			return r.Ref, r.Fault(first(found))
		}
	}
	return model.Ref{}, ""
}

// requires reports whether a revision needs an object, and those keys of it.
func (f *facts) requires(revision *model.Revision, wanted podspec.Requirement) bool {
	required := podspec.Requirements(f.Namespace, &revision.Template.Spec)
	return slices.ContainsFunc(required, func(r podspec.Requirement) bool {
		return r.Ref == wanted.Ref && (len(wanted.Keys) == 0 || overlap(r.Keys, wanted.Keys))
	})
}

// onlyFailingNode names the one node that all the failures are on, if that is unlikely to be chance.
func (d *diagnosis) onlyFailingNode() string {
	failing := d.podsWith(d.main().cause)
	if len(failing) == 0 || failing[0].Node == "" {
		return ""
	}
	node := failing[0].Node
	isElsewhere := func(p *model.Pod) bool { return p.Node != node }
	works := func(p *model.Pod) bool { return d.available(p) && d.byPod[p.UID] == nil }
	workingElsewhere := d.New.Count(func(p *model.Pod) bool { return works(p) && isElsewhere(p) })
	dividesCleanly := !slices.ContainsFunc(failing, isElsewhere) && workingElsewhere == d.New.Count(works)
	isEnough := len(failing) >= 2 && workingElsewhere >= 1 || d.OnePerNode && workingElsewhere >= 2
	if dividesCleanly && isEnough {
		return node
	}
	return ""
}
