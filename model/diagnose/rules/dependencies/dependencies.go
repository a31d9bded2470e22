// Package dependencies finds another workload that is behind a failure, since the failing program calls it.
package dependencies

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/compare"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/podlogs"
	"github.com/rolltop/rolltop/model/diagnose/rules/services"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/traffic"
)

var (
	causeDependencyDown = diagnose.Declare(diagnose.Cause{
		ID: "dependency-down", Stage: diagnose.Serving, Effect: diagnose.Blocks,
		Meaning: "Its pods fail, and their log or environment names a Service whose workload is failing, scaled to zero, or not reached by it.",
		Fix:     "Mend that workload first.",
	})
	causeDependencyStarting = diagnose.Declare(diagnose.Cause{
		ID: "dependency-starting", Stage: diagnose.Serving, Effect: diagnose.Waits,
		Meaning: "Its pods fail, and name a Service whose workload is still starting, or came up after their last try.",
	})
)

// mostDependencies bounds the workloads that are read for one rollout.
const mostDependencies = 3

// A dependency is a workload behind a Service that a failing program names.
type dependency struct {
	service *model.Service
	// inLog says that the program's log names it. Otherwise only its settings do.
	inLog bool
	*diagnose.Diagnosis
}

// ToBlame finds a workload that the failing pods depend on, and that is down or only starting.
func ToBlame(pass *diagnose.Pass, victim *diagnose.Finding) *diagnose.Finding {
	if !victim.Properties().DependencyMayExplain || len(victim.Pods) == 0 || len(pass.Neighbours.Services) == 0 {
		return nil
	}
	named, inLog := suspectServices(pass, victim)
	named = lists.Filter(named, func(s *model.Service) bool { return !traffic.Selects(s, pass.Template) })
	for _, d := range dependencies(pass, victim, named, inLog) {
		if x := blameDependency(pass, victim, d); x != nil {
			x.Culprit.Ref = d.Ref
			x.Suggest(pass.Kubectl("describe", d.String()))
			return x
		}
	}
	if !inLog { // settings often name a Service that is optional, and a broken one of those explains nothing
		return nil
	}
	for _, service := range named[:min(len(named), mostDependencies)] {
		if cut := services.CutOffBy(pass, service); cut != nil {
			return blameService(pass, victim, service, cut)
		}
	}
	return nil
}

// logOf returns the end of a failing program's log. The list reads no logs, but uses one that has been read.
func logOf(pass *diagnose.Pass, x *diagnose.Finding) []string {
	source, recent := model.ExitLog, podlogs.LinesOfExited
	if x.Properties().StillRuns {
		source, recent = model.RecentLog, podlogs.LinesOfRunning
	}
	lines := pass.Known(model.NeedLog(source, pass.Namespace, x.Pods[0], x.Container).Query).Log()
	return lines[max(0, len(lines)-recent):]
}

// suspectServices believes a program that says what is wrong. The rest of its log, and then its settings, count only
// if it is silent or cannot reach something that it leaves unnamed.
func suspectServices(pass *diagnose.Pass, victim *diagnose.Finding) (named []*model.Service, inLog bool) {
	if victim.Container == nil { // the fault was found by comparing
		return suspectServicesOfReadyPods(pass, pass.Comparison.Failure)
	}
	lines := logOf(pass, victim)
	telling := logs.Telling(lines, len(lines))
	named = traffic.ServicesNamedIn(pass.Rollout, telling)
	blamesSomethingElse := logs.Trouble(telling) > 0 && !messages.IsConnectionTrouble(telling)
	if len(named) > 0 || blamesSomethingElse {
		return named, true
	}
	named = traffic.ServicesNamedIn(pass.Rollout, strings.Join(lists.Filter(lines, messages.IsConnectionTrouble), " "))
	if len(named) > 0 {
		return named, true
	}
	return traffic.ServicesNamedIn(pass.Rollout, traffic.SettingsOf(pass.Template)), false
}

// suspectServicesOfReadyPods goes by their new errors. Their settings count too, unless the fault came with their own
// deploy and the errors are about something else.
func suspectServicesOfReadyPods(pass *diagnose.Pass, failure *compare.Failure) (named []*model.Service, inLog bool) {
	errors := append([]string{failure.Example}, failure.OtherErrors...)
	named = traffic.ServicesNamedIn(pass.Rollout, strings.Join(lists.Filter(errors, messages.IsConnectionTrouble), " "))
	isItsOwn := failure.Blame == compare.WithDeploy && !failure.Untouched && failure.Example != ""
	if len(named) > 0 || isItsOwn && !slices.ContainsFunc(errors, messages.IsConnectionTrouble) {
		return named, true
	}
	return traffic.ServicesNamedIn(pass.Rollout, traffic.SettingsOf(pass.Template)), false
}

func dependencies(pass *diagnose.Pass, victim *diagnose.Finding, named []*model.Service, inLog bool) (found []dependency) {
	for _, service := range named {
		behind, _ := services.WorkloadsBehind(pass, service)
		isUp := func(r *model.Rollout) bool { return r.Reported.Ready > 0 && !mayHaveJustComeUp(pass, victim, r) }
		if len(behind) == 0 || slices.ContainsFunc(behind, isUp) || len(found) == mostDependencies {
			continue
		}
		outline := cmp.Or(lists.First(lists.Filter(behind, func(r *model.Rollout) bool { return r.Wanted > 0 })),
			behind[0])
		if d := pass.DiagnoseNeighbour(outline); d != nil {
			found = append(found, dependency{service, inLog, d})
		}
	}
	return found
}

