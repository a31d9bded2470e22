package gate

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rolltop/rolltop/gate/gatetest"
	"github.com/rolltop/rolltop/internal/fixtures/canaries"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
)

const (
	second = time.Second
	// relisting is how long the fake cluster takes to be listed again. A wait may end that much later.
	relisting = second
	// halfPast ends a wait between two snapshots, so that it never races with one.
	halfPast = 90*second + second/2
)

var showing = gatetest.Showing

func cluster(scenes ...gatetest.Scene) *gatetest.Feed {
	return &gatetest.Feed{Context: "c", Scenes: scenes}
}

func naming(v *model.Verdict, feed *gatetest.Feed) *gatetest.Feed {
	feed.Scope.Targets = []model.Ref{v.Ref}
	return feed
}

func down(from time.Duration, verdicts ...*model.Verdict) gatetest.Scene {
	return gatetest.Scene{From: from, Verdicts: verdicts, Link: gatetest.Down}
}

// as returns a verdict under the name of another, as if it were a later one of the same rollout.
func as(same, v *model.Verdict) *model.Verdict {
	renamed, rollout := *v, *v.Rollout
	rollout.Ref, rollout.Template, renamed.Rollout = same.Ref, same.Template, &rollout
	if v.New != nil && same.New != nil {
		revision := *v.New
		revision.Ref, revision.Number, revision.Template, rollout.New = same.New.Ref, same.New.Number, same.New.Template, &revision
	}
	return &renamed
}

func provisional(v *model.Verdict) *model.Verdict {
	unread := *v
	unread.Provisional = true
	return &unread
}

// A waitCase is a wait and how it must end.
type waitCase struct {
	options Options
	feeds   []Feed
	code    ExitCode
	state   model.State
	after   time.Duration
	// says is in the log, or in a problem.
	says string
}

func (c waitCase) check(t *testing.T, run func(context.Context, Options) Result) {
	synctest.Test(t, func(t *testing.T) {
		var said strings.Builder
		c.options.Progress = func(p Progress) { fmt.Fprintln(&said, p.Context, p.Text) }
		began := time.Now()
		result := run(t.Context(), c.options)
		fmt.Fprintln(&said, result.Err)
		for _, cluster := range result.Clusters {
			fmt.Fprintln(&said, cluster.Problems(), cluster.Refusal)
		}
		late := time.Since(began) - c.after
		if result.ExitCode() != c.code || result.State() != c.state || late < 0 || late > relisting ||
			!strings.Contains(said.String(), c.says) {
			t.Errorf("exit %d, %s, after %s; want %d, %s, after %s, and %q in:\n%s",
				result.ExitCode(), result.State(), time.Since(began), c.code, c.state, c.after, c.says, &said)
		}
	})
}

func checkWaits(t *testing.T, cases map[string]waitCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.check(t, func(ctx context.Context, options Options) Result { return Wait(ctx, c.feeds, options) })
		})
	}
}

