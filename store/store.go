// Package store holds what has been seen of a cluster and turns it into snapshots. Live watches and recordings
// feed it the same changes. A Store is not safe for concurrent use.
package store

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store/index"
	"github.com/rolltop/rolltop/store/samples"
	"github.com/rolltop/rolltop/store/watches"
)

// A Change is one input. Only one of its parts is set.
type Change struct {
	// Scope starts afresh.
	Scope  *Scope       `json:"scope,omitempty"`
	Put    model.Object `json:"-"`
	Delete types.UID    `json:"delete,omitempty"`
	// A Query without an Answer is forgotten.
	Query  *model.Query        `json:"subject,omitempty"`
	Answer *model.Answer       `json:"answer,omitempty"`
	Link   *Link               `json:"link,omitempty"`
	Action *model.ActionRecord `json:"action,omitempty"`
}

// A Store knows the objects in one scope.
type Store struct {
	context   string
	replay    bool
	scope     Scope
	focus     Focus
	link      Link
	index     *index.Index
	readFirst watches.ReadFirst
	masker    masker

	answers map[model.Query]model.Answer
	// logs are the queries whose answers stay as evidence, oldest first.
	logs []model.Query

	verdicts map[types.UID]*model.Verdict
	order    []*model.Verdict
	// deferred are not judged until a watch has told what they are a part of, or built from.
	deferred map[types.UID]bool
	// timeDependent are the rollouts whose verdict can change with time or with an answer.
	timeDependent map[types.UID]bool
	releases      []*model.Release
	releaseNeeds  []model.Need
	// memories outlive a change of scope.
	memories map[types.UID]model.Memory
	// haveGonePods are the few rollouts whose memory has deleted pods. Every deletion of a pod looks through them.
	haveGonePods map[types.UID]bool
	// samples outlive it too.
	samples  samples.Kept
	compared compared
	// failsAlike has, for a failing rollout, another with the same error that had not been deployed.
	failsAlike map[types.UID]model.Ref
}

// New returns a store for a live cluster.
func New(context string) *Store {
	s := &Store{context: context, memories: map[types.UID]model.Memory{}, haveGonePods: map[types.UID]bool{}}
	s.reset(Scope{})
	return s
}

// NewReplay returns a store in which what is missing will never come.
func NewReplay(context string) *Store {
	s := New(context)
	s.replay = true
	return s
}

func (s *Store) reset(scope Scope) {
	logs := map[model.Query]model.Answer{}
	for _, query := range s.logs {
		logs[query] = s.answers[query]
	}
	s.scope, s.index, s.answers = scope, index.New(), logs
	s.readFirst, s.deferred = watches.ReadFirst{}, map[types.UID]bool{}
	s.verdicts, s.order, s.timeDependent = map[types.UID]*model.Verdict{}, nil, map[types.UID]bool{}
	s.releases, s.releaseNeeds, s.compared = nil, nil, compared{}
	s.forgetObservations()
}

// Apply takes in a change. It does little work: verdicts wait for the next snapshot. It returns the change in
// the only form in which it may be saved.
func (s *Store) Apply(change Change) MaskedChange {
	change = s.masker.mask(change)
	switch {
	case change.Scope != nil:
		s.reset(*change.Scope)
	case change.Put != nil:
		s.keepIfFailing(change.Put.GetUID(), change.Put.GetDeletionTimestamp() != nil)
		s.index.Put(change.Put)
	case change.Delete != "":
		s.keepIfFailing(change.Delete, true)
		s.forget(change.Delete)
		pod := s.index.Pod(change.Delete)
		s.index.Remove(change.Delete, pod != nil && (pod.Discarded() || s.isEvidence(pod.UID)))
	case change.Query != nil:
		s.setAnswer(*change.Query, change.Answer)
	case change.Link != nil:
		s.setLink(*change.Link)
	case change.Action != nil:
		s.noteAction(*change.Action)
	}
	return MaskedChange{change, &s.masker}
}

func (s *Store) setLink(link Link) {
	if s.link.State == Stale && link.State == Live {
		s.forgetObservations()
		for uid := range s.verdicts {
			s.index.Mark(uid)
		}
	}
	s.link = link
}

// Focus says which rollouts get their whole verdict.
func (s *Store) Focus(focus Focus) {
	concernsAll := focus.Everything != s.focus.Everything || focus.Waiting != s.focus.Waiting ||
		focus.OnlyOnce != s.focus.OnlyOnce
	if concernsAll || focus.Rollout != s.focus.Rollout || !slices.Equal(focus.Several, s.focus.Several) {
		for uid, v := range s.verdicts {
			if concernsAll || focus.Names(v.Rollout) || s.focus.Names(v.Rollout) {
				s.index.Mark(uid)
			}
		}
	}
	s.focus = focus
}

// OwnerOf returns the workload or revision that controls an object, or nil.
func (s *Store) OwnerOf(object model.Object) model.Object {
	return s.index.Object(model.ControllerOf(object).UID)
}

// HasPod reports whether a pod still exists. That of a neighbour, such as a Job, may be only in an answer.
func (s *Store) HasPod(uid types.UID) bool {
	return s.index.Pod(uid) != nil || s.podInAnswers(uid) != nil
}

func (s *Store) podInAnswers(uid types.UID) model.Object {
	isIt := func(pod model.Object) bool { return pod.GetUID() == uid }
	for query, answer := range s.answers {
		if i := slices.IndexFunc(answer.Objects, isIt); query.Kind == model.PodKind && i >= 0 {
			return answer.Objects[i]
		}
	}
	return nil
}

// Tick notes that time has passed.
func (s *Store) Tick() {
	for uid := range s.timeDependent {
		s.index.Mark(uid)
	}
}