// mayHaveJustComeUp is true while the victim waits out its back-off, which it may have earned before the other was up.
func mayHaveJustComeUp(pass *diagnose.Pass, victim *diagnose.Finding, other *model.Rollout) bool {
	const longestStart = 30 * time.Minute
	isBackingOff := victim.Container != nil && victim.Container.State.Running == nil
	return isBackingOff && pass.Age(model.LastEdit(other.Object).Time) < longestStart
}

func blameDependency(pass *diagnose.Pass, victim *diagnose.Finding, d dependency) *diagnose.Finding {
	lead := fmt.Sprintf("It depends on Service %s, and %s", d.service.Name, d.Ref)
	if !d.inLog {
		lead = fmt.Sprintf("It likely depends on Service %s, which its settings name, and %s", d.service.Name, d.Ref)
	}
	serving := lists.Filter(d.AllPods, model.Serving)
	var x *diagnose.Finding
	switch {
	case len(serving) > 0 && d.State.Failing():
		return nil
	case len(serving) > 0:
		return awaitingRetry(pass, victim, d, serving, lead)
	case d.State == model.Progressing && d.Wanted > 0:
		return causeDependencyStarting.Found(victim.Since, "waits for "+d.String(), lead+" is still starting")
	case d.Wanted == 0:
		x = causeDependencyDown.Found(victim.Since, d.String()+" is scaled to zero", lead+" is scaled to zero")
		x.Fix = "Scale " + d.String() + " up."
	case d.State.Failing() && !failedFirst(pass, victim, d):
		x = causeDependencyDown.Found(victim.Since, d.String()+": "+d.Main().Brief, lead+" is "+string(d.State))
		x.Add("%s.", d.Main().Summary)
		x.Evidence, x.Fix = d.Main().Evidence, "Mend "+d.String()+" first."
	default:
		return nil
	}
	if !d.inLog && !victim.Properties().PodsAreReady && startsWithout(pass, d) {
		return nil
	}
	if !isNewDependency(pass, d.service) {
		x.DoubtUndo("Undo will likely not help: the fault is in " + d.String() + ".")
	}
	x.Pods, x.Container = victim.Pods, victim.Container
	return x
}

func blameService(pass *diagnose.Pass, victim *diagnose.Finding, service *model.Service, cut *services.CutOff) *diagnose.Finding {
	x := causeDependencyDown.Found(victim.Since, "Service "+service.Name+" reaches no pod",
		fmt.Sprintf("It depends on Service %s, which reaches no pod of %s: it %s", service.Name, cut.Ref, cut.How))
	if !isNewDependency(pass, service) {
		x.DoubtUndo("Undo will likely not help: the fault is in Service " + service.Name + ".")
	}
	x.Pods, x.Container, x.Culprit.Ref, x.Fix = victim.Pods, victim.Container, cut.Ref, cut.Fix
	x.Suggest(pass.Kubectl("describe", "service", service.Name))
	return x
}

// isNewDependency reports whether this release brought the Service in, so that going back does help.
func isNewDependency(pass *diagnose.Pass, service *model.Service) bool {
	names := func(template *corev1.PodTemplateSpec) bool {
		return slices.Contains(traffic.ServicesNamedIn(pass.Rollout, traffic.SettingsOf(template)), service)
	}
	return names(pass.Template) && pass.PreviousTemplate() != nil && !names(pass.PreviousTemplate())
}

// awaitingRetry is for a dependency that is up now, but was not when the victim last tried.
func awaitingRetry(
	pass *diagnose.Pass, victim *diagnose.Finding, d dependency, serving []*model.Pod, lead string,
) *diagnose.Finding {
	up := slices.MinFunc(serving, func(a, b *model.Pod) int { return a.ReadyChanged.Compare(b.ReadyChanged) }).ReadyChanged
	isReplacement := len(d.Old) > 0 && d.Strategy.MaxSurge > 0 // its old pods served until then
	if isReplacement || victim.Container == nil || victim.Container.Failure() == nil || victim.Container.Failure().FinishedAt.After(up) {
		return nil
	}
	return causeDependencyStarting.Found(victim.Since, "waits to try "+d.String()+" again",
		lead+" came up "+pass.Ago(up)+" ago, after the last try")
}

// failedFirst settles which of two workloads that name each other is to blame.
func failedFirst(pass *diagnose.Pass, victim *diagnose.Finding, d dependency) bool {
	isMutual := lists.Overlap(traffic.ServicesNamedIn(pass.Rollout, traffic.SettingsOf(d.Template)), services.Own(pass))
	return isMutual && !d.Main().Since.Before(victim.Since)
}

// startsWithout reports whether a pod with the same setting has become ready since the dependency went down.
func startsWithout(pass *diagnose.Pass, d dependency) bool {
	down := model.LastEdit(d.Object).Time
	if d.State.Failing() {
		down = d.Since()
	}
	for _, revision := range pass.Revisions() {
		hasSetting := revision.Template != nil &&
			slices.Contains(traffic.ServicesNamedIn(pass.Rollout, traffic.SettingsOf(revision.Template)), d.service)
		if hasSetting && revision.Count(func(p *model.Pod) bool { return !p.Troubled() && p.Created.After(down) }) > 0 {
			return true
		}
	}
	return false
}
