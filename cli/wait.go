package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/model"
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
		o.wait = slices.ContainsFunc([]string{"timeout", "fail-after", "settle"}, flags.Changed)
	}
	return nil
}

func (o *waitOptions) otherRevision(verdicts []*model.Verdict) error {
	for _, v := range verdicts {
		if o.revision != 0 && v.Observed && v.New != nil && v.New.Number != o.revision {
			return exit{exitFailing, fmt.Errorf("%s is on %s, not revision %d.\nAnother rollout has replaced that one, or it never began", v.Ref, v.New.Label(), o.revision)}
		}
	}
	return nil
}

// A waiter follows rollouts from one snapshot to the next. It takes its time from them.
type waiter struct {
	waitOptions
	say      func(now time.Time, words string)
	followed map[model.Ref]*followed
	problem  string
}

type followed struct {
	state            model.State
	since            time.Time
	revision         *model.Revision
	progress, reason string
}

// step reports whether there is nothing left to wait for.
func (w *waiter) step(s *store.Snapshot) (over bool) {
	if cause, _, _ := strings.Cut(s.Link.Problem, "\n"); cause != w.problem {
		w.problem = cause
		w.say(s.Now, cmp.Or(cause, "connected again"))
	}
	if s.Link.State != store.Live {
		for _, f := range w.followed {
			f.since = s.Now // time unseen counts neither for nor against
		}
		return false
	}
	over = s.Listed
	for _, v := range s.Verdicts {
		f := w.follow(v, s.Now)
		switch lasted := s.Now.Sub(f.since); {
		case v.Visibility.Reading() || v.Object.GetGeneration() < w.generation:
			over = false
		case v.State.Failing() && lasted >= w.failAfter && (!v.Provisional || lasted > w.failAfter+detailPatience):
			return true
		case v.State == model.Complete && lasted >= w.settle, v.State == model.Held && v.Observed:
		case v.State == model.Unknown && v.ServesAsRevision: // it will never be known
		default:
			over = false
		}
	}
	return over
}

func (w *waiter) follow(v *model.Verdict, now time.Time) *followed {
	f := w.followed[v.Ref]
	if f == nil {
		f = &followed{}
		w.followed[v.Ref] = f
	}
	if v.Object.GetGeneration() < w.generation {
		return f
	}
	if v.State != f.state && (!v.State.Failing() || !f.state.Failing()) {
		f.since = now
	}
	f.state = v.State
	if v.New != nil && v.Observed {
		if was := f.revision; was != nil && was.Name != v.New.Name {
			f.since = now
			what := "a newer rollout"
			if v.New.Created().Before(was.Created()) {
				what = "a rollback"
			}
			w.say(now, fmt.Sprintf("%s: %s has replaced %s; now following %s", v.Ref, what, was.Label(), v.New.Label()))
		}
		f.revision = v.New
	}
	if v.Provisional {
		return f
	}
	if progress := fmt.Sprintf("%s %s: %s, %d new", v.Ref, v.State, v.Impact, v.New.Count((*model.Pod).Active)); progress != f.progress {
		f.progress = progress
		w.say(now, progress)
	}
	if len(v.Causes) == 0 {
		f.reason = ""
	} else if cause := v.Causes[0]; string(cause.ID)+string(v.State) != f.reason {
		f.reason = string(cause.ID) + string(v.State)
		w.say(now, fmt.Sprintf("%s: %s", v.Ref, text.Join(" Log: ", cause.Summary, cause.Log)))
	}
	return f
}

func (a *app) wait(r *run, result report.Report, options waitOptions, format output) error {
	progress := io.Writer(os.Stdout)
	if format != textOutput {
		progress = os.Stderr // standard output stays one document
	}
	s := result.Snapshot
	w := &waiter{waitOptions: options, followed: map[model.Ref]*followed{}, say: func(now time.Time, words string) {
		fmt.Fprintln(progress, line.Plain("%s  %s", now.Local().Format(time.TimeOnly), words).Paint(themes.Uncolored(a.plainTheme().ASCII)))
	}}
	var timeout <-chan time.Time
	if options.timeout > 0 {
		timeout = time.After(options.timeout - time.Since(r.began))
	}
	for {
		if err := options.otherRevision(s.Verdicts); err != nil {
			return err
		}
		if w.step(s) || slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return v.Reverted() }) {
			return a.concludeWait(r, s, format)
		}
		select {
		case s = <-r.Snapshots():
		case <-r.ctx.Done():
			return unknown(fmt.Errorf("stopped waiting: %w", context.Cause(r.ctx)))
		case <-timeout:
			w.say(s.Now, "timed out after "+text.Span(options.timeout))
			if err := a.print(a.report(s), format); err != nil || s.Link.State != store.Live {
				return unknown(err)
			}
			return exit{code: exitPending}
		}
	}
}

func (a *app) concludeWait(r *run, s *store.Snapshot, format output) error {
	result := a.withMissing(r.ctx, a.report(s))
	if format == textOutput && len(result.Verdicts) > 0 {
		fmt.Println()
	}
	err := a.conclude(result, format)
	if slices.ContainsFunc(s.Verdicts, func(v *model.Verdict) bool { return v.Reverted() }) {
		return exit{code: exitFailing}
	}
	return err
}
