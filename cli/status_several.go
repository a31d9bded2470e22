package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

var errNoAnswerYet = errors.New("it had not answered in time.\nTry again with a longer --timeout")

// A gatedCluster is what status knows of one cluster among several.
type gatedCluster struct {
	*app
	// answered says that result is the cluster's own word, or the reason why there is none.
	answered bool
	result   report.Report
	expected expectations
	// waiter is nil unless the cluster is being waited for.
	waiter  *waiter
	outcome outcome
}

// An update is a cluster's first report, or a later picture of it. err ends the command.
type update struct {
	cluster *gatedCluster
	first   *report.Report
	later   *store.Snapshot
	err     error
}

// A severalGate reads several clusters side by side, and gives one answer for them all.
type severalGate struct {
	*app
	options statusOptions
	gated   []*gatedCluster
	updates chan update
}

func (a *app) statusOfSeveral(ctx context.Context, scope store.Scope, options statusOptions) error {
	clusters, err := a.clusters()
	if err != nil {
		return err
	}
	finishRecording, err := a.recordTogether(clusters)
	if err != nil {
		return err
	}
	defer finishRecording()
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	g := &severalGate{app: a, options: options, updates: make(chan update)}
	for _, c := range clusters {
		silent := &store.Snapshot{Context: c.contextName(), Scope: scope}
		gated := &gatedCluster{app: c, result: c.unreachable(silent, errNoAnswerYet)}
		g.gated = append(g.gated, gated)
		readers.Go(func() { g.read(ctx, gated, scope) })
	}
	timedOut, err := g.await(ctx)
	if err != nil {
		return err
	}
	return g.conclude(ctx, timedOut)
}

// read sends a cluster's updates, and keeps its session open until ctx ends.
func (g *severalGate) read(ctx context.Context, c *gatedCluster, scope store.Scope) {
	send := func(u update) {
		u.cluster = c
		select {
		case g.updates <- u:
		case <-ctx.Done():
		}
	}
	r, err := c.open(ctx, scope)
	if ending, ok := errors.AsType[exit](err); ok && ending.code == exitUnknown {
		send(update{first: new(c.unreachable(c.neverOpened(scope, ending.err), ending.err))})
		return
	}
	if err != nil {
		send(update{err: err})
		return
	}
	defer r.close()
	send(update{first: new(c.firstReport(r, g.options.output == markdownOutput || g.record != ""))})
	if g.options.wait {
		r.Focus(store.Focus{Everything: true, Waiting: g.options.settle > 0})
	}
	for {
		select {
		case s := <-r.Snapshots():
			send(update{later: s})
		case <-r.ctx.Done():
			send(update{err: errStopped(r.ctx)})
			return
		}
	}
}

func errStopped(ctx context.Context) error {
	return unknown(fmt.Errorf("stopped waiting: %w", context.Cause(ctx)))
}

func (g *severalGate) await(ctx context.Context) (timedOut bool, err error) {
	var timeout <-chan time.Time
	if g.options.wait && g.options.timeout > 0 {
		timeout = time.After(g.options.timeout)
	}
	for !g.decided() {
		select {
		case u := <-g.updates:
			if u.err != nil {
				return false, u.err
			}
			g.take(u)
		case <-ctx.Done():
			return false, errStopped(ctx)
		case <-timeout:
			g.say(time.Now(), "timed out after "+text.Span(g.options.timeout))
			return true, nil
		}
	}
	return false, nil
}

// decided is true once all have answered, and one has failed or all are settled at the same time.
func (g *severalGate) decided() bool {
	whole := settled
	for _, c := range g.gated {
		if !c.answered {
			return false
		}
		whole = max(whole, c.outcome)
	}
	return whole != unsettled
}

func (g *severalGate) take(u update) {
	c := u.cluster
	switch {
	case u.first != nil:
		c.answered, c.result = true, *u.first
		c.expected = g.options.expected.inNamespace(c.result.Snapshot.Scope.Namespace)
		if g.options.wait {
			g.beginWaiting(c)
		}
	case c.waiter != nil && c.outcome != failed:
		c.result, c.outcome = c.report(u.later), c.waiter.step(u.later)
	}
}

