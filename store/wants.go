package store

import (
	"cmp"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store/watches"
)

// Wants returns everything that should be read now.
func (s *Store) Wants() map[model.Query]model.Need {
	wants := map[model.Query]model.Need{}
	for _, watch := range s.planner().All() {
		wants[watch] = model.Need{Query: watch}
	}
	for uid := range s.timeDependent {
		for _, need := range s.verdicts[uid].Needs {
			if _, isWanted := wants[need.Query]; !isWanted || !need.Unhurried {
				wants[need.Query] = need
			}
		}
	}
	s.wantReleases(wants)
	for _, need := range s.focus.Needs {
		wants[need.Query] = need
	}
	return wants
}

// mostEvidence bounds the logs that are read only to be recorded.
const mostEvidence = 100

// WantEvidence adds the logs of the pods that fail, whether or not anyone looks at them.
func (s *Store) WantEvidence(wants map[model.Query]model.Need) {
	limit := len(wants) + mostEvidence
	for _, v := range s.order {
		if !v.State.Failing() || len(wants) >= limit { // trouble comes first
			return
		}
		for _, pod := range v.FailedPods() {
			need := model.NeedLog(model.ExitLog, v.Namespace, pod, pod.Suspect())
			wants[need.Query] = need
		}
		for _, pod := range v.UnreadyPods() {
			need := model.NeedLog(model.RecentLog, v.Namespace, pod, pod.Suspect())
			wants[need.Query] = cmp.Or(wants[need.Query], need)
		}
	}
}

// Concerns is false for a Job or an event that cannot be about a rollout in scope.
func (s *Store) Concerns(object model.Object) bool { return s.planner().Concerns(object) }

func (s *Store) planner() watches.Planner {
	return watches.Planner{
		Scope: s.scope, Index: s.index, Verdicts: s.order, First: &s.readFirst, Received: s.answers, Answers: s,
	}
}
