package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/messages"
)

var causeReplicasFight = declare(Cause{
	ID: "replicas-fight", Stage: Controlling, Effect: Blocks, External: true,
	Properties: Properties{Completion: OnceOldPodsAreGone},
	Meaning:    "The replicas keep being set up and back down: 4 times each way, and not by an autoscaler alone.",
	Fix:        "Leave the replicas to one writer. If that is an autoscaler, take them out of the manifest.",
})

const (
	// slowestSwing is for a fight that only events tell of. By default, an autoscaler is slower to scale down.
	slowestSwing = 90 * time.Second
	// Past eventBurst, an object's events are let through only about once in eventLull.
	eventBurst = 20
	eventLull  = 6 * time.Minute
)

// A swing is replicas that go up and down. Its bounds are equal if they are not known.
type swing struct {
	spell
	low, high int32
	evidence  *model.Event
}

func replicasFight(f *facts) *finding {
	if f.Object.GetGeneration() < fightTurns || f.OnePerNode || f.New == nil {
		return nil
	}
	s := cmp.Or(f.watchedSwing(), f.reportedSwing())
	if s == nil {
		return nil
	}
	writers := f.writersOfSwing(s)
	if len(writers) == 0 {
		return nil
	}
	between := ""
	if s.low < s.high {
		between = fmt.Sprintf(" between %d and %d", s.low, s.high)
	}
	x := causeReplicasFight.found(s.since, keepChanging(writers)+" its replicas", fmt.Sprintf(
		"%s its replicas, back and forth%s: %d times in %s", startOfSentence(writers), between, s.changes, f.ago(s.since)))
	if len(writers) == 1 {
		x.add("Another writer may be setting them back: only the last is on record.")
	}
	x.citeEvent(s.evidence)
	x.explain = func(a *account) {
		if hpa := first(f.autoscalers()); hpa != nil {
			a.add("Autoscaler %s wants %d.", hpa.Name, hpa.Status.DesiredReplicas)
		}
	}
	return x
}

// writersOfSwing returns none if an autoscaler by itself, or a person, could be behind it. A name can be empty, since
// the API server often has no record of a write through the scale subresource.
func (f *facts) writersOfSwing(s *swing) []string {
	writers := f.writers(s.spell, false)
	others := filter(writers, func(manager string) bool { return !isAutoscaler(manager) })
	switch {
	case len(others) > 0 && !f.mayBeByHand(s.spell, false):
		return writers
	case f.leavesAutoscalersRange(s):
		return []string{controllerManager, cmp.Or(first(others), "another writer")}
	case len(writers) == 0 && s.changes >= byHand && f.hasNoAutoscaler():
		return []string{""}
	}
	return nil
}

func (f *facts) hasNoAutoscaler() bool {
	_, known := lookup[model.Object](f, f.ref(model.Autoscaler, ""))
	return known && len(f.autoscalers()) == 0
}

func isAutoscaler(manager string) bool {
	return manager == controllerManager || strings.Contains(manager, "keda") || strings.Contains(manager, "autoscal")
}

// leavesAutoscalersRange proves that something else writes the replicas too. Zero is how autoscalers are switched off.
func (f *facts) leavesAutoscalersRange(s *swing) bool {
	if s.low == s.high {
		return false
	}
	return slices.ContainsFunc(f.autoscalers(), func(hpa *autoscalingv1.HorizontalPodAutoscaler) bool {
		isBelow := hpa.Spec.MinReplicas != nil && 0 < s.low && s.low < *hpa.Spec.MinReplicas
		wasRetuned := model.LastEdit(hpa).Time.After(s.since.Add(s.interval()))
		return (isBelow || s.high > hpa.Spec.MaxReplicas) && !wasRetuned
	})
}

// watchedSwing finds two writers that each undo what the other did.
func (f *facts) watchedSwing() *swing {
	turns, s := f.takingTurns(false)
	if s.changes < fightTurns || !f.goesOn(s, slowestFight) {
		return nil
	}
	turns = turns[len(turns)-fightTurns:]
	for i := 1; i < len(turns); i++ {
		if goesUp, wentUp := turns[i].To > turns[i].From, turns[i-1].To > turns[i-1].From; goesUp == wentUp {
			return nil
		}
	}
	last := turns[len(turns)-1]
	return &swing{spell: s, low: min(last.From, last.To), high: max(last.From, last.To)}
}

// reportedSwing finds one step down that the controller has taken again and again, with no rollout to account for it.
func (f *facts) reportedSwing() *swing {
	if f.age(f.lastActivity()) > slowestSwing*5/2 {
		return nil
	}
	settled := f.Began()
	if f.RevisionsOwnPods && f.New.Reused { // a writer of the replicas may have moved the template's time too
		settled = time.Time{}
		for _, old := range f.Old {
			settled = model.Latest(settled, model.LastEdit(old.Object).Time)
		}
	}
	var up, down *model.Event
	all := f.events(f.UID(), func(*model.Event) bool { return true })
	for _, e := range all {
		step, isStep := messages.ReadScaling(e.Reason, e.Message)
		switch {
		case model.TellsOfFailedPod(e):
			return nil
		case !isStep || e.Count < fightTurns/2 || step.ReplicaSet != "" && step.ReplicaSet != f.New.Name:
		case step.Up:
			up = model.LatestEvent(filter([]*model.Event{up, e}, isEvent))
		case !e.First.Before(settled):
			down = model.LatestEvent(filter([]*model.Event{down, e}, isEvent))
		}
	}
	if up == nil || down == nil {
		return nil
	}
	return f.swingOf(up, down, model.Occurrences(all) >= eventBurst)
}

func isEvent(e *model.Event) bool { return e != nil }

func (f *facts) swingOf(up, down *model.Event, isThrottled bool) *swing {
	s := spell{changes: 2*int(down.Count) - 1, since: down.First, last: down.Last}
	interval := s.interval()
	s.last = model.Latest(up.Last, down.Last)
	if isThrottled && f.age(s.last) < eventLull {
		s.last = model.Latest(s.last, f.lastScaling())
	}
	if !f.goesOn(spell{changes: 2, since: s.last.Add(-interval), last: s.last}, slowestSwing) {
		return nil
	}
	s.changes = int(up.Count + down.Count)
	upStep, _ := messages.ReadScaling(up.Reason, up.Message)
	downStep, _ := messages.ReadScaling(down.Reason, down.Message)
	return &swing{spell: s, low: downStep.To, high: upStep.To, evidence: down}
}

// lastScaling goes by the ReplicaSet, or else by the pods, since a write through the scale subresource has no time.
func (f *facts) lastScaling() time.Time {
	if f.RevisionsOwnPods {
		return model.LastEdit(f.New.Object).Time
	}
	return f.lastActivity()
}
