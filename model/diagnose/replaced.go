package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

var causePodsRemoved = declare(Cause{
	ID: "pods-removed", Stage: Running, Topics: []string{"toleration", "priority"},
	Meaning: "Something has replaced the pods three times over, each within 2 minutes.",
	Fix:     "Find what removes them: a descheduler, a vertical autoscaler, a drain or preemption.",
})

// podsReplaced finds pods that something keeps removing. Each looks well while it lasts and leaves no trace, so
// the evidence is that their controller makes many more than it deletes.
func podsReplaced(f *facts) *finding {
	const (
		shortLife = 2 * time.Minute
		// Past a burst of 25, an object's events are let through only this often.
		eventTrickle = 5 * time.Minute
		rounds, most = 3, 12
	)
	if f.New == nil || f.New.Scale == nil || !f.PodsSeen() {
		return nil
	}
	wanted, oldest := f.New.Scale.Wanted, f.now
	for _, pod := range f.New.Pods {
		if pod.Active() {
			oldest = model.Earliest(oldest, pod.Created)
		}
	}
	// Scaling down and up again replaces pods too, and the events of their deletion may have been dropped.
	scaled := model.LastEdit(f.New.Object).Time
	if wanted == 0 || f.age(oldest) > shortLife || oldest.Sub(scaled) < unremarkable {
		return nil
	}
	sinceScaling := func(reason string) []*model.Event {
		return f.events(f.New.UID(), func(e *model.Event) bool { return e.Reason == reason && !e.First.Before(scaled) })
	}
	created := sinceScaling("SuccessfulCreate")
	extra := occurrences(created) - occurrences(sinceScaling("SuccessfulDelete")) - wanted
	if extra < min(rounds*wanted, most) {
		return nil
	}
	since, latest := earliestOf(created), latestOf(created)
	life := latest.Last.Sub(since) * time.Duration(wanted) / time.Duration(extra)
	hasStopped := f.age(oldest) > 2*life+unremarkable || f.age(latest.Last) > eventTrickle+shortLife
	if life > shortLife || hasStopped {
		return nil
	}
	x := causePodsRemoved.found(since, "its pods keep being removed", fmt.Sprintf(
		"Something keeps evicting or deleting its pods: %d have been replaced, each after about %s", extra, text.Span(life)))
	x.explain = f.nameEvictingTaint
	x.suggest(f.Kubectl("get", "events", "--sort-by=.lastTimestamp"))
	x.citeEvent(latest)
	return x
}

func (f *facts) nameEvictingTaint(a *account) {
	i := slices.IndexFunc(f.New.Pods, func(p *model.Pod) bool { return p.Node != "" })
	if i < 0 {
		return
	}
	nodes, _ := lookup[*corev1.Node](f, nodeRef(f.New.Pods[i].Node))
	for _, node := range nodes {
		for _, taint := range node.Spec.Taints {
			lasting := func(t corev1.Toleration) bool { return t.TolerationSeconds == nil && tolerates(t, taint) }
			if taint.Effect == corev1.TaintEffectNoExecute && !slices.ContainsFunc(f.Template.Spec.Tolerations, lasting) {
				a.add("Node %s has the taint %s, which they tolerate only for a while.", node.Name, taint.ToString())
				a.fix = "Remove the taint, or cordon the node so that they go elsewhere."
			}
		}
	}
}
