package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// checkPatience is how long the checks may hold up an emergency. Each further plan adds a little, for its requests.
const (
	checkPatience        = 3 * time.Second
	checkPatiencePerPlan = 100 * time.Millisecond
)

// An actor takes an action from its plan to its end, in the shell.
type actor struct {
	*app
	*run
	*actionOptions
	account *report.Actions
}

func (a *app) newActor(r *run, options *actionOptions) actor {
	return actor{a, r, options, report.NewActions(a.config.Context, options.rehearsing())}
}

// tell prints for a person. Standard output stays one document if it is meant for a program.
func (a actor) tell(lines ...line.Line) {
	if a.output == textOutput {
		show(a.plainTheme(), lines)
	} else if len(lines) > 0 {
		fmt.Fprintln(os.Stderr, line.Paint(lines, themes.Uncolored(a.plainTheme().ASCII)))
	}
}

// conclude prints the account, if that was asked for, and passes on how the command ended.
func (a actor) conclude(ending error) error {
	if a.output == jsonOutput {
		failure := ""
		if e, ok := errors.AsType[exit](ending); ok && e.err != nil {
			failure = e.err.Error()
		}
		_ = a.account.Write(&standardOutput, failure) // standardOutput reports its own errors
	}
	return ending
}

func (a actor) act(s *store.Snapshot) error {
	var batch *plan.Batch
	var err error
	if err := namesPart(s); err != nil {
		return err
	}
	if len(s.Scope.Targets) > 0 && len(a.files) == 0 {
		batch, err = plan.ForEach(a.request, s.Verdicts, s.Now)
	} else {
		batch, err = a.PlanRelease(a.ctx, a.request, askedRelease(s))
	}
	if err != nil {
		return exit{exitFailing, err}
	}
	s, err = a.carryOut(batch, s)
	a.aborted = abortedBy(batch)
	switch {
	case err != nil || a.rehearsing() || !a.waitOptions.wait || a.request.Action == model.Pause:
		return err
	case a.output == textOutput:
		return a.wait(a.run, a.report(s), a.waitOptions, textOutput)
	}
	state, asMeant := a.follow(s, a.waitOptions)
	a.account.State = state
	if asMeant {
		return nil
	}
	return exitFor(state)
}

