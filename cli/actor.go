package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

const (
	// writePatience is how long a write may take to come back through the watch.
	writePatience = 2 * time.Minute
	// controllerPatience is how long a further step waits for the controller to take up the first.
	controllerPatience = 10 * time.Second
)

// An actor takes an action from its plan to its end, in the shell.
type actor struct {
	ctx     context.Context
	feed    *feed
	session *session
	out     printer
	account *report.Actions

	rehearsing bool
	request    plan.Request
	consent    consent
	waiting    waitFlags
}

// newActor takes a feed that has answered.
func newActor(f *feed, out printer, rehearsing bool) *actor {
	account := report.NewActions(f.cluster.name(), rehearsing)
	return &actor{ctx: f.ctx, feed: f, session: f.session, out: out, account: account, rehearsing: rehearsing}
}

// conclude prints the account, if that was asked for, and passes on how the command ended.
func (a *actor) conclude(ending error) error {
	if a.out.format == jsonOutput {
		failure := ""
		if e, ok := errors.AsType[exit](ending); ok && e.err != nil {
			failure = e.err.Error()
		}
		_ = a.account.Write(&standardOutput, failure) // standardOutput reports its own errors
	}
	return ending
}

// act plans, asks and writes. Where the cluster has changed under a question, it shows the new plan and asks again.
func (a *actor) act(s *store.Snapshot, named bool) error {
	batch, err := a.plan(s, named)
	if err != nil {
		return err
	}
	s, err = a.carryOut(batch, s)
	if errors.Is(err, errOutdated) && !a.consent.yes {
		a.out.tell(line.Line{}, line.New(themes.Warning, "It has changed since that plan was shown, so nothing was written."))
		if s = a.await(a.ctx, (*store.Snapshot).Final); s != nil {
			return a.act(s, named)
		}
	}
	if err != nil || a.rehearsing || !a.waiting.wait || a.request.Action == model.Pause {
		return err
	}
	return a.out.concludeAction(a.follow(s, batch, a.waiting), a.feed.cluster.hints(), a.account)
}

// plan is for each workload by itself if they were named, and otherwise for all as one release.
func (a *actor) plan(s *store.Snapshot, named bool) (batch *plan.Batch, err error) {
	switch err = namesPart(s); {
	case err != nil:
		return nil, err
	case len(s.Verdicts)+len(s.Releases) == 0:
		err = errors.New("it has been deleted")
	case named:
		batch, err = plan.ForEach(a.request, s.Verdicts, s.Now)
	default:
		batch, err = a.session.PlanRelease(a.ctx, a.request, askedRelease(s))
	}
	if err != nil {
		return nil, exit{gate.ExitFailing, err}
	}
	return batch, nil
}

// follow waits until the workloads have finished what a batch began.
func (a *actor) follow(s *store.Snapshot, batch *plan.Batch, waiting waitFlags) gate.Result {
	options := waiting.gateOptions()
	options.Aborted = abortedBy(batch)
	options.Progress = a.out.progress
	return gate.Resume(a.ctx, a.feed, s, options)
}

// namesPart refuses a target that is a part of a rollout, where the action would be on something else.
func namesPart(s *store.Snapshot) error {
	for _, target := range s.Scope.Targets {
		if v := s.Find(target); v != nil {
			if err := plan.RefusesPart(v, target); err != nil {
				return exit{gate.ExitFailing, err}
			}
		}
	}
	return nil
}

// abortedBy returns the rollouts that a batch leaves aborted.
func abortedBy(b *plan.Batch) (aborted []model.Ref) {
	for _, p := range b.Plans {
		if p.Action == model.Abort {
			aborted = append(aborted, p.From.Ref)
		}
	}
	for _, left := range b.LeftAlone {
		if b.Action == model.Abort {
			aborted = append(aborted, left.Ref)
		}
	}
	return aborted
}

// carryOut performs a batch and what it leads to, and returns a snapshot that shows their writes.
func (a *actor) carryOut(batch *plan.Batch, s *store.Snapshot) (*store.Snapshot, error) {
	records, err := a.perform(batch, s)
	if err != nil || len(records) == 0 {
		return s, err
	}
	// A step that needs a confirmation of its own is taken only where the user can give it, or has.
	if !a.consent.yes || a.consent.deletePod {
		for i, record := range records {
			if err := a.goOn(batch.Plans[i].Then, record); err != nil {
				return s, err
			}
		}
	}
	if !a.waiting.wait {
		return s, nil
	}
	showsWrites := func(s *store.Snapshot) bool { return shows(s, records, func(*model.Verdict) bool { return true }) }
	s = a.await(a.ctx, showsWrites)
	if s == nil {
		return nil, unknown(errors.New("the change is made, but the cluster could not be read afterwards.\n" +
			"Look with the status command"))
	}
	return s, nil
}

