package fights

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/diagnose/rules/controllers"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/messages"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/model/upstream"
)

var causeReplicasFight = diagnose.Declare(diagnose.Cause{
	ID: "replicas-fight", Stage: diagnose.Controlling, Effect: diagnose.Blocks, External: true,
	Properties: diagnose.Properties{Completion: diagnose.OnceOldPodsAreGone},
	Meaning:    "The replicas keep being set up and back down: 4 times each way, and not by an autoscaler alone.",
	Fix:        "Leave the replicas to one writer. If that is an autoscaler, take them out of the manifest.",
})

const (
	// slowestOscillation is for a fight that only events tell of. By default, an autoscaler is slower to scale down.
	slowestOscillation = 90 * time.Second
	// Past eventBurst, an object's events are let through only about once in eventLull.
	eventBurst = 20
	eventLull  = 6 * time.Minute
)

// An oscillation is replicas that go up and down. Its bounds are equal if they are not known.
type oscillation struct {
	timeline.Streak
	low, high int32
	evidence  *model.Event
}

// ReplicasFight finds replicas that keep being set up and back down, other than by an autoscaler alone.
func ReplicasFight(pass *diagnose.Pass) *diagnose.Finding {
	if pass.Object.GetGeneration() < fightTurns || pass.OnePerNode || pass.New == nil {
		return nil
	}
	s := cmp.Or(watchedOscillation(pass), reportedOscillation(pass))
	if s == nil {
		return nil
	}
	writers := writersOfOscillation(pass, s)
	if len(writers) == 0 {
		return nil
	}
	between := ""
	if s.low < s.high {
		between = fmt.Sprintf(" between %d and %d", s.low, s.high)
	}
	x := causeReplicasFight.Found(s.Since, keepChanging(writers)+" its replicas", fmt.Sprintf(
		"%s its replicas, back and forth%s: %d times in %s", startOfSentence(writers), between, s.Changes, pass.Ago(s.Since)))
	if len(writers) == 1 {
		x.Add("Another writer may be setting them back: only the last is on record.")
	}
	x.CiteEvent(s.evidence)
	x.Explain = func(out *diagnose.Text) {
		if hpa := lists.First(controllers.Autoscalers(pass)); hpa != nil {
			out.Add("Autoscaler %s wants %d.", hpa.Name, hpa.Status.DesiredReplicas)
		}
	}
	return x
}

// writersOfOscillation returns none if an autoscaler by itself, or a person, could be behind it. A name can be
// empty, since the API server often has no record of a write through the scale subresource.
func writersOfOscillation(pass *diagnose.Pass, s *oscillation) []string {
	writers := timeline.Writers(pass.Rollout, model.ReplicasField, s.Streak)
	others := lists.Filter(writers, func(manager string) bool { return !timeline.IsAutoscaler(manager) })
	switch {
	case len(others) > 0 && !mayBeByHand(pass, s.Streak, model.ReplicasField):
		return writers
	case leavesAutoscalersRange(pass, s):
		return []string{upstream.ControllerManager, cmp.Or(lists.First(others), "another writer")}
	case len(writers) == 0 && s.Changes >= byHand && hasNoAutoscaler(pass):
		return []string{""}
	}
	return nil
}

func hasNoAutoscaler(pass *diagnose.Pass) bool {
	_, known := diagnose.Lookup[model.Object](pass, pass.Beside(model.Autoscaler, ""))
	return known && len(controllers.Autoscalers(pass)) == 0
}

// leavesAutoscalersRange proves that something else writes the replicas too. Zero is how autoscalers are switched off.
func leavesAutoscalersRange(pass *diagnose.Pass, s *oscillation) bool {
	if s.low == s.high {
		return false
	}
	return slices.ContainsFunc(controllers.Autoscalers(pass), func(hpa *autoscalingv1.HorizontalPodAutoscaler) bool {
		isBelow := hpa.Spec.MinReplicas != nil && 0 < s.low && s.low < *hpa.Spec.MinReplicas
		wasRetuned := model.LastEdit(hpa).Time.After(s.Since.Add(s.Interval()))
		return (isBelow || s.high > hpa.Spec.MaxReplicas) && !wasRetuned
	})
}

// watchedOscillation finds two writers that each undo what the other did.
func watchedOscillation(pass *diagnose.Pass) *oscillation {
	turns := timeline.Alternating(timeline.RecentWrites(pass.Rollout, model.ReplicasField, pass.Now))
	s := timeline.StreakOf(turns)
	if s.Changes < fightTurns || !s.GoesOn(slowestFight, pass.Now) {
		return nil
	}
	turns = turns[len(turns)-fightTurns:]
	for i := 1; i < len(turns); i++ {
		if goesUp, wentUp := turns[i].To > turns[i].From, turns[i-1].To > turns[i-1].From; goesUp == wentUp {
			return nil
		}
	}
	last := turns[len(turns)-1]
	return &oscillation{Streak: s, low: min(last.From, last.To), high: max(last.From, last.To)}
}

// reportedOscillation finds one step down that the controller has taken again and again, with no rollout to
// account for it.
func reportedOscillation(pass *diagnose.Pass) *oscillation {
	if pass.Age(pass.LastActivity()) > slowestOscillation*5/2 {
		return nil
	}
	settled := pass.Began()
	if pass.RevisionsOwnPods && pass.New.Reused { // a writer of the replicas may have moved the template's time too
		settled = time.Time{}
		for _, old := range pass.Old {
			settled = model.Latest(settled, model.LastEdit(old.Object).Time)
		}
	}
	var up, down *model.Event
	all := pass.EventsOf(pass.UID(), func(*model.Event) bool { return true })
	for _, e := range all {
		step, isStep := messages.ReadScaling(e.Reason, e.Message)
		switch {
		case model.TellsOfFailedPod(e):
			return nil
		case !isStep || e.Count < fightTurns/2 || step.ReplicaSet != "" && step.ReplicaSet != pass.New.Name:
		case step.Up:
			up = model.LatestEvent(lists.Filter([]*model.Event{up, e}, isEvent))
		case !e.First.Before(settled):
			down = model.LatestEvent(lists.Filter([]*model.Event{down, e}, isEvent))
		}
	}
	if up == nil || down == nil {
		return nil
	}
	return oscillationOf(pass, up, down, model.Occurrences(all) >= eventBurst)
}

func isEvent(e *model.Event) bool { return e != nil }

func oscillationOf(pass *diagnose.Pass, up, down *model.Event, isThrottled bool) *oscillation {
	s := timeline.Streak{Changes: 2*int(down.Count) - 1, Since: down.First, Last: down.Last}
	interval := s.Interval()
	s.Last = model.Latest(up.Last, down.Last)
	if isThrottled && pass.Age(s.Last) < eventLull {
		s.Last = model.Latest(s.Last, lastScaling(pass))
	}
	lastRound := timeline.Streak{Changes: 2, Since: s.Last.Add(-interval), Last: s.Last}
	if !lastRound.GoesOn(slowestOscillation, pass.Now) {
		return nil
	}
	s.Changes = int(up.Count + down.Count)
	upStep, _ := messages.ReadScaling(up.Reason, up.Message)
	downStep, _ := messages.ReadScaling(down.Reason, down.Message)
	return &oscillation{Streak: s, low: downStep.To, high: upStep.To, evidence: down}
}

// lastScaling goes by the ReplicaSet, or else by the pods, since a write through the scale subresource has no time.
func lastScaling(pass *diagnose.Pass) time.Time {
	if pass.RevisionsOwnPods {
		return model.LastEdit(pass.New.Object).Time
	}
	return pass.LastActivity()
}
