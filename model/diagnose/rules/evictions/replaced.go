package evictions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/nodes"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var causePodsRemoved = diagnose.Declare(diagnose.Cause{
	ID: "pods-removed", Stage: diagnose.Running, Topics: []string{"toleration", "priority"},
	Properties: diagnose.Properties{Completion: diagnose.ByStatusOrAssumed},
	Meaning: "Something has replaced the pods three times over, each within 2 minutes. In a StatefulSet or " +
		"DaemonSet, one pod is enough.",
	Fix: "Find what removes them: a descheduler, a vertical autoscaler, a drain or preemption.",
})

const (
	shortLife = 2 * time.Minute
	// rounds is how many times over pods must have been replaced.
	rounds = 3
)

// A removals is a run of pods that something has removed.
type removals struct {
	replaced int32
	life     time.Duration
	since    time.Time
	latest   *model.Event
	// node is where one of those pods is now, if any has one.
	node string
}

// PodsRemoved finds pods that something keeps removing. Each looks well while it lasts and leaves only events.
func PodsRemoved(pass *diagnose.Pass) *diagnose.Finding {
	if pass.New == nil || !pass.PodsSeen() {
		return nil
	}
	t := removalsInOnePlace(pass)
	if pass.New.Scale != nil {
		t = removalsOfAll(pass)
	}
	if t == nil {
		return nil
	}
	x := causePodsRemoved.Found(t.since, "its pods keep being removed", fmt.Sprintf(
		"Something keeps evicting or deleting its pods: %d have been replaced, each after about %s",
		t.replaced, text.Span(t.life)))
	x.Explain = func(out *diagnose.Text) { nameEvictingTaint(pass, out, t.node) }
	preemptions := lists.Filter(pass.RemovalEvents, func(e *model.Event) bool {
		return e.Reason == messages.Preempted && !e.Last.Before(t.since)
	})
	if len(preemptions) > 0 {
		x.Brief, x.Topics = "its pods keep being preempted", []string{"priority"}
		x.Add("The scheduler has preempted %d of them for pods of higher priority.", len(preemptions))
		x.External, x.Fix = !pass.ReleaseBearsOn(x), "Add a node, or give it a higher priority."
		x.CiteEvent(model.LatestEvent(preemptions))
	}
	x.Suggest(pass.Kubectl("get", "events", "--sort-by=.lastTimestamp"))
	x.CiteEvent(t.latest)
	return x
}

// removalsOfAll goes by a controller that makes many more pods than it deletes.
func removalsOfAll(pass *diagnose.Pass) *removals {
	const most = 12
	wanted, oldest, node := pass.New.Scale.Wanted, pass.Now, ""
	for _, pod := range pass.New.Pods {
		if pod.Active() {
			oldest, node = model.Earliest(oldest, pod.Created), cmp.Or(node, pod.Node)
		}
	}
	// Scaling down and up again replaces pods too, and the events of their deletion may have been dropped.
	scaled := model.LastEdit(pass.New.Object).Time
	if wanted == 0 || pass.Age(oldest) > shortLife || oldest.Sub(scaled) < diagnose.Unremarkable {
		return nil
	}
	sinceScaling := func(reason string) []*model.Event {
		return pass.EventsOf(pass.New.UID(), func(e *model.Event) bool {
			return e.Reason == reason && !e.First.Before(scaled)
		})
	}
	created := sinceScaling("SuccessfulCreate")
	extra := model.Occurrences(created) - model.Occurrences(sinceScaling("SuccessfulDelete")) - wanted
	if extra < min(rounds*wanted, most) {
		return nil
	}
	since, latest := model.FirstOccurrence(created), model.LatestEvent(created)
	life := latest.Last.Sub(since) * time.Duration(wanted) / time.Duration(extra)
	hasStopped := pass.Age(oldest) > 2*life+diagnose.Unremarkable ||
		pass.Age(latest.Last) > upstream.EventRefill+shortLife
	if life > shortLife || hasStopped {
		return nil
	}
	return &removals{replaced: extra, life: life, since: since, latest: latest, node: node}
}

// removalsInOnePlace is for the kinds whose pods each have a name or a node of their own. It goes by the pods that
// have had that place since the workload was last edited.
func removalsInOnePlace(pass *diagnose.Pass) *removals {
	if !pass.StableNames && !pass.OnePerNode || len(pass.RemovalEvents) < rounds {
		return nil
	}
	edited := model.LastEdit(pass.Object).Time
	for _, pod := range pass.New.Pods {
		if pass.Age(pod.Created) > shortLife {
			continue
		}
		before := lists.Filter(pass.RemovalEvents, func(e *model.Event) bool {
			hadItsPlace := e.Name == pod.Name ||
				pass.OnePerNode && messages.AssignedNode(e.Message) == podspec.AssignedNode(pod)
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
		if life := pod.Created.Sub(since) / time.Duration(replaced); pass.Age(pod.Created) <= 2*life+diagnose.Unremarkable {
			return &removals{replaced: int32(replaced), life: life, since: since, latest: before[0], node: pod.Node}
		}
	}
	return nil
}

func nameEvictingTaint(pass *diagnose.Pass, out *diagnose.Text, name string) {
	if name == "" {
		return
	}
	found, _ := diagnose.Lookup[*corev1.Node](pass, nodes.Ref(name))
	for _, node := range found {
		for _, taint := range node.Spec.Taints {
			lasting := func(t corev1.Toleration) bool { return t.TolerationSeconds == nil && nodes.Tolerates(t, taint) }
			if taint.Effect == corev1.TaintEffectNoExecute &&
				!slices.ContainsFunc(pass.Template.Spec.Tolerations, lasting) {
				out.Add("Node %s has the taint %s, which they tolerate only for a while.", node.Name, taint.ToString())
				out.Fix = "Remove the taint, or cordon the node so that they go elsewhere."
			}
		}
	}
}
