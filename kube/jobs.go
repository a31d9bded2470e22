package kube

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/rolltop/rolltop/kube/store"
	"github.com/rolltop/rolltop/model"
)

// A job reads one subject for as long as it is wanted.
type job struct {
	need    model.Need
	cancel  context.CancelFunc
	stopped bool
	// held are the objects that a table has put in the store.
	held map[types.UID]bool
	// behind is since when a watch has been out of step, or zero; trouble is why.
	behind       time.Time
	trouble      error
	everAnswered bool
}

func (j *job) stop() {
	j.cancel()
	j.stopped, j.behind, j.trouble = true, time.Now(), nil
}

// reconcile starts and stops jobs until they are those that the store wants.
func (s *Session) reconcile(ctx context.Context) {
	wants := s.store.Wants()
	for subject, j := range s.jobs {
		if _, wanted := wants[subject]; !wanted {
			j.stop()
			delete(s.jobs, subject)
			s.forget(subject, j)
		}
	}
	for subject, need := range wants {
		old := s.jobs[subject]
		if old != nil && !old.stopped && old.need == need {
			continue
		}
		j := &job{need: need, held: map[types.UID]bool{}, behind: time.Now()}
		if old != nil {
			old.stop()
			j.held, j.everAnswered = old.held, old.everAnswered
		}
		jobContext, cancel := context.WithCancel(ctx)
		j.cancel, s.jobs[subject] = cancel, j
		go store.Guard(s.options.Crashed, func() { s.read(jobContext, j) })
	}
}

func (s *Session) forget(subject model.Subject, j *job) {
	for uid := range j.held {
		s.release(j, uid)
	}
	if !store.Keeps(subject) {
		s.apply(store.Change{Subject: &subject})
	}
}

// release deletes an object from the store, unless another table has it too.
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

func (s *Session) answer(j *job, answer model.Answer) {
	answer.Version = j.need.Version
	s.deliver(j, func() {
		j.behind, j.trouble, j.everAnswered = time.Time{}, nil, true
		s.apply(store.Change{Subject: &j.need.Subject, Answer: &answer})
	})
}