// perform shows a batch, asks, and applies it. It returns no records if there was nothing to apply.
func (a *actor) perform(b *plan.Batch, s *store.Snapshot) (records []model.ActionRecord, err error) {
	checks := a.ask(b)
	defer func() { a.account.Add(b, checks, records) }()
	a.out.tell(wording.Batch(b, checks, s.Context, s.CommandContext())...)
	switch {
	case len(b.Plans) == 0:
		a.out.tell(wording.Check(model.Check{Grade: model.Passed, Text: "nothing to do"}))
		return nil, nil
	case a.rehearsing:
		a.out.tell(line.Plain("Dry run: nothing was changed."))
		// The first check of each plan is its dry run.
		if slices.ContainsFunc(checks, func(of []model.Check) bool { return of[0].Grade == model.Fails }) {
			return nil, exit{code: gate.ExitFailing}
		}
		return nil, nil
	}
	if err := a.consent.permit(a.ctx, b, checks); err != nil {
		return nil, err
	}
	for _, p := range b.Plans {
		a.showEvidence(p, s)
	}
	records = a.session.ApplyAll(a.ctx, b, checks)
	return records, a.showOutcomes(records)
}

// showEvidence prints how a failed pod ended, since an undo deletes it.
func (a *actor) showEvidence(p *plan.Plan, s *store.Snapshot) {
	for _, v := range s.Verdicts {
		removesPods := p.Action == model.Undo || p.Action == model.Abort
		touched := v.Ref == p.From.Ref || slices.Contains(p.Members, v.Ref)
		if failed := v.FailedPods(); touched && removesPods && len(failed) > 0 {
			a.out.tell(line.Line{}, line.New(themes.Muted, "Kept from pod "+failed[0].Name+", which this removes:"))
			a.out.tell(append(wording.Terminations(failed[0], v.Namespace, s, s.Now, podspec.Masked), line.Line{})...)
		}
	}
}

var errOutdated = errors.New("Run it again to see the new plan")

func (a *actor) showOutcomes(records []model.ActionRecord) error {
	var done, undone []string
	for _, record := range records {
		if record.Outcome.Succeeded() {
			done = append(done, record.Target.String())
		} else {
			undone = append(undone, record.Target.String())
		}
		if record.Outcome.Succeeded() || len(records) > 1 {
			a.out.tell(wording.Check(wording.Outcome(record)))
		}
	}
	i := slices.IndexFunc(records, func(r model.ActionRecord) bool {
		return !r.Outcome.Succeeded() && r.Outcome != model.NotTried
	})
	if i < 0 {
		return nil
	}
	message := records[i].String()
	if len(records) > 1 && len(done) == 0 && records[i].Outcome != model.Uncertain {
		message = "nothing was changed, because of " + records[i].Target.String()
	} else if len(records) > 1 {
		message = fmt.Sprintf("%d of %d are done, and these are not: %s",
			len(done), len(records), text.List(undone, len(undone)))
	}
	switch records[i].Outcome {
	case model.Uncertain:
		return unknown(errors.New(message))
	case model.Outdated:
		return exit{gate.ExitFailing, fmt.Errorf("%s.\n%w", message, errOutdated)}
	}
	return exit{gate.ExitFailing, errors.New(message)}
}

func (a *actor) ask(b *plan.Batch) [][]model.Check {
	checks := make([][]model.Check, len(b.Plans))
	var group sync.WaitGroup
	for i, p := range b.Plans {
		inquiries := a.session.Checks(p)
		checks[i] = make([]model.Check, len(inquiries))
		for j, inquiry := range inquiries {
			group.Go(func() { checks[i][j] = inquiry.Ask(a.ctx) })
		}
	}
	group.Wait()
	return checks
}

// goOn takes the further steps of a plan that are possible once the controller has seen it.
func (a *actor) goOn(steps []model.Action, record model.ActionRecord) error {
	judged := func(v *model.Verdict) bool { return v.Observed && v.New != nil && !v.Provisional }
	for _, action := range steps {
		ctx, cancel := context.WithTimeout(a.ctx, controllerPatience)
		s := a.await(ctx, func(s *store.Snapshot) bool { return shows(s, []model.ActionRecord{record}, judged) })
		cancel()
		for _, written := range record.Written() {
			if s == nil || s.Find(written.Ref) == nil || plan.Disabled(action, s.Find(written.Ref)) != nil {
				continue
			}
			next, err := plan.ForEach(plan.Request{Action: action}, []*model.Verdict{s.Find(written.Ref)}, s.Now)
			if err != nil {
				return exit{gate.ExitFailing, err}
			}
			a.consent.confirm = next.Name // where the first batch had another name, that one has been given already
			if _, err := a.perform(next, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// shows reports whether a snapshot has every workload that was written as it was written, and in some condition.
func shows(s *store.Snapshot, records []model.ActionRecord, meets func(*model.Verdict) bool) bool {
	for _, record := range records {
		for _, written := range record.Written() {
			if v := s.Find(written.Ref); v != nil && (!v.Shows(written) || !meets(v)) {
				return false
			}
		}
	}
	return true
}

func (a *actor) await(ctx context.Context, wanted func(*store.Snapshot) bool) *store.Snapshot {
	a.session.Focus(store.Focus{Everything: true}) // brings a snapshot now, even if nothing more changes
	return awaitSnapshot(ctx, a.session.Snapshots(), wanted)
}

// awaitSnapshot returns the first snapshot that is as wanted, or nil if none comes in time.
func awaitSnapshot(
	ctx context.Context, snapshots <-chan *store.Snapshot, wanted func(*store.Snapshot) bool,
) *store.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, writePatience)
	defer cancel()
	for {
		select {
		case s := <-snapshots:
			if wanted(s) {
				return s
			}
		case <-ctx.Done():
			return nil
		}
	}
}