func TestHowAWaitEnds(t *testing.T) {
	done, slow := finalVerdict(t, "healthy"), finalVerdict(t, "slow-but-fine")
	stuck := as(slow, finalVerdict(t, "crash-bad-env"))
	wait := Options{Until: Finished, FailAfter: 30 * second, Timeout: halfPast}
	matching, ofRevision := wait, wait
	matching.Match, ofRevision.Revision = true, slow.New.Number+1
	checkWaits(t, map[string]waitCase{
		"it completes": {
			wait, []Feed{cluster(showing(0, slow), showing(9*second, as(slow, done)))},
			ExitOK, model.Complete, 9 * second, "complete",
		},
		"it fails for long enough": {
			wait, []Feed{cluster(showing(0, slow), showing(9*second, stuck))},
			ExitFailing, model.Stuck, 39 * second, stuck.Causes[0].Summary,
		},
		"it is held": {
			wait, []Feed{cluster(showing(0, finalVerdict(t, "paused-midway")))}, ExitPending, model.Held, 0, "held",
		},
		"time runs out": {
			wait, []Feed{cluster(showing(0, slow))}, ExitPending, model.Progressing, halfPast, "timed out after",
		},
		"time runs out on a failure that may yet heal": {
			wait, []Feed{cluster(showing(0, slow), showing(80*second, stuck))},
			ExitPending, model.Stuck, halfPast, "timed out after",
		},
		"time runs out before any answer": {
			wait, []Feed{cluster()}, ExitUnknown, model.Unknown, halfPast, "had not answered in time",
		},
		"the cluster is down from the start": {
			wait, []Feed{cluster(down(0))}, ExitUnknown, model.Unknown, 0, "connection refused",
		},
		"the target does not exist": {
			wait, []Feed{naming(done, cluster(showing(0)))}, ExitUnknown, model.Unknown, 0, "was not found",
		},
		"the namespace is empty": {
			wait, []Feed{cluster(showing(0))}, ExitUnknown, model.Unknown, 0, "there are no rollouts",
		},
		"the target is created later": {
			matching, []Feed{naming(done, cluster(showing(0), showing(9*second, done)))},
			ExitOK, model.Complete, 9 * second, "waiting for it to be created",
		},
		"the target is never created": {
			matching, []Feed{naming(done, cluster(showing(0)))}, ExitPending, model.Progressing, halfPast, "timed out",
		},
		"another revision is rolling out": {
			ofRevision, []Feed{cluster(showing(0, slow))}, ExitFailing, model.Unknown, 0, "not revision",
		},
	})
}

func TestSeveralClustersGiveTheFirstExitCodeThatApplies(t *testing.T) {
	done, slow, stuck := finalVerdict(t, "healthy"), finalVerdict(t, "slow-but-fine"), finalVerdict(t, "crash-bad-env")
	look, wait := Options{Until: Judged}, Options{Until: Finished}
	checkWaits(t, map[string]waitCase{
		"all complete": {
			look, []Feed{cluster(showing(0, done)), cluster(showing(2*second, done))},
			ExitOK, model.Complete, 2 * second, "",
		},
		"pending before OK": {
			look, []Feed{cluster(showing(0, done)), cluster(showing(0, slow))}, ExitPending, model.Progressing, 0, "",
		},
		"unknown before pending": {
			look, []Feed{cluster(down(0)), cluster(showing(0, slow))}, ExitUnknown, model.Unknown, 0, "",
		},
		"failing before unknown": {
			look, []Feed{cluster(down(0)), cluster(showing(0, stuck))}, ExitFailing, model.Stuck, 0, "",
		},
		"the others are followed when one is down": {
			wait, []Feed{cluster(down(0)), cluster(showing(0, slow), showing(9*second, as(slow, done)))},
			ExitUnknown, model.Unknown, 9 * second, "c unknown: connection refused",
		},
		"a failure ends the wait once all have answered": {
			wait, []Feed{cluster(showing(0, stuck)), cluster(showing(3*second, slow))},
			ExitFailing, model.Stuck, 3 * second, "",
		},
	})
}

func TestAProvisionalVerdictIsNoPass(t *testing.T) {
	done := finalVerdict(t, "healthy")
	unread, broken := provisional(done), as(done, finalVerdict(t, "fails-after-rollout"))
	for name, options := range map[string]Options{"status": {Until: Judged}, "wait": {Until: Finished}} {
		checkWaits(t, map[string]waitCase{
			name + " on one that holds": {
				options, []Feed{cluster(showing(0, unread), showing(20*second, done))},
				ExitOK, model.Complete, 20 * second, "",
			},
			name + " on one that turns out to fail": {
				options, []Feed{cluster(showing(0, unread), showing(20*second, broken))},
				ExitFailing, broken.State, 20 * second, "",
			},
		})
	}
	checkWaits(t, map[string]waitCase{
		"status on one that is never read": {
			Options{Until: Judged}, []Feed{cluster(showing(0, unread))},
			ExitUnknown, model.Unknown, finalPatience + second, "still being read",
		},
		"wait on one that is never read": {
			Options{Until: Finished}, []Feed{cluster(showing(0, unread))},
			ExitUnknown, model.Unknown, detailPatience + finalPatience + 2*second, "still being read",
		},
		"a failure waits only briefly for its details": {
			Options{Until: Judged}, []Feed{cluster(showing(0, provisional(broken)))},
			ExitFailing, broken.State, detailPatience + second, "",
		},
		"an action is not held up": {
			Options{Until: Seen}, []Feed{cluster(showing(0, unread))}, ExitOK, model.Complete, detailPatience + second, "",
		},
	})
}

