package store

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// Bounds for each rollout, so that a long watch does not grow.
const (
	keptPods    = 5
	keptActions = 100
)

// forgetObservations is for after a gap in watching, when nobody knows whether they held all along.
func (s *Store) forgetObservations() {
	for uid, m := range s.memories {
		m.FirstSeen = nil
		s.memories[uid] = m
	}
}

func (s *Store) forget(rollout types.UID) {
	delete(s.memories, rollout)
	delete(s.haveGonePods, rollout)
}

// keepIfFailing saves a failing pod as it was before its deletion, which overwrites how its containers last ended.
func (s *Store) keepIfFailing(uid types.UID, leaving bool) {
	pod := s.index.Pod(uid)
	if !leaving || pod == nil || pod.Terminating() {
		return
	}
	rollout := pod.Owner
	if owner := s.index.Object(rollout); owner != nil && s.verdicts[rollout] == nil {
		rollout = model.ControllerOf(owner).UID
	}
	v := s.shownIn(rollout)
	if v != nil && (pod.Full != nil && v.PodState(pod) == model.PodFailing || s.failedItsChecks(pod, v)) {
		m := s.memories[v.UID()]
		m.Gone = model.AppendBounded(m.Gone, pod, keptPods)
		s.memories[v.UID()], s.haveGonePods[v.UID()] = m, true
	}
}

// failedItsChecks is true of a canary's pod that goes for what was measured of it, though it is ready.
func (s *Store) failedItsChecks(pod *model.Pod, v *model.Verdict) bool {
	if !v.Canary.IsUnpromoted() || v.New == nil || pod.Owner != v.New.UID() || s.index.Object(v.UID()) == nil {
		return false
	}
	c := kinds.Build(s.index.Object(v.UID()), s.index).Canary // the verdict may be from just before the failure
	return c.Aborted && len(c.FailedChecks) > 0 || c.Failures > 0 && c.Failures >= c.FailureLimit ||
		c.Aborted && v.Canary.Failures > 0
}

func (s *Store) isEvidence(pod types.UID) bool {
	for uid := range s.haveGonePods {
		if slices.ContainsFunc(s.memories[uid].Gone, func(p *model.Pod) bool { return p.UID == pod }) {
			return true
		}
	}
	return false
}

func (s *Store) noteAction(action model.ActionRecord) {
	for _, written := range action.Written() {
		action.Generation, action.Versions = written.Generation, written.Versions
		for uid, v := range s.verdicts {
			if v.Is(written.Ref) {
				m := s.memories[uid]
				m.Actions = model.AppendBounded(m.Actions, action, keptActions)
				s.memories[uid] = m
				s.index.Mark(uid)
			}
		}
	}
	// An undo turns a pair round, so its record belongs to both controllers.
	if v := s.find(action.Target); v != nil && v.Pair != nil {
		m := s.memories[v.Old[0].UID()]
		m.Actions = s.memories[v.UID()].Actions
		s.memories[v.Old[0].UID()] = m
	}
}

func (s *Store) find(target model.Ref) *model.Verdict {
	return (&Snapshot{Verdicts: s.order}).Find(target)
}

// shownIn returns the verdict in which a workload is shown: its own or its parent's, or nil.
func (s *Store) shownIn(workload types.UID) *model.Verdict {
	if object := s.index.Object(workload); object != nil && s.verdicts[workload] == nil {
		for _, user := range s.index.UsersOf(kinds.RefOf(object)) {
			workload = user.GetUID()
		}
	}
	return s.verdicts[workload]
}
