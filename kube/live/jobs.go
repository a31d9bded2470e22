package live

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/deployers"
	"github.com/rolltop/rolltop/store"
)

// A job reads one query for as long as it is wanted.
type job struct {
	need    model.Need
	cancel  context.CancelFunc
	stopped bool
	// held are the objects that a watch has put in the store.
	held map[types.UID]bool
	// behind is since when a watch has been out of step, or zero; trouble is why.
	behind  time.Time
	trouble error
	// status is that of its last answer.
	status model.Status
	// relists says that it was started again only to be sure, so that what it has given is not old meanwhile.
	relists bool
}

func (j *job) stop() {
	j.cancel()
	j.stopped = true
	j.behind, j.trouble = time.Now(), nil
}

// reconcile starts and stops jobs until they are those that the store wants.
func (s *Session) reconcile(ctx context.Context) {
	wants := s.store.Wants()
	if s.options.Recorder != nil {
		s.store.WantEvidence(wants)
	}
	for query, j := range s.jobs {
		if _, wanted := wants[query]; !wanted {
			j.stop()
			delete(s.jobs, query)
			s.forget(query, j)
		}
	}
	for query, need := range wants {
		old := s.jobs[query]
		if old != nil && !old.stopped && old.need == need {
			continue
		}
		jobContext, cancel := context.WithCancel(ctx)
		j := &job{need: need, cancel: cancel, held: map[types.UID]bool{}, behind: time.Now()}
		if old != nil {
			old.stop()
			j.held, j.status, j.relists = old.held, old.status, old.relists
		}
		s.jobs[query] = j
		go store.CatchPanic(s.options.Crashed, func() { s.read(jobContext, j) })
	}
}

// relist stops the watches that a verdict or a release rests on, so that they are started again with a list.
func (s *Session) relist() {
	for query, j := range s.jobs {
		isIndexed := query.Source == model.IndexWatch && query.Kind != model.EventKind
		isHelms := query.Source == model.ObjectWatch && query.Kind == model.Secret && query.Labels != ""
		if j.status.Seen() && (isIndexed || isHelms || query.Source == model.ObjectWatch && deployers.KeepsState(query.Kind)) {
			j.stop()
			j.relists = true
		}
	}
}

func (s *Session) isRelisting() bool {
	for _, j := range s.jobs {
		if j.relists && !j.behind.IsZero() {
			return true
		}
	}
	return false
}

func (s *Session) forget(query model.Query, j *job) {
	for uid := range j.held {
		s.release(j, uid)
	}
	if !store.Keeps(query) {
		s.apply(store.Change{Query: &query})
	}
}

// release deletes an object from the store, unless another watch has it too.
func (s *Session) release(j *job, uid types.UID) {
	delete(j.held, uid)
	for _, other := range s.jobs {
		if other.held[uid] {
			return
		}
	}
	s.apply(store.Change{Delete: uid})
}

// deliver runs a job's update, unless the job has been stopped meanwhile.
func (s *Session) deliver(j *job, update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !j.stopped {
		update()
		s.wake()
	}
}

// answer leaves a further sample that is in no hurry for the next tick, since a long list has many a second.
func (s *Session) answer(j *job, answer model.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.stopped {
		return
	}
	if !j.need.Unhurried || j.status != answer.Status {
		s.wake()
	}
	s.applyAnswer(j, answer)
}

// answerIfBehind gives an answer unless a better one has come meanwhile.
func (s *Session) answerIfBehind(j *job, answer model.Answer) {
	s.deliver(j, func() {
		if !j.behind.IsZero() {
			s.applyAnswer(j, answer)
		}
	})
}

func (s *Session) applyAnswer(j *job, answer model.Answer) {
	answer.Version = j.need.Version
	j.behind, j.trouble, j.relists = time.Time{}, nil, false
	j.status = answer.Status
	s.apply(store.Change{Query: &j.need.Query, Answer: &answer})
}

func (s *Session) statusOf(j *job) model.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return j.status
}
