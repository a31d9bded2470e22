// Package store holds what has been seen of a cluster and turns it into snapshots. Live watches and recordings
// feed it the same changes. A Store is not safe for concurrent use.
package store

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
)

// A Change is one input. Only one of its parts is set.
type Change struct {
	// Scope starts afresh.
	Scope  *model.Scope `json:"scope,omitempty"`
	Put    model.Object `json:"-"`
	Delete types.UID    `json:"delete,omitempty"`
	// A Subject without an Answer is forgotten.
	Subject *model.Subject      `json:"subject,omitempty"`
	Answer  *model.Answer       `json:"answer,omitempty"`
	Link    *model.Link         `json:"link,omitempty"`
	Action  *model.ActionRecord `json:"action,omitempty"`
}

// A Store knows the objects in one scope.
type Store struct {
	context string
	replay  bool
	scope   model.Scope
	focus   model.Focus
	link    model.Link
	index   *index

	answers map[model.Subject]model.Answer
	// answersShared says that a snapshot holds the map, which must then be copied before it is changed.
	answersShared bool
	logs          []model.Subject

	verdicts map[types.UID]*model.Verdict
	order    []*model.Verdict
	// restless are the rollouts whose verdict can change with time or with an answer.
	restless map[types.UID]bool
	// evidence outlives a change of scope.
	evidence map[types.UID]*evidence
}

// New returns a store for a live cluster.
func New(context string) *Store {
	s := &Store{context: context, evidence: map[types.UID]*evidence{}}
	s.reset(model.Scope{})
	return s
}

// NewReplay returns a store in which what is missing will never come.
func NewReplay(context string) *Store {
	s := New(context)
	s.replay = true
	return s
}

func (s *Store) reset(scope model.Scope) {
	logs := map[model.Subject]model.Answer{}
	for _, subject := range s.logs {
		logs[subject] = s.answers[subject]
	}
	s.scope, s.index, s.answers = scope, newIndex(), logs
	s.verdicts, s.order, s.restless = map[types.UID]*model.Verdict{}, nil, map[types.UID]bool{}
}

// Apply takes in a change. It does little work: verdicts wait for the next snapshot.
func (s *Store) Apply(change Change) {
	switch {
	case change.Scope != nil:
		s.reset(*change.Scope)
	case change.Put != nil:
		s.keepIfFailing(change.Put.GetUID(), change.Put.GetDeletionTimestamp() != nil)
		s.index.put(change.Put)
	case change.Delete != "":
		s.keepIfFailing(change.Delete, true)
		pod := s.index.pods[change.Delete]
		s.index.remove(change.Delete, pod != nil && (pod.Phase == corev1.PodFailed && pod.Full != nil && pod.Full.Status.Reason != "" || s.isEvidence(pod.UID)))
	case change.Subject != nil:
		s.setAnswer(*change.Subject, change.Answer)
	case change.Link != nil:
		s.setLink(*change.Link)
	case change.Action != nil:
		s.noteAction(*change.Action)
	}
}

func (s *Store) setLink(link model.Link) {
	if s.link.State == model.Stale && link.State == model.Live {
		// How long an oddity has lasted was not being watched.
		for uid, v := range s.verdicts {
			fresh := *v
			fresh.Suspicions = nil
			s.verdicts[uid], s.index.dirty[uid] = &fresh, true
		}
	}
	s.link = link
}

// Focus says which rollouts get their whole verdict.
func (s *Store) Focus(focus model.Focus) {
	if focus.Rollout != s.focus.Rollout || focus.Everything != s.focus.Everything {
		for uid, v := range s.verdicts {
			if focus.Everything != s.focus.Everything || v.Is(focus.Rollout) || v.Is(s.focus.Rollout) {
				s.index.dirty[uid] = true
			}
		}
	}
	s.focus = focus
}

// Answer implements model.Answers.
func (s *Store) Answer(subject model.Subject) model.Answer {
	answer := s.answers[subject]
	if answer.Status == model.Pending && s.replay {
		answer.Status = model.NotRecorded
	}
	return answer
}

// keptLogs bounds the log tails that stay after nothing asks for them, as evidence.
const keptLogs = 40

// Keeps reports whether an answer stays when it is no longer wanted.
func Keeps(subject model.Subject) bool {
	return subject.Source == model.ExitLog || subject.Source == model.RecentLog
}

func (s *Store) setAnswer(subject model.Subject, answer *model.Answer) {
	if s.answersShared {
		s.answers, s.answersShared = maps.Clone(s.answers), false
	}
	old := s.answers[subject]
	if answer == nil {
		delete(s.answers, subject)
	} else {
		s.answers[subject] = merge(subject, old, *answer)
	}
	if Keeps(subject) {
		s.logs = append(slices.DeleteFunc(s.logs, func(kept model.Subject) bool { return kept == subject }), subject)
		if len(s.logs) > keptLogs {
			s.dropOldestLog()
		}
	}

	switch subject.Source {
	case model.Table:
		if old.Status != s.answers[subject].Status && !slices.Contains(model.WorkloadKinds, subject.Kind) {
			s.index.touchAll()
		}
	case model.Objects, model.Occupants, model.ExitLog, model.RecentLog:
		s.Tick()
	default: // only panes read the others
	}
}

func (s *Store) dropOldestLog() {
	wanted := s.Wants()
	i := slices.IndexFunc(s.logs, func(subject model.Subject) bool {
		_, inUse := wanted[subject]
		return !inUse && !s.isEvidence(subject.UID)
	})
	if i >= 0 {
		delete(s.answers, s.logs[i])
		s.logs = slices.Delete(s.logs, i, i+1)
	}
}

func merge(subject model.Subject, old, answer model.Answer) model.Answer {
	switch keepsake := subject.Source.IsLog() || subject.Source == model.Manifest; {
	case keepsake && old.Status == model.Present && (answer.Status == model.Absent || answer.Status == model.Failed):
		// The pod is gone, and what was read of it is all there will ever be.
		old.Version, old.Error = answer.Version, answer.Error
		return old
	case answer.Continues:
		lines := slices.Concat(old.Lines, answer.Lines)
		answer.Lines = lines[max(0, len(lines)-model.MaxLogLines):]
	}
	return answer
}

// HasPod reports whether a pod still exists.
func (s *Store) HasPod(uid types.UID) bool { return s.index.pods[uid] != nil }

// Tick notes that time has passed.
func (s *Store) Tick() {
	for uid := range s.restless {
		s.index.dirty[uid] = true
	}
}
