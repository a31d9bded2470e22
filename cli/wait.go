package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

type waitOptions struct {
	wait                       bool
	timeout, failAfter, settle time.Duration
	revision                   int64
	// generation is the least that counts, after an action.
	generation int64
	// aborted are the rollouts that the action has aborted, which is then how they are meant to end.
	aborted []model.Ref
	// match says that a rollout counts only once it is as expected.
	match    bool
	expected expectations
	// onFailure, unless it is nil, is called once a failure has been printed. Its error, if any, ends the command.
	onFailure func(r *run, failed *store.Snapshot) error
}

func (o *waitOptions) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&o.wait, "wait", false, "Follow it until it is complete, stuck or held")
	flags.DurationVar(&o.timeout, "timeout", 0, "Wait, and exit 3 after this long (default: no limit)")
	flags.DurationVar(&o.failAfter, "fail-after", 30*time.Second, "Wait, and exit 1 once it has been stuck this long")
	flags.DurationVar(&o.settle, "settle", 0, "Wait, and require it to stay complete this long")
}

// resolve lets a flag that is only about waiting imply it, as kubectl's --timeout does.
func (o *waitOptions) resolve(flags *pflag.FlagSet) error {
	if min(o.timeout, o.failAfter, o.settle) < 0 || o.revision < 0 {
		return usage("a duration or revision cannot be negative.\nWrite them as 90s, 5m or 3")
	}
	if !flags.Changed("wait") && !flags.Changed("watch") {
		aboutWaiting := []string{"timeout", "fail-after", "settle", "undo-on-failure"}
		o.wait = o.match || slices.ContainsFunc(aboutWaiting, flags.Changed)
	}
	return nil
}

func (o *waitOptions) otherRevision(verdicts []*model.Verdict) error {
	for _, v := range verdicts {
		if o.revision != 0 && v.Observed && v.New != nil && v.New.Number != o.revision {
			return exit{exitFailing, fmt.Errorf("%s is on %s, not revision %d.\n"+
				"Another rollout has replaced that one, or it never began", v.Ref, v.New.Label(), o.revision)}
		}
	}
	return nil
}

// canWaitDespite reports whether there is a point in waiting. --match waits for workloads to be created.
func (o *waitOptions) canWaitDespite(failures []report.Failure) bool {
	final := func(f report.Failure) bool { return !o.match || f.ID != diagnose.NotFound.ID }
	return !slices.ContainsFunc(failures, final)
}

func (a *app) wait(r *run, result report.Report, options waitOptions, format output) error {
	progress := io.Writer(&standardOutput)
	if format != textOutput {
		progress = os.Stderr // standard output stays one document
	}
	w := newWaiter(options, func(now time.Time, words string) {
		stamped := line.Plain("%s  %s", now.Local().Format(time.TimeOnly), words)
		fmt.Fprintln(progress, stamped.Paint(themes.Uncolored(a.plainTheme().ASCII)))
	})
	r.Focus(store.Focus{Everything: true, Waiting: options.settle > 0})
	var timeout <-chan time.Time
	if options.timeout > 0 {
		timeout = time.After(options.timeout - time.Since(r.began))
	}
	for s := result.Snapshot; ; {
		if err := options.otherRevision(s.Verdicts); err != nil {
			return err
		}
		if outcome := w.step(s); outcome != unsettled {
			return a.concludeWait(r, w, s, outcome, format)
		}
		select {
		case s = <-r.Snapshots():
		case <-r.ctx.Done():
			return unknown(fmt.Errorf("stopped waiting: %w", context.Cause(r.ctx)))
		case <-timeout:
			return a.timeOut(w, s, format)
		}
	}
}

// closingReport ends the log of a wait.
func (a *app) closingReport(w *waiter, s *store.Snapshot, format output) report.Report {
	for _, v := range s.Verdicts {
		if mismatch := w.expected.mismatch(v); mismatch != "" && !w.match {
			w.say(s.Now, fmt.Sprintf("%s: %s", v.Ref, mismatchNote(mismatch)))
		}
	}
	if format == textOutput && len(s.Verdicts)+len(s.Releases) > 0 {
		fmt.Fprintln(&standardOutput)
	}
	result := w.expected.noted(a.report(s))
	result.Closing = true
	return result
}

func (a *app) timeOut(w *waiter, s *store.Snapshot, format output) error {
	w.say(s.Now, "timed out after "+text.Span(w.timeout))
	err := a.print(a.closingReport(w, s, format), format)
	if err != nil || s.Link.State != store.Live {
		return unknown(err)
	}
	return exit{code: exitPending}
}

func (a *app) concludeWait(r *run, w *waiter, s *store.Snapshot, outcome outcome, format output) error {
	result := a.closingReport(w, s, format)
	if len(s.Scope.Targets) == 0 { // a target that has gone is reported as missing
		for _, ref := range w.vanished(s) {
			result.Failures = append(result.Failures, vanishedFailure(s, ref))
		}
	}
	if len(result.Failures) == 0 {
		result = a.withMissing(r.ctx, result)
	}
	err := a.conclude(result, format)
	if ending, ok := errors.AsType[exit](err); ok && ending.err == nil && len(w.aborted) > 0 && w.allAsMeant(s) {
		return nil
	}
	if outcome != failed {
		return err
	}
	if w.onFailure != nil {
		if err := w.onFailure(r, s); err != nil {
			return err
		}
	}
	ending, _ := errors.AsType[exit](err)
	return exit{exitFailing, ending.err}
}

func vanishedFailure(s *store.Snapshot, ref model.Ref) report.Failure {
	if slices.Contains(s.Unseen, ref.Kind) {
		return missing(s, ref, fmt.Errorf("%s can no longer be seen.\nCheck that you may still list its kind", ref))
	}
	return missing(s, ref, fmt.Errorf("%s went before it had finished.\n"+
		"It was deleted, or is no longer among those that you selected", ref))
}
