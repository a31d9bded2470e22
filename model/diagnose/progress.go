package diagnose

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

func (f *facts) describeProgress() {
	v := f.verdict
	v.Available = f.Reported.Available
	if f.PodsSeen() {
		v.Available = f.New.Count(f.available) + f.CountOld(f.available)
	}
	v.Impact = f.availability() + f.servingRevisions()
	if v.State.Failing() {
		v.Hold = f.budgetHold()
	}
	if v.State == model.Progressing {
		v.Pace = f.pace()
	}
	switch {
	case len(v.Causes) > 0:
		v.Brief = v.Causes[0].Brief
	case v.Pace > 0:
		v.Brief = "about " + text.Span(v.Pace) + " left"
	case v.State == model.Progressing:
		v.Brief = f.Updated()
	}
	if f.in.Detailed {
		v.Notes = f.notes()
	}
}

func (f *facts) availability() string {
	if available := f.verdict.Available; available > f.Wanted {
		return fmt.Sprintf("%d available, %d wanted", available, f.Wanted)
	}
	return fmt.Sprintf("%d of %d available", f.verdict.Available, f.Wanted)
}

func (f *facts) servingRevisions() string {
	var shares, labels []string
	for _, revision := range f.Revisions() {
		if n := revision.Count(f.available); n > 0 && revision.Kind != f.Kind || n > 0 && f.Pair != nil {
			shares, labels = append(shares, fmt.Sprintf("%d on %s", n, revision.Label())), append(labels, revision.Label())
		}
	}
	switch len(shares) {
	case 0:
		return ""
	case 1:
		return ", all on " + labels[0]
	}
	return ": " + text.List(shares, 2)
}

// pace estimates the time left from how long the new pods so far have taken.
func (f *facts) pace() time.Duration {
	arrived := f.New.Count(f.available)
	if arrived == 0 || arrived >= f.Wanted || f.CountOld((*model.Pod).Active) == 0 {
		return 0
	}
	began := f.Began()
	latest := began
	for _, pod := range f.New.Pods {
		if f.available(pod) {
			if pod.Created.Before(began) {
				return 0 // pods that an undo found in place say nothing about the pace
			}
			latest = model.Latest(latest, pod.ReadyChanged.Add(f.MinReady))
		}
	}
	left := latest.Sub(began)/time.Duration(arrived)*time.Duration(f.Wanted-arrived) - f.age(latest)
	return max(0, left.Round(5*time.Second))
}

// budgetHold explains the budget that keeps a failing rollout where it is.
func (f *facts) budgetHold() string {
	old, s := f.CountOld((*model.Pod).Active), f.Strategy
	switch {
	case f.New == nil || f.Paused || f.Pair != nil || len(f.findings[0].pods) == 0 && f.Refusal.Message == "":
		return ""
	case s.Type == model.Recreate && len(f.Old) > 0 && old == 0 && f.verdict.State == model.Stuck:
		return "Recreate removed the old pods before it started the new ones."
	case s.Ordered && old == 0 && f.New.Count((*model.Pod).Active) < f.Wanted && len(f.findings[0].pods) > 0:
		return fmt.Sprintf("podManagementPolicy OrderedReady makes no further pod until %s is ready: %d of %d exist.", f.findings[0].pods[0].Name, f.New.Count((*model.Pod).Active), f.Wanted)
	case s.Type != model.RollingUpdate || old == 0 || f.findings[0].id == "statefulset-blocked":
		return ""
	case f.StableNames:
		return fmt.Sprintf("Pods are replaced %d at a time, so it goes no further: %s left as before.", s.MaxUnavailable, text.Count(old, "old pod"))
	case f.OnePerNode:
		return fmt.Sprintf("maxUnavailable %d and maxSurge %d are used up, which keeps %s.", s.MaxUnavailable, s.MaxSurge, text.Count(old, "old pod"))
	case f.New.Scale.Wanted < f.Wanted:
		return fmt.Sprintf("maxUnavailable %d keeps %s; maxSurge %d allows only %d new.", s.MaxUnavailable, text.Count(old, "old pod"), s.MaxSurge, f.New.Scale.Wanted)
	}
	return fmt.Sprintf("maxUnavailable %d keeps %s until a new one is available.", s.MaxUnavailable, text.Count(old, "old pod"))
}
