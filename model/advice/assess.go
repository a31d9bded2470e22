package advice

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
)

// Assess gives the objections to taking a workload's pod template back to one of its revisions. It leaves out
// whether the objects that the revision needs still exist: a plan asks the cluster that afresh.
func Assess(v *model.Verdict, target *model.Revision, now time.Time) model.Objections {
	w := workload{v, now}
	objections := w.assess(target, nil)
	if target == v.Undo.Target {
		objections = append(objections, w.passedOver(v.Undo)...)
	}
	return objections
}

func (w workload) assess(target *model.Revision, unmet model.Objections) model.Objections {
	changes := podspec.Diff(target.Template, w.Template, podspec.Masked)
	notTheCause, flaws, config := w.notTheCause(target), w.flaws(target), w.configStays(target, changes)
	objections := slices.Concat(notTheCause, w.unreached(target), flaws, unmet, config)
	if objections.AtLeast(model.Doubt) == nil {
		objections = append(objections, w.nothingBearsOnIt(target, changes)...)
	}
	if w.Blame != nil {
		isCaveat := func(o model.Objection) bool { return o.Kind != model.NotTheCause }
		objections = append(objections, filter(w.Blame.Objections, isCaveat)...)
	}
	return objections
}

func object(kind model.ObjectionKind, gravity model.Gravity, format string, arguments ...any) model.Objections {
	return model.Objections{{Kind: kind, Gravity: gravity, Evidence: fmt.Sprintf(format, arguments...)}}
}

func about(ref model.Ref, objections model.Objections) model.Objections {
	objections[0].About = ref
	return objections
}

func filter[S ~[]T, T any](items S, keep func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func (w workload) unreached(target *model.Revision) model.Objections {
	if why := w.Unreached[target.Name]; why != "" {
		return object(model.TargetUnreached, model.Grave, "Undo will not help: %s.", why)
	}
	return nil
}

func (w workload) flaws(target *model.Revision) model.Objections {
	if flaw := w.flawOf(target); flaw != nil {
		return object(flaw.kind, model.Grave, "Undo will not help: %s %s.", target.Label(), flaw.predicate)
	}
	if earlier := w.servingBefore(target); earlier != nil {
		return object(model.TargetUnproven, model.Risk, "That one never finished rolling out: %s still has %s serving.",
			earlier.Label(), text.Count(earlier.Count(model.Serving), "pod"))
	}
	return nil
}

// notTheCause finds the fault somewhere else than in the pod template.
func (w workload) notTheCause(target *model.Revision) model.Objections {
	if w.Blame == nil {
		return nil
	}
	doubt := func(format string, arguments ...any) model.Objections {
		return object(model.NotTheCause, model.Doubt, format, arguments...)
	}
	pod, node := w.Blame.Pod, w.onlyFailingNode()
	switch known := w.Blame.Objections.OfKind(model.NotTheCause); {
	case known != nil:
		return model.Objections{*known}
	case w.Blame.External:
		return doubt("Undo will not help: the deploy is not to blame.")
	case pod != nil && pod.Active() && slices.Contains(target.Pods, pod):
		return doubt("Undo may not help: the pod that fails is on %s already.", target.Label())
	case node != "":
		return doubt("Undo will likely not help: only the pods on node %s fail, and new pods work elsewhere.", node)
	}
	return nil
}

// onlyFailingNode names the one node that all the failures are on, if that is unlikely to be chance.
func (w workload) onlyFailingNode() string {
	failing := w.Blame.Pods
	if len(failing) == 0 || failing[0].Node == "" {
		return ""
	}
	node := failing[0].Node
	isElsewhere := func(p *model.Pod) bool { return p.Node != node }
	works := func(p *model.Pod) bool { return w.PodState(p) == model.PodAvailable }
	workingElsewhere := w.New.Count(func(p *model.Pod) bool { return works(p) && isElsewhere(p) })
	dividesCleanly := !slices.ContainsFunc(failing, isElsewhere) && workingElsewhere == w.New.Count(works)
	isEnough := len(failing) >= 2 && workingElsewhere >= 1 || w.OnePerNode && workingElsewhere >= 2
	if dividesCleanly && isEnough {
		return node
	}
	return ""
}

// nothingBearsOnIt is for a fault that no program can cause, where the release changed only the program.
func (w workload) nothingBearsOnIt(target *model.Revision, changes []model.Difference) model.Objections {
	if w.Blame == nil || w.Blame.ProgramMayCause || len(w.Blame.Clues.Topics) == 0 || w.works(target) {
		return nil
	}
	mayBearOnIt := func(change model.Difference) bool {
		_, field := change.Path.InContainer()
		isProgram := len(field) > 0 && slices.Contains([]string{"image", "env", "command", "args"}, field[0])
		return !isProgram && !podspec.IsRestart(change) || w.Blame.Clues.Relevance(change) > 0
	}
	if slices.ContainsFunc(changes, mayBearOnIt) {
		return nil
	}
	return object(model.NotTheCause, model.Doubt,
		"Undo will likely not help: nothing that has changed since %s bears on this.", target.Label())
}

// configStays is for config that changed along with the template. An undo of the template leaves it as it is.
func (w workload) configStays(target *model.Revision, changes []model.Difference) model.Objections {
	config, edited := "", model.Ref{}
	checksum := slices.IndexFunc(changes, podspec.IsChecksum)
	switch {
	case w.Blame != nil && podspec.Requirement{Ref: w.Blame.EditedConfig}.IsOf(target.Template):
		edited = w.Blame.EditedConfig
		config = fmt.Sprintf("%s %s, which %s reads too", edited.Kind, edited.Name, target.Label())
	case checksum >= 0:
		config = fmt.Sprintf("the config that has changed (%s)", changes[checksum].Path[2])
	default:
		return nil
	}
	stays := func(gravity model.Gravity, format string) model.Objections {
		return about(edited, object(model.ConfigStays, gravity, format, config))
	}
	switch {
	case checksum >= 0 && !slices.ContainsFunc(changes, changesPods):
		return stays(model.Doubt, "Undo will not help: only config has changed, and an undo does not restore %s.")
	case w.State == model.Degraded && edited != model.Ref{}:
		return stays(model.Doubt, "Undo may not help: it does not restore %s.")
	case w.serving(target) < w.Wanted: // it has to start pods, with a pairing of template and config that is untried
		return stays(model.Risk, "An undo does not restore %s.")
	}
	return stays(model.Caveat, "An undo does not restore %s.")
}

// changesPods is false of a change that is only there to have the pods replaced.
func changesPods(change model.Difference) bool {
	return !podspec.IsChecksum(change) && !podspec.IsRestart(change)
}
