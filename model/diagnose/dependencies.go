package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/logs"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/traffic"
)

var (
	causeDependencyDown = declare(Cause{
		ID: "dependency-down", Stage: Serving, Effect: Blocks,
		Meaning: "Its pods fail, and their log or environment names a Service whose workload is failing or scaled to zero.",
		Fix:     "Mend that workload first.",
	})
	causeDependencyStarting = declare(Cause{
		ID: "dependency-starting", Stage: Serving, Effect: Waits,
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
	*diagnosis
}

// dependencyToBlame finds a workload that the failing pods depend on, and that is down or only starting.
func dependencyToBlame(f *facts, victim *finding) *finding {
	if !victim.Properties().DependencyMayExplain || len(victim.pods) == 0 || len(f.Neighbours.Services) == 0 {
		return nil
	}
	for _, d := range f.dependencies(victim) {
		if x := f.blameDependency(victim, d); x != nil {
			x.culprit.Ref = d.Ref
			x.suggest(f.Kubectl("describe", d.String()))
			return x
		}
	}
	return nil
}

// logOf returns the end of a failing program's log. The list reads no logs, but uses one that has been read.
func (f *facts) logOf(x *finding) []string {
	if x.container == nil { // the fault was found by comparing logs
		failure := f.in.Comparison.Failure
		return []string{quote(failure.Level.Label(failure.Example))}
	}
	source, recent := model.ExitLog, lastWords
	if x.Properties().StillRuns {
		source, recent = model.RecentLog, latestNews
	}
	lines := f.Known(model.NeedLog(source, f.Namespace, x.pods[0], x.container).Query).Lines
	return lines[max(0, len(lines)-recent):]
}

// suspectServices believes a program that says what is wrong. The rest of its log, and then its settings, count only
// if it is silent or cannot reach something that it leaves unnamed.
func (f *facts) suspectServices(victim *finding) (named []*model.Service, inLog bool) {
	lines := f.logOf(victim)
	telling := logs.Telling(lines, len(lines))
	named = f.servicesNamedIn(telling)
	blamesSomethingElse := logs.Trouble(telling) > 0 && !messages.IsConnectionTrouble(telling)
	if len(named) > 0 || blamesSomethingElse {
		return named, true
	}
	named = f.servicesNamedIn(strings.Join(filter(lines, messages.IsConnectionTrouble), " "))
	if len(named) > 0 {
		return named, true
	}
	return f.servicesNamedIn(settingsOf(f.Template)), false
}

func (f *facts) dependencies(victim *finding) (found []dependency) {
	named, inLog := f.suspectServices(victim)
	for _, service := range named {
		if traffic.Selects(service, f.Template) {
			continue
		}
		behind, _ := f.workloadsBehind(service)
		isUp := func(r *model.Rollout) bool { return r.Reported.Ready > 0 && !f.mayHaveJustComeUp(victim, r) }
		if len(behind) == 0 || slices.ContainsFunc(behind, isUp) || len(found) == mostDependencies {
			continue
		}
		outline := cmp.Or(first(filter(behind, func(r *model.Rollout) bool { return r.Wanted > 0 })), behind[0])
		if d := f.diagnoseNeighbour(outline); d != nil {
			found = append(found, dependency{service, inLog, d})
		}
	}
	return found
}

// mayHaveJustComeUp is true while the victim waits out its back-off, which it may have earned before the other was up.
func (f *facts) mayHaveJustComeUp(victim *finding, other *model.Rollout) bool {
	const longestStart = 30 * time.Minute
	isBackingOff := victim.container != nil && victim.container.State.Running == nil
	return isBackingOff && f.age(model.LastEdit(other.Object).Time) < longestStart
}

func (f *facts) blameDependency(victim *finding, d dependency) *finding {
	lead := fmt.Sprintf("It depends on Service %s, and %s", d.service.Name, d.Ref)
	if !d.inLog {
		lead = fmt.Sprintf("It likely depends on Service %s, which its settings name, and %s", d.service.Name, d.Ref)
	}
	serving := filter(d.pods, model.Serving)
	var x *finding
	switch {
	case len(serving) > 0 && d.state.Failing():
		return nil
	case len(serving) > 0:
		return f.awaitingRetry(victim, d, serving, lead)
	case d.state == model.Progressing && d.Wanted > 0:
		return causeDependencyStarting.found(victim.since, "waits for "+d.String(), lead+" is still starting")
	case d.Wanted == 0:
		x = causeDependencyDown.found(victim.since, d.String()+" is scaled to zero", lead+" is scaled to zero")
		x.fix = "Scale " + d.String() + " up."
	case d.state.Failing() && !f.failedFirst(victim, d):
		x = causeDependencyDown.found(victim.since, d.String()+": "+d.main().brief, lead+" is "+string(d.state))
		x.add("%s.", d.main().summary)
		x.evidence, x.fix = d.main().evidence, "Mend "+d.String()+" first."
	default:
		return nil
	}
	if !d.inLog && f.startsWithout(d) {
		return nil
	}
	// If this release is what brought the dependency in, going back does help.
	isNewDependency := slices.Contains(f.servicesNamedIn(settingsOf(f.Template)), d.service) &&
		f.previousTemplate() != nil && !slices.Contains(f.servicesNamedIn(settingsOf(f.previousTemplate())), d.service)
	if !isNewDependency {
		x.DoubtUndo("Undo will likely not help: the fault is in " + d.String() + ".")
	}
	x.pods, x.container = victim.pods, victim.container
	return x
}

// awaitingRetry is for a dependency that is up now, but was not when the victim last tried.
func (f *facts) awaitingRetry(victim *finding, d dependency, serving []*model.Pod, lead string) *finding {
	up := slices.MinFunc(serving, func(a, b *model.Pod) int { return a.ReadyChanged.Compare(b.ReadyChanged) }).ReadyChanged
	isReplacement := len(d.Old) > 0 && d.Strategy.MaxSurge > 0 // its old pods served until then
	if isReplacement || victim.container.Failure() == nil || victim.container.Failure().FinishedAt.After(up) {
		return nil
	}
	return causeDependencyStarting.found(victim.since, "waits to try "+d.String()+" again",
		lead+" came up "+f.ago(up)+" ago, after the last try")
}

// failedFirst settles which of two workloads that name each other is to blame.
func (f *facts) failedFirst(victim *finding, d dependency) bool {
	isMutual := overlap(f.servicesNamedIn(settingsOf(d.Template)), f.ownServices())
	return isMutual && !d.main().since.Before(victim.since)
}

// startsWithout reports whether a pod with the same setting has become ready since the dependency went down.
func (f *facts) startsWithout(d dependency) bool {
	down := model.LastEdit(d.Object).Time
	if d.state.Failing() {
		down = d.since()
	}
	for _, revision := range f.Revisions() {
		hasSetting := revision.Template != nil && slices.Contains(f.servicesNamedIn(settingsOf(revision.Template)), d.service)
		if hasSetting && revision.Count(func(p *model.Pod) bool { return !p.Troubled() && p.Created.After(down) }) > 0 {
			return true
		}
	}
	return false
}
