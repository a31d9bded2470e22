package live

import (
	"context"

	"github.com/rolltop/rolltop/kube/write"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/store"
)

// Apply carries out a confirmed plan, once, and puts it on record.
func (s *Session) Apply(ctx context.Context, p *plan.Plan, checks []model.Check) model.ActionRecord {
	s.acting.RLock()
	defer s.acting.RUnlock()
	run := write.NewRun(s.client)
	defer run.Close()
	record := p.Record(checks)
	record.Time = s.client.Now()
	// The intent is logged first, so that the log has the action even if rolltop is killed while it writes.
	record.Outcome = model.Started
	_ = s.journal(record) // a log that fails now fails again below

	record.Outcome, record.Detail = model.Uncertain, "rolltop failed part way; look before you try again"
	store.CatchPanic(s.options.Crashed, func() {
		run.CarryOut(ctx, p, checks, &record)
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

// ApplyAll carries out a confirmed batch, and returns a record for each plan. If there are several, all are tried as
// a dry run before the first write. It stops at the first that fails. checks has a list for each plan.
func (s *Session) ApplyAll(ctx context.Context, b *plan.Batch, checks [][]model.Check) []model.ActionRecord {
	records := make([]model.ActionRecord, len(b.Plans))
	for i, p := range b.Plans {
		records[i] = p.Record(checks[i])
		records[i].Outcome = model.NotTried
	}
	if len(b.Plans) > 1 && !write.Rehearse(ctx, s.client, b, records) {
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