// namesPart refuses a target that is a part of a rollout, where the action would be on something else.
func namesPart(s *store.Snapshot) error {
	for _, target := range s.Scope.Targets {
		if v := s.Find(target); v != nil {
			if err := plan.RefusesPart(v, target); err != nil {
				return exit{exitFailing, err}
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

// carryOut performs a batch and what it leads to, and returns a picture that shows their writes.
func (a actor) carryOut(batch *plan.Batch, s *store.Snapshot) (*store.Snapshot, error) {
	records, err := a.perform(batch, s)
	if err != nil || len(records) == 0 {
		return s, err
	}
	// A step that needs a confirmation of its own is taken only where the user can give it, or has.
	if !a.yes || a.deletePod {
		for i, record := range records {
			if err := a.goOn(batch.Plans[i].Then, record); err != nil {
				return s, err
			}
		}
	}
	if !a.waitOptions.wait {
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
func (a actor) perform(b *plan.Batch, s *store.Snapshot) (records []model.ActionRecord, err error) {
	checks := a.ask(b)
	defer func() { a.account.Add(b, checks, records) }()
	a.tell(wording.Batch(b, checks, s.Context, s.CommandContext())...)
	switch {
	case len(b.Plans) == 0:
		a.tell(wording.Check(model.Check{Grade: model.Passed, Text: "nothing to do"}))
		return nil, nil
	case a.rehearsing():
		a.tell(line.Plain("Dry run: nothing was changed."))
		// The first check of each plan is its dry run.
		if slices.ContainsFunc(checks, func(of []model.Check) bool { return of[0].Grade == model.Fails }) {
			return nil, exit{code: exitFailing}
		}
		return nil, nil
	}
	if err := a.permit(a.ctx, b, checks, a.request); err != nil {
		return nil, err
	}
	for _, p := range b.Plans {
		a.showEvidence(p, s)
	}
	records = a.ApplyAll(a.ctx, b, checks)
	return records, a.showOutcomes(records)
}

// showEvidence prints how a failed pod ended, since an undo deletes it.
func (a actor) showEvidence(p *plan.Plan, s *store.Snapshot) {
	for _, v := range s.Verdicts {
		removesPods := p.Action == model.Undo || p.Action == model.Abort
		touched := v.Ref == p.From.Ref || slices.Contains(p.Members, v.Ref)
		if failed := v.FailedPods(); touched && removesPods && len(failed) > 0 {
			a.tell(line.Line{}, line.New(themes.Muted, "Kept from pod "+failed[0].Name+", which this removes:"))
			a.tell(append(wording.Terminations(failed[0], v.Namespace, s, s.Now, podspec.Masked), line.Line{})...)
		}
	}
}

func (a actor) showOutcomes(records []model.ActionRecord) error {
	var done, undone []string
	for _, record := range records {
		if record.Outcome.Succeeded() {
			done = append(done, record.Target.String())
		} else {
			undone = append(undone, record.Target.String())
		}
		if record.Outcome.Succeeded() || len(records) > 1 {
			a.tell(wording.Check(wording.Outcome(record)))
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
		message += ".\nRun it again to see the new plan"
	}
	return exit{exitFailing, errors.New(message)}
}

func (a actor) ask(b *plan.Batch) [][]model.Check {
	ctx, cancel := context.WithTimeout(a.ctx, checkPatience+time.Duration(len(b.Plans)-1)*checkPatiencePerPlan)
	defer cancel()
	checks := make([][]model.Check, len(b.Plans))
	var group sync.WaitGroup
	for i, p := range b.Plans {
		inquiries := a.Checks(p)
		checks[i] = make([]model.Check, len(inquiries))
		for j, inquiry := range inquiries {
			group.Go(func() { checks[i][j] = inquiry.Ask(ctx) })
		}
	}
	group.Wait()
	return checks
}

// goOn takes the further steps of a plan that are possible once the controller has seen it.
func (a actor) goOn(steps []model.Action, record model.ActionRecord) error {
	judged := func(v *model.Verdict) bool { return v.Observed && v.New != nil && !v.Provisional }
	for _, action := range steps {
		ctx, cancel := context.WithTimeout(a.ctx, busyPatience)
		s := a.await(ctx, func(s *store.Snapshot) bool { return shows(s, []model.ActionRecord{record}, judged) })
		cancel()
		for _, written := range record.Written() {
			if s == nil || s.Find(written.Ref) == nil || plan.Disabled(action, s.Find(written.Ref)) != nil {
				continue
			}
			next, err := plan.ForEach(plan.Request{Action: action}, []*model.Verdict{s.Find(written.Ref)}, s.Now)
			if err != nil {
				return exit{exitFailing, err}
			}
			a.confirm = next.Name // where the first batch had another name, that one has been given already
			if _, err := a.perform(next, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// shows reports whether a picture has every workload that was written as it was written, and in some condition.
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

func (a actor) await(ctx context.Context, wanted func(*store.Snapshot) bool) *store.Snapshot {
	a.Focus(store.Focus{Everything: true}) // brings a picture now, even if nothing more changes
	return awaitSnapshot(ctx, a.Snapshots(), wanted)
}

// awaitSnapshot returns the first picture that is as wanted, or nil if none comes in time.
func awaitSnapshot(
	ctx context.Context, snapshots <-chan *store.Snapshot, wanted func(*store.Snapshot) bool,
) *store.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, listPatience)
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

// follow waits as --wait does, with no report at the end, and returns the most urgent state that there is by then.
// asMeant says that all is complete, or has been aborted on purpose.
func (a actor) follow(s *store.Snapshot, options waitOptions) (state model.State, asMeant bool) {
	w := newWaiter(options, func(now time.Time, words string) {
		a.tell(line.Plain("%s  %s", now.Local().Format(time.TimeOnly), words))
	})
	var timeout <-chan time.Time
	if options.timeout > 0 {
		timeout = time.After(options.timeout)
	}
	for {
		switch w.step(s) {
		case failed:
			return model.Stuck, false
		case settled:
			return release.OfSelection("", "", s.Verdicts).State, w.allAsMeant(s)
		}
		select {
		case s = <-a.Snapshots():
		case <-a.ctx.Done():
			return model.Unknown, false
		case <-timeout:
			return model.Progressing, false
		}
	}
}
