// Package write carries out the steps of a plan, or tries them as a dry run. Each write is sent once. It also runs
// the user's helm.
package write

import (
	"context"
	"errors"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
)

// DryRun returns the cluster as a plan sees it before it is confirmed: reads are real, and no write persists.
func DryRun(client *kube.Client) plan.Cluster { return newWriter(client, dryRun) }

// A Run carries out one confirmed plan.
type Run struct{ writer *writer }

// NewRun returns one that must be closed.
func NewRun(client *kube.Client) Run { return Run{newWriter(client, persist)} }

// CarryOut takes a plan's steps, and puts what came of them in its record.
func (r Run) CarryOut(ctx context.Context, p *plan.Plan, checks []model.Check, record *model.ActionRecord) {
	w := r.writer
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
}

// Close is called once the outcome is on record. Until then, RollingBack counts a run that has started Helm.
func (r Run) Close() {
	if r.writer.startedHelm.Load() {
		rollbacks.Add(-1)
	}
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

// Rehearse reports whether every plan passes a dry run, and puts the reason in the record of each that does not.
func Rehearse(ctx context.Context, client *kube.Client, b *plan.Batch, records []model.ActionRecord) (passed bool) {
	passed = true
	for i, p := range b.Plans {
		w := newWriter(client, dryRun)
		if outcome, detail := w.outcome(p.Rehearse(ctx, w)); !outcome.Succeeded() {
			records[i].Outcome, records[i].Detail = outcome, "in the dry run: "+detail
			passed = false
		}
	}
	return passed
}
