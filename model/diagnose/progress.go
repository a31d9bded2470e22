package diagnose

import (
	"fmt"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/text"
)

func brief(v *model.Verdict, now time.Time) string {
	switch {
	case len(v.Causes) > 0 && v.VictimOf != (model.Ref{}) && v.VictimOf != v.Causes[0].Culprit:
		return v.Causes[0].Brief + ", as " + v.VictimOf.Name + " does"
	case len(v.Causes) > 0:
		return v.Causes[0].Brief
	case v.State == model.Progressing && v.Canary.HasSteps():
		return v.Canary.Brief(now)
	case v.Pace > 0:
		return "about " + text.Span(v.Pace) + " left"
	case v.State == model.Progressing:
		return v.Updated()
	}
	return ""
}

func (pass *Pass) countAvailable() int32 {
	if !pass.PodsSeen() {
		return pass.Reported.Available
	}
	return pass.New.Count(pass.Available) + pass.CountOld(pass.Available)
}

func (pass *Pass) availability(available int32) string {
	if available > pass.Wanted {
		return fmt.Sprintf("%d available, %d wanted", available, pass.Wanted)
	}
	return fmt.Sprintf("%d of %d available", available, pass.Wanted)
}

func (pass *Pass) servingRevisions() string {
	if isItsOwnRevision := pass.EditedInPlace && pass.Pair == nil; isItsOwnRevision {
		return ""
	}
	serving := lists.Filter(pass.Revisions(), func(revision *model.Revision) bool {
		return revision.Count(pass.Available) > 0
	})
	switch len(serving) {
	case 0:
		return ""
	case 1:
		return ", all on " + serving[0].Label()
	}
	var shares []string
	for _, revision := range serving {
		shares = append(shares, fmt.Sprintf("%d on %s", revision.Count(pass.Available), revision.Label()))
	}
	return ": " + text.List(shares, 2)
}

// pace estimates the time left from how long the new pods so far have taken.
func (d *Diagnosis) pace() time.Duration {
	if d.State != model.Progressing || d.Canary.HasSteps() {
		return 0
	}
	arrived := d.New.Count(d.Available)
	if arrived == 0 || arrived >= d.Wanted || d.OldPods() == 0 {
		return 0
	}
	began := d.Began()
	latest := began
	for _, pod := range d.New.Pods {
		if d.Available(pod) {
			if pod.Created.Before(began) {
				return 0 // pods that an undo found in place say nothing about the pace
			}
			latest = model.Latest(latest, pod.ReadyChanged.Add(d.MinReady))
		}
	}
	left := latest.Sub(began)/time.Duration(arrived)*time.Duration(d.Wanted-arrived) - d.Age(latest)
	return max(0, left.Round(5*time.Second))
}

// budgetHold explains the budget where it is a part of the trouble.
func (d *Diagnosis) budgetHold() string {
	isOverdue := len(d.findings) > 0 && d.findings[0].overdue
	if !d.State.Failing() && !isOverdue || d.New == nil || d.Paused || d.Pair != nil {
		return ""
	}
	s, fault, old := d.Strategy, d.Main(), d.OldPods()
	oldPods := text.Count(old, "old pod")
	switch {
	case len(fault.Pods) == 0 && d.Refusal.Message == "":
		return ""
	case fault.Properties().PodsAreReady:
		return ""
	case s.Type == model.Recreate && len(d.Old) > 0 && old == 0 && d.State == model.Stuck:
		return "Recreate removed the old pods before it started the new ones."
	case s.Ordered && old == 0 && d.NewPods() < d.Wanted:
		return fmt.Sprintf("podManagementPolicy OrderedReady makes no further pod until %s is ready: %d of %d exist.",
			fault.Pods[0].Name, d.NewPods(), d.Wanted)
	case s.Type != model.RollingUpdate || old == 0 || fault.Properties().NeedsPodDeleted:
		return ""
	case fault.cause.Stage > Placing: // the pods have room, so the budget is what keeps the service up
		return ""
	case !d.Surges:
		return fmt.Sprintf("Pods are replaced %d at a time, so it goes no further: %s left as before.",
			s.MaxUnavailable, oldPods)
	case d.New.Scale == nil:
		return fmt.Sprintf("maxUnavailable %d and maxSurge %d are used up, which keeps %s.", s.MaxUnavailable,
			s.MaxSurge, oldPods)
	case d.New.Scale.Wanted < d.Wanted:
		return fmt.Sprintf("maxUnavailable %d keeps %s; maxSurge %d allows only %d new.",
			s.MaxUnavailable, oldPods, s.MaxSurge, d.New.Scale.Wanted)
	}
	return fmt.Sprintf("maxUnavailable %d keeps %s until a new one is available.", s.MaxUnavailable, oldPods)
}
