package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causePodsEvicted = declare(Cause{
		ID: "pods-evicted", Stage: Running, Topics: []string{"ephemeral", "volume"},
		Meaning: "Pods are evicted again and again, or before any has served for passing their own storage limit.",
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
		return nil
	}
	chain := f.discardedChain()
	if len(chain) == 0 {
		return nil
	}
	last, earliest := chain[0], chain[len(chain)-1]
	status, life := last.Full.Status, endOf(last).Sub(last.Created)
	discard := messages.ReadDiscard(status.Reason, status.Message)
	nextDue := 2*life + 30*time.Second
	if discard.OverOwnLimit && f.New.Count(model.Serving) == 0 {
		nextDue += upstream.DiskMeasuringPeriod // one pod can outlive another that filled its volume as fast
	}
	if isOver := life > upstream.CrashBackOffReset || f.age(endOf(last)) > nextDue; isOver || !f.isPattern(chain, discard) {
		return nil
	}
	x := discarded(discard, status.Reason, "node "+last.Node, endOf(earliest))
	x.pods = chain
	x.cite("status of pod/"+last.Name, status.Message)
	return x
}

// isPattern tells what will happen again from a mishap that a replacement has put right.
func (f *facts) isPattern(chain []*model.Pod, discard messages.Discard) bool {
	recurs := len(chain) > 1 && !chain[0].Created.Before(endOf(chain[len(chain)-1]))
	switch {
	case discard.OverOwnLimit:
		hasWorked := !f.Completed.IsZero() || f.New.Count(model.Serving) > 0
		return len(chain) > 1 || !hasWorked
	case f.done(): // the scheduler has found another node, unless that one evicts it in its turn
		return recurs && discard.Evicted && len(chain) > 2
	}
	return recurs
}

func discarded(discard messages.Discard, reason, node string, since time.Time) *finding {
	if !discard.Evicted {
		return causePodsRejected.found(since, "the node rejects its pods: "+reason,
			fmt.Sprintf("%s turns its pods away (%s): %s", text.Capital(node), reason, quote(discard.Words)))
	}
	x := causePodsEvicted.found(since, "its pods get evicted",
		fmt.Sprintf("Its pods get evicted from %s: %s", node, quote(discard.Words)))
	if !discard.OverOwnLimit {
		x.external, x.fix = true, "Relieve the node, or raise the pod's requests."
	}
	return x
}

// recentEviction notes a pod that was lately evicted from a rollout which is complete again.
func recentEviction(d *diagnosis) []string {
	if d.state != model.Complete {
		return nil
	}
	last := first(d.discardedChain())
	if last == nil || last.Full.Status.Reason != "Evicted" || d.age(endOf(last)) > upstream.CrashBackOffReset {
		return nil
	}
	return []string{fmt.Sprintf("Pod %s was evicted %s ago and replaced: %s.",
		last.Name, d.ago(endOf(last)), quote(last.Full.Status.Message))}
}

// discardedChain has the latest first. Failed pods stay around for weeks, so only an unbroken chain is one story.
func (f *facts) discardedChain() []*model.Pod {
	if f.New == nil {
		return nil
	}
	chain := filter(f.New.Pods, func(p *model.Pod) bool {
		return p.Discarded() && !p.Terminating() && !messages.ReadDiscard(p.Full.Status.Reason, "").WithNode
	})
	slices.SortFunc(chain, func(a, b *model.Pod) int { return endOf(b).Compare(endOf(a)) })
	for i := 1; i < len(chain); i++ {
		if chain[i-1].Created.Sub(endOf(chain[i])) > time.Minute {
			return chain[:i]
		}
	}
	return chain
}

// podsRecreated finds the same faults as podsDiscarded in the kinds that delete their failed pods, and so leave only events.
func podsRecreated(f *facts) *finding {
	if !f.DeletesFailedPods || f.New == nil || f.done() {
		return nil
	}
	began := f.Began()
	discards := filter(f.Turnover, func(e *model.Event) bool {
		return messages.IsDiscardReason(e.Reason) && !e.Last.Before(began)
	})
	latest := model.LatestEvent(discards)
	if latest == nil { // the controller's word alone may be of a node that shut down, or of an old pod's exit code
		return nil
	}
	// Few of the kubelet's events may be left, so the controller's own count too.
	told := f.events(f.UID(), func(e *model.Event) bool { return model.TellsOfFailedPod(e) && !e.First.Before(began) })
	deleted := f.events(f.UID(), func(e *model.Event) bool {
		return e.Reason == "SuccessfulDelete" && !e.First.Before(model.LastEdit(f.Object).Time)
	})
	times := max(int32(len(discards)), model.Occurrences(deleted)-f.Wanted)
	if f.OnePerNode {
		times = max(times, model.Occurrences(told))
	}
	since := model.FirstOccurrence(slices.Concat(discards, told))
	// The pause before the next try doubles, so it can be as long as all that went before.
	hasStopped := f.age(latest.Last) > 2*latest.Last.Sub(since)+5*time.Minute
	hasRecovered := f.New.Count(func(p *model.Pod) bool { return p.Ready && p.Created.After(latest.Last) }) > 0
	if times < 3 || hasStopped || hasRecovered {
		return nil
	}
	discard := messages.ReadDiscard(latest.Reason, latest.Message)
	x := discarded(discard, latest.Reason, "a node", since)
	x.add("They are made again, %d times so far.", times)
	if !discard.Evicted {
		x.fix = "Change what the node objects to."
	}
	x.citeEvent(latest)
	x.citeEvent(model.LatestEvent(told))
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
