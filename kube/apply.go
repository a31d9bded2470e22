package kube

import (
	"context"
	"errors"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

// Apply carries out a confirmed plan, once, and puts it on record.
func (s *Session) Apply(ctx context.Context, p *plan.Plan, checks []model.Check) model.ActionRecord {
	s.acting.RLock()
	defer s.acting.RUnlock()
	w := s.client.newWriter(persist)
	defer func() {
		if w.startedHelm.Load() {
			rollbacks.Add(-1)
		}
	}()
	record := p.Record(checks)
	record.Time = s.client.transport.now()
	// The intent is logged first, so that the log has the action even if rolltop is killed while it writes.
	record.Outcome = model.Started
	_ = s.journal(record) // a log that fails now fails again below

	record.Outcome, record.Detail = model.Uncertain, "rolltop failed part way; look before you try again"
	store.CatchPanic(s.options.Crashed, func() {
		err := w.take(ctx, p.StepsAfter(checks))
		record.Outcome, record.Detail = w.outcome(err)
		// An undo turns a pair round, and one controller's generation says nothing of the other's.
		if turnsPairRound := p.From.Pair != nil && p.Action == model.Undo; !turnsPairRound {
			record.Generation, record.Version = w.generations[p.From.Ref], w.versions[p.From.Ref]
		}
		if p.From.Holder != nil {
			record.HolderVersion = w.versions[p.From.Holder.Ref]
		}
		for _, ref := range p.Members {
			generation := max(w.generations[ref], w.generationsRead[ref])
			record.Members = append(record.Members, model.Written{
				Ref: ref, Generation: generation, Versions: model.Versions{Version: w.versions[ref]},
			})
		}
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

// take stops when ctx ends, unless Helm has been started by then: what follows a rollback belongs to it.
func (w *writer) take(ctx context.Context, steps []plan.Step) error {
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	stopUnlessCommitted := func() {
		if !w.startedHelm.Load() {
			stop()
		}
	}
	defer context.AfterFunc(ctx, stopUnlessCommitted)()
	if ctx.Err() != nil {
		stop()
	}
	for _, step := range steps {
		if err := step(lasting, w); err != nil {
			return err
		}
	}
	return nil
}

// outcome says what came of the steps, which ended with err.
func (w *writer) outcome(err error) (outcome model.Outcome, detail string) {
	_, refused := errors.AsType[model.Denial](err)
	switch {
	case err == nil && w.written == 0 && w.persists():
		return model.AlreadyDone, "nothing was written: " + plan.ErrAlreadyDone.Error()
	case err == nil:
		return model.Applied, text.Join("; ", w.remarks...)
	case w.written > 0 && w.persists():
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

// ApplyAll carries out a confirmed batch, and returns a record for each plan. If there are several, all are tried as
// a dry run before the first write. It stops at the first that fails. checks has a list for each plan.
func (s *Session) ApplyAll(ctx context.Context, b *plan.Batch, checks [][]model.Check) []model.ActionRecord {
	records := make([]model.ActionRecord, len(b.Plans))
	for i, p := range b.Plans {
		records[i] = p.Record(checks[i])
		records[i].Outcome = model.NotTried
	}
	if len(b.Plans) > 1 && !s.client.rehearse(ctx, b, records) {
		return records
	}
	for i, p := range b.Plans {
		records[i] = s.Apply(ctx, p, checks[i])
		if !records[i].Outcome.Succeeded() {
			break
		}
	}
	return records
}

// rehearse reports whether every plan passes a dry run, and puts the reason in the record of each that does not.
func (c *Client) rehearse(ctx context.Context, b *plan.Batch, records []model.ActionRecord) (passed bool) {
	passed = true
	for i, p := range b.Plans {
		w := c.newWriter(dryRun)
		if outcome, detail := w.outcome(p.Rehearse(ctx, w)); !outcome.Succeeded() {
			records[i].Outcome, records[i].Detail = outcome, "in the dry run: "+detail
			passed = false
		}
	}
	return passed
}
