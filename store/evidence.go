package store

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/model/text"
)

// Bounds for each rollout, so that a long watch does not grow.
const (
	keptPods    = 5
	keptMoments = 100
)

// evidence is what the cluster itself will not remember of a rollout.
type evidence struct {
	gone    []*model.Pod
	history []model.Moment
	actions []model.ActionRecord
	// told is the state and cause that history ends with.
	told string
	// toldEarly says that a replay judged this without answers which may be a little further on in the recording.
	toldEarly bool
}

// answerDelay is how long after it was asked for an answer is likely to stand in a recording.
const answerDelay = 3 * time.Second

func (s *Store) evidenceOf(rollout types.UID) *evidence {
	if s.evidence[rollout] == nil {
		s.evidence[rollout] = &evidence{}
	}
	return s.evidence[rollout]
}

// appendBounded never writes to the old slice, which published verdicts hold.
func appendBounded[T any](items []T, item T, limit int) []T {
	return append(slices.Clone(items[max(0, len(items)+1-limit):]), item)
}

// keepIfFailing saves a failing pod as it was before its deletion, which overwrites how its containers last ended.
func (s *Store) keepIfFailing(uid types.UID, leaving bool) {
	pod := s.index.pods[uid]
	if !leaving || pod == nil || pod.Terminating() {
		return
	}
	rollout := pod.Owner
	if owner, ok := s.index.objects[rollout]; ok && s.verdicts[rollout] == nil {
		rollout = model.ControllerOf(owner).UID
	}
	v := s.wholeOf(rollout)
	if v != nil && (pod.Full != nil && v.PodState(pod) == model.PodFailing || s.failedItsChecks(pod, v)) {
		e := s.evidenceOf(v.UID())
		e.gone = appendBounded(e.gone, pod, keptPods)
	}
}

// failedItsChecks is true of a canary's pod that goes for what was measured of it, though it is ready.
func (s *Store) failedItsChecks(pod *model.Pod, v *model.Verdict) bool {
	if !v.Canary.IsOnTrial() || v.New == nil || pod.Owner != v.New.UID() || s.index.objects[v.UID()] == nil {
		return false
	}
	c := kinds.Build(s.index.objects[v.UID()], s.index).Canary // the verdict may be from just before the failure
	return c.Aborted && len(c.FailedChecks) > 0 || c.Failures > 0 && c.Failures >= c.FailureLimit ||
		c.Aborted && v.Canary.Failures > 0
}

func (s *Store) isEvidence(pod types.UID) bool {
	for _, e := range s.evidence {
		if slices.ContainsFunc(e.gone, func(p *model.Pod) bool { return p.UID == pod }) {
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
				e := s.evidenceOf(uid)
				e.actions = appendBounded(e.actions, action, keptMoments)
				s.index.dirty[uid] = true
			}
		}
	}
	// An undo turns a pair round, so its record belongs to both controllers.
	if v := s.find(action.Target); v != nil && v.Pair != nil {
		s.evidenceOf(v.Old[0].UID()).actions = s.evidenceOf(v.UID()).actions
	}
}

func (s *Store) find(target model.Ref) *model.Verdict {
	return (&Snapshot{Verdicts: s.order}).Find(target)
}

// noteVerdict adds a change of state or cause to the history.
func (s *Store) noteVerdict(v *model.Verdict, now time.Time) {
	told, words := string(v.State), string(v.State)
	if len(v.Causes) > 0 && v.State != model.Progressing {
		told, words = told+string(v.Causes[0].ID), text.Join(": ", words, v.Brief)
	}
	if s.evidence[v.UID()] == nil && (v.State == model.Complete || v.Provisional) {
		return
	}
	e := s.evidenceOf(v.UID())
	if !v.Provisional && e.told != told {
		if last := len(e.history) - 1; e.toldEarly && now.Sub(e.history[last].Time) < answerDelay {
			e.history = e.history[:last]
		}
		moment := model.Moment{Time: now, Text: "seen as " + words, Warning: v.State.Failing()}
		e.told, e.history = told, appendBounded(e.history, moment, keptMoments)
		e.toldEarly = s.lacksAnswers(v)
	}
	v.History = e.history
}

func (s *Store) lacksAnswers(v *model.Verdict) bool {
	return slices.ContainsFunc(v.Needs, func(need model.Need) bool {
		return s.Answer(need.Query).Status == model.NotRecorded
	})
}