// beginWaiting gives up at once on a cluster that cannot be seen. The gate will not pass, but the rest are followed.
func (g *severalGate) beginWaiting(c *gatedCluster) {
	say := func(now time.Time, words string) { g.say(now, c.contextName()+"  "+words) }
	options := g.options.waitOptions
	options.expected = c.expected
	if !options.canWaitDespite(c.result.Failures) {
		say(time.Now(), "unknown: "+firstLine(c.result.Failures[0].Err.Error()))
		return
	}
	c.waiter = newWaiter(options, say)
	c.outcome = c.waiter.step(c.result.Snapshot)
}

func (g *severalGate) say(now time.Time, words string) {
	progress := io.Writer(&standardOutput)
	if g.options.output != textOutput {
		progress = os.Stderr // standard output stays one document
	}
	stamped := line.Plain("%s  %s", now.Local().Format(time.TimeOnly), words)
	fmt.Fprintln(progress, stamped.Paint(themes.Uncolored(g.plainTheme().ASCII)))
}

func (g *severalGate) conclude(ctx context.Context, timedOut bool) error {
	several := make(report.Several, len(g.gated))
	var closers sync.WaitGroup
	for i, c := range g.gated {
		closers.Go(func() { several[i] = c.close(ctx, g.options.match) })
	}
	closers.Wait()
	if g.options.wait && g.options.output == textOutput {
		fmt.Fprintln(&standardOutput)
	}
	if err := g.printSeveral(several, g.options.output); err != nil {
		return unknown(err)
	}
	var states []model.State
	for i, c := range several {
		mayYetRecover := timedOut && c.State.Failing() && g.gated[i].outcome == unsettled
		switch {
		case mayYetRecover && c.Snapshot.Link.State != store.Live:
			states = append(states, model.Unknown)
		case mayYetRecover:
			states = append(states, model.Progressing)
		default:
			states = append(states, c.State)
		}
	}
	return exitFor(states...)
}

// close returns the cluster's last word.
func (c *gatedCluster) close(ctx context.Context, mustMatch bool) report.Cluster {
	result, s := c.result, c.result.Snapshot
	if c.waiter != nil && c.outcome != unsettled {
		if len(s.Scope.Targets) == 0 { // a target that has gone is reported as missing
			for _, ref := range c.waiter.vanished(s) {
				result.Failures = append(result.Failures, vanishedFailure(s, ref))
			}
		}
		if len(result.Failures) == 0 {
			result = c.withMissing(ctx, result)
		}
	} else if c.waiter != nil {
		result.Failures = nil // --match is still waiting for what is missing
	}
	state := stateOf(result)
	unfinished := c.outcome == unsettled || mustMatch && !c.expected.allHeld(result.Verdicts)
	switch {
	case c.outcome == failed && !state.Failing(): // such as a deploy that was rolled back
		state = model.Stuck
	case unfinished && state == model.Complete:
		state = model.Progressing
	}
	return report.Cluster{Report: c.expected.noted(result), State: state}
}

func (a *app) printSeveral(several report.Several, format output) error {
	if err := a.print(several, format); err != nil {
		return err
	}
	for _, c := range several {
		for _, complaint := range complaintsOf(c.Report) {
			complain(fmt.Errorf("%s: %w", c.Snapshot.Context, complaint))
		}
	}
	return nil
}

// checkSeveral refuses what is about one cluster.
func (o *statusOptions) checkSeveral() error {
	switch {
	case o.gate.on:
		return errOneCluster("--undo-on-failure")
	case o.revision != 0:
		return usage("each cluster numbers its own revisions, so --revision does not go with --contexts.\n" +
			"To be sure of what is deployed, use -f with --match")
	}
	return nil
}

func firstLine(words string) string {
	first, _, _ := strings.Cut(words, "\n")
	return first
}
