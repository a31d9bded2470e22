package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var causePodsRemoved = declare(Cause{
	ID: "pods-removed", Stage: Running, Topics: []string{"toleration", "priority"},
	Properties: Properties{Completion: ByStatusOrAssumed},
	Meaning: "Something has replaced the pods three times over, each within 2 minutes. In a StatefulSet or " +
		"DaemonSet, one pod is enough.",
	Fix: "Find what removes them: a descheduler, a vertical autoscaler, a drain or preemption.",
})

const (
	shortLife = 2 * time.Minute
	// rounds is how many times over pods must have been replaced.
	rounds = 3
)

// A turnover is a run of pods that something has removed.
type turnover struct {
	replaced int32
	life     time.Duration
	since    time.Time
	latest   *model.Event
	// node is where one of those pods is now, if any has one.
	node string
}

// podsReplaced finds pods that something keeps removing. Each looks well while it lasts and leaves only events.
func podsReplaced(f *facts) *finding {
	if f.New == nil || !f.PodsSeen() {
		return nil
	}
	t := f.turnoverInOnePlace()
	if f.New.Scale != nil {
		t = f.turnoverOfAll()
	}
	if t == nil {
		return nil
	}
	x := causePodsRemoved.found(t.since, "its pods keep being removed", fmt.Sprintf(
		"Something keeps evicting or deleting its pods: %d have been replaced, each after about %s",
		t.replaced, text.Span(t.life)))
	x.explain = func(a *account) { f.nameEvictingTaint(a, t.node) }
	preemptions := filter(f.Turnover, func(e *model.Event) bool {
		return e.Reason == messages.Preempted && !e.Last.Before(t.since)
	})
	if len(preemptions) > 0 {
		x.brief, x.topics = "its pods keep being preempted", []string{"priority"}
		x.add("The scheduler has preempted %d of them for pods of higher priority.", len(preemptions))
		x.external, x.fix = !f.releaseBearsOn(x), "Add a node, or give it a higher priority."
		x.citeEvent(model.LatestEvent(preemptions))
	}
	x.suggest(f.Kubectl("get", "events", "--sort-by=.lastTimestamp"))
	x.citeEvent(t.latest)
	return x
}

// turnoverOfAll goes by a controller that makes many more pods than it deletes.
func (f *facts) turnoverOfAll() *turnover {
	const most = 12
	wanted, oldest, node := f.New.Scale.Wanted, f.now, ""
	for _, pod := range f.New.Pods {
		if pod.Active() {
			oldest, node = model.Earliest(oldest, pod.Created), cmp.Or(node, pod.Node)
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
	extra := model.Occurrences(created) - model.Occurrences(sinceScaling("SuccessfulDelete")) - wanted
	if extra < min(rounds*wanted, most) {
		return nil
	}
	since, latest := model.FirstOccurrence(created), model.LatestEvent(created)
	life := latest.Last.Sub(since) * time.Duration(wanted) / time.Duration(extra)
	hasStopped := f.age(oldest) > 2*life+unremarkable || f.age(latest.Last) > upstream.EventRefill+shortLife
	if life > shortLife || hasStopped {
		return nil
	}
	return &turnover{replaced: extra, life: life, since: since, latest: latest, node: node}
}

// turnoverInOnePlace is for the kinds whose pods each have a name or a node of their own. It goes by the pods that
// have had that place since the workload was last edited.
func (f *facts) turnoverInOnePlace() *turnover {
	if !f.StableNames && !f.OnePerNode || len(f.Turnover) < rounds {
		return nil
	}
	edited := model.LastEdit(f.Object).Time
	for _, pod := range f.New.Pods {
		if f.age(pod.Created) > shortLife {
			continue
		}
		before := filter(f.Turnover, func(e *model.Event) bool {
			hadItsPlace := e.Name == pod.Name || f.OnePerNode && messages.AssignedNode(e.Message) == podspec.AssignedNode(pod)
			return e.Reason == messages.Scheduled && hadItsPlace && !e.First.Before(edited)
		})
		if len(before) < rounds {
			continue
		}
		slices.SortFunc(before, func(a, b *model.Event) int { return b.First.Compare(a.First) })
		since, replaced := pod.Created, 0
		for replaced < len(before) && since.Sub(before[replaced].First) <= shortLife {
			since, replaced = before[replaced].First, replaced+1
		}
		if replaced < rounds {
			continue
		}
		if life := pod.Created.Sub(since) / time.Duration(replaced); f.age(pod.Created) <= 2*life+unremarkable {
			return &turnover{replaced: int32(replaced), life: life, since: since, latest: before[0], node: pod.Node}
		}
	}
	return nil
}

func (f *facts) nameEvictingTaint(a *account, name string) {
	if name == "" {
		return
	}
	nodes, _ := lookup[*corev1.Node](f, nodeRef(name))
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
