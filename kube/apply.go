package kube

import (
	"context"
	"errors"
	"slices"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// Apply carries out a confirmed plan, once, and puts it on record.
func (s *Session) Apply(ctx context.Context, p *plan.Plan, checks []model.Check) model.ActionRecord {
	s.acting.RLock()
	defer s.acting.RUnlock()
	record := p.Record(checks)
	record.Time = s.client.transport.now()
	// The intent is logged first, so that the log has the action even if rolltop is killed while it writes.
	record.Outcome = model.Started
	_ = s.journal(record) // a log that fails now fails again below

	record.Outcome, record.Detail = model.Uncertain, "rolltop failed part way; look before you try again"
	store.CatchPanic(s.options.Crashed, func() {
		w := s.client.newWriter(persist)
		err := w.take(ctx, slices.Concat(p.Steps, p.Promised(checks)))
		record.Outcome, record.Detail = w.outcome(err)
		record.Generation = w.generations[p.From.Ref]
	})

	logErr := s.journal(record)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unlogged = logErr
	s.apply(store.Change{Action: &record})
	s.wake()
	return record
}

func (s *Session) journal(record model.ActionRecord) error {
	if s.options.Journal == nil {
		return nil
	}
	return s.options.Journal(record)
}

func (w *writer) take(ctx context.Context, steps []plan.Step) error {
	for _, step := range steps {
		if err := step(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

// outcome says what came of the steps, which ended with err.
func (w *writer) outcome(err error) (outcome model.Outcome, detail string) {
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil:
		return model.Applied, text.Join("; ", w.remarks...)
	case w.written > 0:
		return model.Uncertain, "stopped part way: " + err.Error()
	case errors.Is(err, errUnknowable):
		return model.Uncertain, err.Error()
	case errors.Is(err, plan.ErrAlreadyDone):
		return model.AlreadyDone, "nothing was written: " + err.Error()
	case errors.Is(err, plan.ErrOutdated):
		return model.Outdated, "nothing was written: " + err.Error()
	case refused:
		return model.Refused, err.Error()
	}
	return model.Refused, "nothing was written: " + err.Error()
}
