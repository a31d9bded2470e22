package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
)

var (
	causePodsEvicted = declare(Cause{
		ID: "pods-evicted", Stage: Running, Topics: []string{"ephemeral", "volume"},
		Meaning: "Pods pass their own storage limit, or the node evicts them again and again.",
		Fix:     "Raise that limit, or make the pod use less.",
	})
	causePodsRejected = declare(Cause{
		ID: "pods-rejected", Stage: Running,
		Meaning: "The kubelet turns pods away again and again.",
		Fix:     "Change what the node objects to; until then, failed pods pile up.",
	})
)

// podsDiscarded finds pods that the kubelet evicts or turns away, and whose replacements fare no better.
func podsDiscarded(f *facts) *finding {
	if f.DeletesFailedPods {
		return podsRecreated(f)
	}
	chain := f.discardedChain()
	if len(chain) == 0 {
		return nil
	}
	last, earliest := chain[0], chain[len(chain)-1]
	status, life := last.Full.Status, endOf(last).Sub(last.Created)
	discard := messages.ReadDiscard(status.Reason, status.Message)
	recurs := len(chain) > 1 && !last.Created.Before(endOf(earliest))
	isOver := life > crashMemory || f.age(endOf(last)) > 2*life+kubeletGrace
	if isOver || !discard.OverOwnLimit && !recurs {
		return nil
	}
	var x *finding
	if discard.Evicted {
		x = causePodsEvicted.found(endOf(earliest), "its pods get evicted",
			fmt.Sprintf("Its pods get evicted from node %s: %s", last.Node, quote(discard.Words)))
	} else {
		x = causePodsRejected.found(endOf(earliest), "the node rejects its pods: "+status.Reason,
			fmt.Sprintf("Node %s turns its pods away (%s): %s", last.Node, status.Reason, quote(discard.Words)))
	}
	if discard.Evicted && !discard.OverOwnLimit {
		x.external, x.fix = true, "Relieve the node, or raise the pod's requests."
	}
	x.pods = chain
	x.cite("status of pod/"+last.Name, status.Message)
	return x
}

// discardedChain has the latest first. Failed pods stay around for weeks, so only an unbroken chain is one story.
func (f *facts) discardedChain() []*model.Pod {
	if f.New == nil {
		return nil
	}
	chain := filter(f.New.Pods, func(p *model.Pod) bool { return p.Discarded() && !p.Terminating() })
	slices.SortFunc(chain, func(a, b *model.Pod) int { return endOf(b).Compare(endOf(a)) })
	for i := 1; i < len(chain); i++ {
		if chain[i-1].Created.Sub(endOf(chain[i])) > time.Minute {
			return chain[:i]
		}
	}
	return chain
}

// podsRecreated is podsDiscarded for the kinds that delete their failed pods, and so leave only events.
func podsRecreated(f *facts) *finding {
	if !f.DeletesFailedPods || f.New == nil || f.done() {
		return nil
	}
	began := f.Began()
	failures := f.events(f.UID(), func(e *model.Event) bool { return model.TellsOfFailedPod(e) && !e.Last.Before(began) })
	var times int32
	since := f.now
	for _, e := range failures {
		times, since = times+e.Count, model.Earliest(since, model.Latest(e.First, began))
	}
	if times < 3 {
		return nil
	}
	latest := latestOf(failures)
	// The pause before the next try doubles, so it can be as long as all that went before.
	hasStopped := f.age(latest.Last) > 2*latest.Last.Sub(since)+5*time.Minute
	hasRecovered := f.New.Count(func(p *model.Pod) bool { return p.Ready && p.Created.After(latest.Last) }) > 0
	reason := latestOf(filter(f.AllEvents(), func(e *model.Event) bool {
		return e.Kind == model.PodKind && messages.IsDiscardReason(e.Reason) && !e.Last.Before(began)
	}))
	// Some versions say the same of a StatefulSet's old pod that merely exits with an error as it is replaced.
	if hasStopped || hasRecovered || reason == nil && f.StableNames {
		return nil
	}
	x := causePodsRejected.found(since, "its pods fail and are made again",
		fmt.Sprintf("Its pods fail on their node and are made again, %d times so far", times))
	x.fix = "Change what the node objects to."
	x.citeEvent(latest)
	reason = cmp.Or(reason, latest)
	x.add("%s: %s.", reason.Reason, quote(reason.Message))
	return x
}

func endOf(pod *model.Pod) time.Time {
	end := model.Latest(pod.Created, pod.ReadyChanged)
	for _, c := range pod.Containers {
		if c.State.Terminated != nil {
			end = model.Latest(end, c.State.Terminated.FinishedAt.Time)
		}
	}
	return end
}