// An action's wait must end as that of status does.
func TestAWaitEndsAlikeWhetherOrNotItIsResumed(t *testing.T) {
	slow := finalVerdict(t, "slow-but-fine")
	other := finalVerdict(t, "healthy")
	wait := Options{Until: Finished, Timeout: halfPast}
	for name, c := range map[string]waitCase{
		"the target is deleted": {
			wait, []Feed{naming(slow, cluster(showing(0, slow), showing(9*second)))},
			ExitUnknown, model.Unknown, 9 * second, "was not found",
		},
		"one of a selection is deleted": {
			wait, []Feed{cluster(showing(0, slow, other), showing(9*second, other))},
			ExitUnknown, model.Unknown, 9 * second, "went before it had finished",
		},
		"time runs out on a dead link": {
			wait, []Feed{cluster(showing(0, slow), down(9*second, slow))},
			ExitUnknown, model.Unknown, halfPast, "connection refused",
		},
	} {
		t.Run(name, func(t *testing.T) {
			feed := c.feeds[0].(*gatetest.Feed)
			c.check(t, func(ctx context.Context, o Options) Result { return Wait(ctx, c.feeds, o) })
			c.check(t, func(ctx context.Context, o Options) Result { return Resume(ctx, feed, feed.At(0), o) })
		})
	}
}

func TestSettlingAsksForLogsToBeCompared(t *testing.T) {
	feed := cluster(showing(0, finalVerdict(t, "healthy")))
	c := waitCase{options: Options{Until: Finished, Settle: 5 * second, SettleFromNow: true}, state: model.Complete, after: 6 * second}
	c.check(t, func(ctx context.Context, o Options) Result { return Resume(ctx, feed, feed.At(0), o) })
	if !feed.Focused.Waiting {
		t.Errorf("the focus is %+v", feed.Focused)
	}
}

func TestAnAbortThatWasAskedForPasses(t *testing.T) {
	aborted := canaries.Open(t, "argo-aborted").Final.Verdicts[0]
	done, slow := finalVerdict(t, "healthy"), finalVerdict(t, "slow-but-fine")
	meant := Options{Until: Finished, Aborted: []model.Ref{aborted.Ref}}
	checkWaits(t, map[string]waitCase{
		"asked for": {meant, []Feed{cluster(showing(0, aborted, done))}, ExitOK, aborted.State, 0, ""},
		"not asked for": {
			Options{Until: Finished}, []Feed{cluster(showing(0, aborted))}, ExitFailing, aborted.State, 0, "",
		},
		"beside one that is deleted": {
			meant, []Feed{cluster(showing(0, aborted, slow), showing(second, aborted))},
			ExitUnknown, aborted.State, second, "went before",
		},
	})
}

func TestAnInterruptedWaitIsUnknown(t *testing.T) {
	feeds := []Feed{cluster(showing(0, finalVerdict(t, "slow-but-fine")))}
	c := waitCase{Options{Until: Finished}, feeds, ExitUnknown, model.Unknown, halfPast, "stopped waiting"}
	c.check(t, func(ctx context.Context, o Options) Result {
		ctx, interrupt := context.WithCancel(ctx)
		time.AfterFunc(halfPast, interrupt)
		return Wait(ctx, feeds, o)
	})
}

func TestABusyServerGetsAMoment(t *testing.T) {
	busy := gatetest.Scene{Link: store.Link{State: store.Stale, Problem: "too many requests", Passing: true}}
	checkWaits(t, map[string]waitCase{
		"it recovers": {
			Options{Until: Judged}, []Feed{cluster(busy, showing(5*second, finalVerdict(t, "healthy")))},
			ExitOK, model.Complete, 5 * second, "",
		},
		"it does not": {
			Options{Until: Judged}, []Feed{cluster(busy)}, ExitUnknown, model.Unknown, busyPatience + second, "too many",
		},
	})
}
