// Package evictions finds pods that are evicted, rejected or removed again and again.
package evictions

import (
	"fmt"
	"slices"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/upstream"
)

var (
	causePodsEvicted = diagnose.Declare(diagnose.Cause{
		ID: "pods-evicted", Stage: diagnose.Running, Topics: []string{"ephemeral", "volume"},
		Properties: diagnose.Properties{ProgramMayCause: true},
		Meaning:    "Pods are evicted again and again, or before any has served for passing their own storage limit.",
		Fix:        "Raise that limit, or make the pod use less.",
	})
	causePodsRejected = diagnose.Declare(diagnose.Cause{
		ID: "pods-rejected", Stage: diagnose.Running,
		Meaning: "The kubelet turns pods away again and again.",
		Fix:     "Change what the node objects to; until then, failed pods pile up.",
	})
)

// FailedPodsPileUp finds pods that the kubelet evicts or turns away, and whose replacements fare no better.
func FailedPodsPileUp(pass *diagnose.Pass) *diagnose.Finding {
	if pass.DeletesFailedPods {
		return nil
	}
	chain := discardedChain(pass)
	if len(chain) == 0 {
		return nil
	}
	last, earliest := chain[0], chain[len(chain)-1]
	status, life := last.Full.Status, endOf(last).Sub(last.Created)
	discard := messages.ReadDiscard(status.Reason, status.Message)
	nextDue := 2*life + 30*time.Second
	if discard.OverOwnLimit && pass.New.Count(model.Serving) == 0 {
		nextDue += upstream.DiskMeasuringPeriod // one pod can outlive another that filled its volume as fast
	}
	if isOver := life > upstream.CrashBackOffReset || pass.Age(endOf(last)) > nextDue; isOver ||
		!isPattern(pass, chain, discard) {
		return nil
	}
	x := evictedOrRejected(discard, status.Reason, "node "+last.Node, endOf(earliest))
	x.Pods = chain
	x.Cite("status of pod/"+last.Name, status.Message)
	return x
}

// isPattern tells what will happen again from a mishap that a replacement has put right.
func isPattern(pass *diagnose.Pass, chain []*model.Pod, discard messages.Discard) bool {
	recurs := len(chain) > 1 && !chain[0].Created.Before(endOf(chain[len(chain)-1]))
	switch {
	case discard.OverOwnLimit:
		hasWorked := !pass.Completed.IsZero() || pass.New.Count(model.Serving) > 0
		return len(chain) > 1 || !hasWorked
	case pass.Done(): // the scheduler has found another node, unless that one evicts it in its turn
		return recurs && discard.Evicted && len(chain) > 2
	}
	return recurs
}

func evictedOrRejected(discard messages.Discard, reason, node string, since time.Time) *diagnose.Finding {
	if !discard.Evicted {
		return causePodsRejected.Found(since, "the node rejects its pods: "+reason,
			fmt.Sprintf("%s turns its pods away (%s): %s", text.Capital(node), reason, diagnose.Quote(discard.Words)))
	}
	x := causePodsEvicted.Found(since, "its pods get evicted",
		fmt.Sprintf("Its pods get evicted from %s: %s", node, diagnose.Quote(discard.Words)))
	if !discard.OverOwnLimit {
		x.External, x.Fix = true, "Relieve the node, or raise the pod's requests."
	}
	return x
}

// NoteRecent notes a pod that was lately evicted from a rollout which is complete again.
func NoteRecent(d *diagnose.Diagnosis) []string {
	if d.State != model.Complete {
		return nil
	}
	last := lists.First(discardedChain(d.Pass))
	if last == nil || last.Full.Status.Reason != "Evicted" || d.Age(endOf(last)) > upstream.CrashBackOffReset {
		return nil
	}
	return []string{fmt.Sprintf("Pod %s was evicted %s ago and replaced: %s.",
		last.Name, d.Ago(endOf(last)), diagnose.Quote(last.Full.Status.Message))}
}

// discardedChain has the latest first. Failed pods stay around for weeks, so only an unbroken chain is one story.
func discardedChain(pass *diagnose.Pass) []*model.Pod {
	if pass.New == nil {
		return nil
	}
	chain := lists.Filter(pass.New.Pods, func(p *model.Pod) bool {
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

// FailedPodsRecreated finds the same faults as FailedPodsPileUp in the kinds that delete their failed pods, and so
// leave only events.
func FailedPodsRecreated(pass *diagnose.Pass) *diagnose.Finding {
	if !pass.DeletesFailedPods || pass.New == nil || pass.Done() {
		return nil
	}
	began := pass.Began()
	discards := lists.Filter(pass.RemovalEvents, func(e *model.Event) bool {
		return messages.IsDiscardReason(e.Reason) && !e.Last.Before(began)
	})
	latest := model.LatestEvent(discards)
	if latest == nil { // the controller's word alone may be of a node that shut down, or of an old pod's exit code
		return nil
	}
	// Few of the kubelet's events may be left, so the controller's own count too.
	told := pass.EventsOf(pass.UID(), func(e *model.Event) bool {
		return model.TellsOfFailedPod(e) && !e.First.Before(began)
	})
	deleted := pass.EventsOf(pass.UID(), func(e *model.Event) bool {
		return e.Reason == "SuccessfulDelete" && !e.First.Before(model.LastEdit(pass.Object).Time)
	})
	times := max(int32(len(discards)), model.Occurrences(deleted)-pass.Wanted)
	if pass.OnePerNode {
		times = max(times, model.Occurrences(told))
	}
	since := model.FirstOccurrence(slices.Concat(discards, told))
	// The pause before the next try doubles, so it can be as long as all that went before.
	hasStopped := pass.Age(latest.Last) > 2*latest.Last.Sub(since)+5*time.Minute
	hasRecovered := pass.New.Count(func(p *model.Pod) bool { return p.Ready && p.Created.After(latest.Last) }) > 0
	if times < 3 || hasStopped || hasRecovered {
		return nil
	}
	discard := messages.ReadDiscard(latest.Reason, latest.Message)
	x := evictedOrRejected(discard, latest.Reason, "a node", since)
	x.Add("They are made again, %d times so far.", times)
	if !discard.Evicted {
		x.Fix = "Change what the node objects to."
	}
	x.CiteEvent(latest)
	x.CiteEvent(model.LatestEvent(told))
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
