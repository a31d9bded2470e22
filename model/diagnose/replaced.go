package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// podsReplaced finds pods that something keeps removing. Each looks well while it lasts and leaves no trace, so
// the evidence is that their controller makes many more than it deletes.
func podsReplaced(f *facts) *finding {
	const (
		shortLife = 2 * time.Minute
		// Past a burst of 25, an object's events are let through only this often.
		eventTrickle = 5 * time.Minute
		rounds, most = 3, 12
	)
	if f.New == nil || f.New.Scale == nil || f.New.Scale.Wanted == 0 || !f.PodsSeen() {
		return nil
	}
	oldest := f.now
	for _, pod := range f.New.Pods {
		if pod.Active() {
			oldest = model.Earliest(oldest, pod.Created)
		}
	}
	// Scaling down and up again replaces pods too, and the events of their deletion may have been dropped.
	scaled := model.LastEdit(f.New.Object).Time
	if f.age(oldest) > shortLife || oldest.Sub(scaled) < unremarkable {
		return nil
	}
	extra, since := -f.New.Scale.Wanted, f.now
	latest := f.newest(f.New.UID(), func(e *model.Event) bool {
		switch {
		case e.First.Before(scaled):
			return false
		case e.Reason == "SuccessfulCreate":
			extra, since = extra+e.Count, model.Earliest(since, e.First)
		case e.Reason == "SuccessfulDelete":
			extra -= e.Count
		}
		return e.Reason == "SuccessfulCreate"
	})
	if extra < min(rounds*f.New.Scale.Wanted, most) {
		return nil
	}
	life := latest.Last.Sub(since) * time.Duration(f.New.Scale.Wanted) / time.Duration(extra)
	if life > shortLife || f.age(oldest) > 2*life+unremarkable || f.age(latest.Last) > eventTrickle+shortLife {
		return nil
	}
	x := &finding{
		id: "pods-removed", brief: "its pods keep being removed", since: since, topics: []string{"toleration", "priority"},
		summary: fmt.Sprintf("Something keeps evicting or deleting its pods: %d have been replaced, each after about %s", extra, text.Span(life)),
		fix:     "Find what removes them: a descheduler, a vertical autoscaler, a drain or preemption.",
		explain: f.nameEvictingTaint, commands: []model.Command{f.Kubectl("get", "events", "--sort-by=.lastTimestamp")},
	}
	x.citeEvent(latest)
	return x
}

func (f *facts) nameEvictingTaint(x *finding) {
	i := slices.IndexFunc(f.New.Pods, func(p *model.Pod) bool { return p.Node != "" })
	if i < 0 {
		return
	}
	nodes, _ := lookup[*corev1.Node](f, model.Ref{Kind: model.Node, Name: f.New.Pods[i].Node})
	for _, node := range nodes {
		for _, taint := range node.Spec.Taints {
			lasting := func(t corev1.Toleration) bool { return t.TolerationSeconds == nil && tolerates(t, taint) }
			if taint.Effect == corev1.TaintEffectNoExecute && !slices.ContainsFunc(f.Template.Spec.Tolerations, lasting) {
				x.add("Node %s has the taint %s, which they tolerate only for a while.", node.Name, taint.ToString())
				x.fix = "Remove the taint, or cordon the node so that they go elsewhere."
			}
		}
	}
}
