package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/advice"
	"github.com/rolltop/rolltop/model/lists"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/model/timeline"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
)

// recoveryPatience is how long a workload may go on failing after the undo. Its broken pods take time to go.
const recoveryPatience = 90 * time.Second

// undoOnFailure is the flags of status --undo-on-failure.
type undoOnFailure struct {
	on, hold bool
	consent  consent
}

func (u *undoOnFailure) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&u.on, "undo-on-failure", false,
		"Wait, and if it fails, save a report, take back what this deploy changed and exit 1")
	flags.BoolVar(&u.consent.deletePod, "delete-blocking-pod", false,
		"With --undo-on-failure, also delete a broken pod that blocks the rollback")
	flags.BoolVar(&u.hold, "hold", false, "With --undo-on-failure, first suspend Argo CD or Flux if it would put the bad revision back")
	u.consent.bindConfirm(flags)
}

// permittedCluster finds out now, and not at the failure, whether the undo would be allowed.
func (u *undoOnFailure) permittedCluster(global *globalFlags, scope store.Scope) (*cluster, error) {
	if !namesWorkloads(scope) || len(scope.Releases) > 1 {
		return nil, usage("--undo-on-failure has to know what this deploy is.\n" +
			"Name its workloads or one release, or pass -f or -l")
	}
	c, err := global.clusterToChange()
	if err != nil {
		return nil, err
	}
	if c.isReadOnly() {
		return nil, usage("context %s is read-only, by --read-only or by your config, "+
			"so --undo-on-failure is turned off.\nLeave it out", c.name())
	}
	if name := confirmationName(scope, c.config.Namespace); c.guard.Protected && u.consent.confirm != name {
		return nil, errUnconfirmed(name)
	}
	return c, nil
}

// actor asks nobody, since permittedCluster has checked the confirmation.
func (u *undoOnFailure) actor(f *feed, out printer, waiting waitFlags) *actor {
	a := newActor(f, out, false)
	a.consent = consent{yes: true, unattended: true, deletePod: u.consent.deletePod}
	a.waiting = waiting
	if u.hold {
		a.request.Hold = plan.HoldIfNeeded
	}
	return a
}

func confirmationName(scope store.Scope, namespace string) string {
	switch {
	case len(scope.Releases) > 0:
		return scope.Releases[0]
	case len(scope.Targets) == 1:
		return scope.Targets[0].Name
	}
	return namespace
}

// takeBack ends with what the pipeline's log should end with: whether the deploy was taken back, and if not, why.
func (a *actor) takeBack(failed gate.Cluster) error {
	ending := func(format string, arguments ...any) error {
		return exit{gate.ExitFailing, fmt.Errorf("the deploy failed, "+format, arguments...)}
	}
	s := failed.Whole
	if len(s.Verdicts)+len(s.Releases) == 0 || askedRelease(s) == nil {
		return ending("and nothing is left of it to undo")
	}
	a.saveEvidence(s)
	batch, err := a.planTakeBack(failed)
	if err == nil {
		s, err = a.carryOut(batch, s)
	}
	if ended, ok := errors.AsType[exit](err); ok {
		err = ended.err
	}
	if by, ok := errors.AsType[advice.TakenBack](err); ok {
		return ending("and has been taken back already: %w", by)
	} else if err != nil {
		return ending("and was not taken back: %w", err)
	}
	return ending("%s", a.awaitRecovery(batch, s))
}

func (a *actor) saveEvidence(s *store.Snapshot) {
	a.out.tell(line.Line{})
	evidence := report.On(s)
	evidence.Hints = a.feed.cluster.hints()
	if path, err := saveReport(askedRelease(s).Target(), evidence.Markdown()); err != nil {
		complain(err) // the log has the verdict too, so that is no reason to leave the release failing
	} else {
		a.out.tell(line.Plain("The evidence is saved in %s", path))
	}
}

func (a *actor) planTakeBack(failed gate.Cluster) (*plan.Batch, error) {
	if err := cmp.Or(ambiguity(failed.Whole), namesPart(failed.Whole)); err != nil {
		return nil, err
	}
	deploy := askedRelease(failed.Whole)
	return a.session.PlanTakeBack(a.ctx, plan.TakeBack{Release: deploy, Awaited: failed.Awaited, Reason: failureOf(deploy), Hold: a.request.Hold})
}

// awaitRecovery watches what was taken back for the settling time, and says no more of it than was seen.
func (a *actor) awaitRecovery(batch *plan.Batch, s *store.Snapshot) string {
	waiting := a.waiting
	waiting.failAfter, waiting.settleGiven, waiting.strict = max(waiting.failAfter, recoveryPatience), true, false
	return howItRecovered(a.follow(s, batch, waiting), cmp.Or(waiting.settle, advice.SettlingTime), a.feed.cluster.global.program)
}

func howItRecovered(result gate.Result, settling time.Duration, program string) string {
	switch state := result.State(); {
	case result.ExitCode() != gate.ExitOK && !isOnlyHelmsFailure(result):
		return fmt.Sprintf("and was taken back, but is now %s.\nLook with: %s status", state, program)
	case result.ExitCode() == gate.ExitOK && state != model.Complete:
		return "and was aborted. The stable revision has all the traffic again"
	}
	s := result.Clusters[0].Snapshot
	least, subject := advice.Recovery{}, model.Ref{}
	for _, v := range takenBack(s.Verdicts) {
		undone := v.Actions[len(v.Actions)-1].Time
		if r := advice.RecoveryOf(v, undone, s.Now.Add(-v.ClockShift), settling); r.Proof > least.Proof {
			least, subject = r, v.Ref
		}
	}
	if least.Proof != advice.Recovered {
		return fmt.Sprintf("and was taken back. As for %s, %s", subject, least.Words)
	}
	return fmt.Sprintf("and was taken back. It has recovered, and stayed so for %s", text.Span(settling))
}

// takenBack leaves out the members of a release that neither failed nor went back, since they have nothing to prove.
func takenBack(verdicts []*model.Verdict) []*model.Verdict {
	actedOn := lists.Filter(verdicts, func(v *model.Verdict) bool { return len(v.Actions) > 0 })
	concerned := lists.Filter(actedOn, func(v *model.Verdict) bool {
		return len(v.Faults) > 0 || v.Actions[len(v.Actions)-1].Time.Sub(v.Began()) < timeline.OneCommand
	})
	if len(concerned) == 0 {
		return actedOn
	}
	return concerned
}

// isOnlyHelmsFailure is true after an undo of the templates alone, which leaves Helm's revision as failed as it was.
func isOnlyHelmsFailure(result gate.Result) bool {
	isUnfinished := func(v *model.Verdict) bool { return v.State != model.Complete }
	return result.ExitCode() == gate.ExitFailing && result.Err == nil &&
		!slices.ContainsFunc(result.Clusters[0].Snapshot.Verdicts, isUnfinished)
}

// failureOf is the reason that the workloads keep for the undo.
func failureOf(deploy *model.Release) string {
	var briefs []string
	for _, cause := range deploy.Causes {
		briefs = append(briefs, cause.Brief)
	}
	reason := text.Join(": ", "--undo-on-failure", strings.Join(slices.Compact(briefs), "; "))
	return text.Excerpt(reason, model.MaxReasonLength)
}
