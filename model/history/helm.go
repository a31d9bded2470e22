package history

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/model/helm"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/timeline"
)

// mostHelmReleases bounds the requests, since each of a release's revisions takes one. Trouble comes first.
const mostHelmReleases = 5

// addHelmSteps adds an entry for each of Helm's revisions, and ties the workloads' own changes to them.
func (l *Log) addHelmSteps(in Input) {
	var read []model.Owner
	for _, v := range in.Verdicts {
		if !v.HelmRelease().Exists() || len(read) == mostHelmReleases {
			continue
		}
		owner := deployers.HelmOf(v.Rollout, l.deliveryOf(v, in))
		if !owner.Exists() || slices.Contains(read, owner) {
			continue
		}
		newest := lists.First(helm.History(owner.Name, l.ask(in, helm.Need(owner.Namespace)).Objects))
		if newest.Number == 0 || newest.Modified.Before(in.Since) {
			continue
		}
		read = append(read, owner)
		need := model.Need{Query: model.Query{Source: model.HelmSteps, Ref: owner.Ref()}, Version: fmt.Sprint(newest.Number, newest.Status)}
		steps := l.ask(in, need).HelmSteps
		for i := range steps {
			l.addHelmStep(&steps[i], i == 0, v, in)
		}
	}
}

// addHelmStep is called for the newest first, so that a change goes to the last revision that began before it.
func (l *Log) addHelmStep(step *model.HelmStep, isNewest bool, worst *model.Verdict, in Input) {
	owner, began := worst.HelmRelease(), step.Began.Add(worst.ClockShift)
	for i, e := range l.Entries {
		isWithin := !e.Time.Before(began) && e.Time.Sub(began) < timeline.OneDeploy
		if e.Helm == nil && e.OfTemplate() && e.Exact && isWithin && e.Verdict.HelmRelease() == owner && changesTemplate(step, e) {
			l.Entries[i].Helm, l.Entries[i].Manager = step, cmp.Or(e.Manager, "helm")
		}
	}
	if began.Before(in.Since) {
		return
	}
	e := Entry{Change: timeline.Change{Kind: timeline.Helm, When: timeline.At(began), Manager: "helm"}, Target: owner.Ref(), Verdict: worst, Helm: step}
	switch {
	case step.Failed:
		e.Fate = Failed
	case step.Status == model.HelmSuperseded:
		e.Fate = Replaced
	default:
		e.Fate = Current
	}
	if isNewest {
		e.Fault = l.moveTroubleTo(e)
	}
	l.Entries = append(l.Entries, e)
}

// moveTroubleTo clears the earlier changes of a fault in Helm's newest revision, such as a failed hook, and returns it.
func (l *Log) moveTroubleTo(newest Entry) (fault string) {
	for i, e := range l.Entries {
		v := e.Verdict
		if v.HelmRelease().Ref() == newest.Target && v.Blame != nil && v.Blame.OfTheDeploy && e.Helm != newest.Helm && e.Fate == Current {
			l.Entries[i].FailsForLaterDeploy, fault = true, v.Brief
		}
	}
	return fault
}

// changesTemplate tells Helm's write from one that someone made by hand soon after.
func changesTemplate(step *model.HelmStep, e Entry) bool {
	isByAnother := e.Manager != "" && e.Manager != "helm" && !timeline.IsGitOpsManager(e.Manager) &&
		(e.Note == nil || step.RolledBackTo == 0)
	return !isByAnother && (!step.IsCompared || slices.ContainsFunc(step.Changes, func(d model.Difference) bool { return d.IsOf(e.Target) }))
}
