package diagnose

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

func (f *facts) describeProgress() {
	v := f.verdict
	v.Available = f.Reported.Available
	if f.podsSeen() {
		v.Available = f.New.Count(f.available) + f.CountOld(f.available)
	}
	v.Impact = f.availability() + f.servingRevisions()
	if v.State.Failing() {
		v.Hold = f.hold()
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
		v.Brief = f.updated()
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

func (f *facts) updated() string {
	updated := f.Reported.Updated
	if f.podsSeen() {
		updated = f.New.Count((*model.Pod).Active)
	}
	return fmt.Sprintf("%d of %d updated", updated, f.Wanted)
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

// hold explains the budget that keeps a failing rollout where it is.
func (f *facts) hold() string {
	old, s := f.CountOld((*model.Pod).Active), f.Strategy
	switch {
	case f.New == nil || f.Paused || f.Pair != nil || len(f.findings[0].pods) == 0 && f.Refusal.Message == "":
		return ""
	case s.Type == model.Recreate && len(f.Old) > 0 && old == 0 && f.verdict.State == model.Stuck:
		return "Recreate removed the old pods before it started the new ones."
	case s.Type != model.RollingUpdate || old == 0 || f.findings[0].id == "statefulset-blocked":
		return ""
	case f.Kind == model.StatefulSet:
		return fmt.Sprintf("Pods are replaced %d at a time, so it goes no further: %s left as before.", s.MaxUnavailable, text.Count(old, "old pod"))
	case f.Kind == model.DaemonSet:
		return fmt.Sprintf("maxUnavailable %d and maxSurge %d are used up, which keeps %s.", s.MaxUnavailable, s.MaxSurge, text.Count(old, "old pod"))
	case f.New.Scale.Wanted < f.Wanted:
		return fmt.Sprintf("maxUnavailable %d keeps %s; maxSurge %d allows only %d new.", s.MaxUnavailable, text.Count(old, "old pod"), s.MaxSurge, f.New.Scale.Wanted)
	}
	return fmt.Sprintf("maxUnavailable %d keeps %s until a new one is available.", s.MaxUnavailable, text.Count(old, "old pod"))
}

// hadRolledOut tells a workload that fails now from a rollout that never finished.
func (f *facts) hadRolledOut() bool {
	if f.New == nil || !f.Observed || f.CountOld((*model.Pod).Active) > 0 || f.Pair != nil {
		return false
	}
	cause := f.findings[0]
	if cause.container != nil && f.failingFromBirth(cause.pods[0], cause.container) {
		return false
	}
	if f.Kind == model.Deployment {
		return !f.Completed.IsZero()
	}
	if set, ok := f.Object.(*appsv1.StatefulSet); ok && set.Status.CurrentRevision != set.Status.UpdateRevision {
		return false
	}
	// No other kind records that it finished, so go by whether the failing pods have worked, or came much later.
	const muchLater = 10 * time.Minute
	if len(cause.pods) == 0 {
		return f.New.Count(model.Serving) > 0 && cause.since.Sub(f.Began()) > muchLater
	}
	return !slices.ContainsFunc(cause.pods, func(p *model.Pod) bool {
		return !wasReady(p) && (p.Created.Sub(f.Began()) < muchLater || f.New.Count(model.Serving) == 0)
	})
}

// wasReady goes by the Ready condition, which is first set when the kubelet takes the pod on.
func wasReady(p *model.Pod) bool {
	return p.Ready || p.Full.Status.StartTime != nil && p.ReadyChanged.Sub(p.Full.Status.StartTime.Time) > time.Second
}

// failingFromBirth reports whether a pod of this rollout has only ever crashed. With no probe, such a pod is
// "ready" for an instant at each start, and that can be enough for its controller to call the rollout complete.
func (f *facts) failingFromBirth(pod *model.Pod, c *model.Container) bool {
	exit := c.Failure()
	if exit == nil || c.Spec.ReadinessProbe != nil || c.Spec.StartupProbe != nil || runTime(exit) > 10*time.Second {
		return false
	}
	if !f.Completed.IsZero() && pod.Created.After(f.Completed) {
		return false
	}
	explained, backOff := 30*time.Second, 10*time.Second
	for range min(c.Restarts, 10_000) {
		explained += backOff + 15*time.Second
		backOff = min(2*backOff, 5*time.Minute)
	}
	return exit.FinishedAt.Sub(pod.Created) < explained
}
