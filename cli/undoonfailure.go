package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
)

// recoveryPatience is how long a workload may go on failing after the undo. Its broken pods take time to go.
const recoveryPatience = 90 * time.Second

// undoOnFailure is the flags of status --undo-on-failure.
type undoOnFailure struct {
	on      bool
	consent consent
}

func (u *undoOnFailure) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&u.on, "undo-on-failure", false,
		"Wait, and if it fails, save a report, take back what this deploy changed and exit 1")
	flags.BoolVar(&u.consent.deletePod, "delete-blocking-pod", false,
		"With --undo-on-failure, also delete a broken pod that blocks the rollback")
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
	a.consent = consent{yes: true, deletePod: u.consent.deletePod}
	a.waiting = waiting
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
func (a *actor) takeBack(s *store.Snapshot) error {
	ending := func(format string, arguments ...any) error {
		return exit{gate.ExitFailing, fmt.Errorf("the deploy failed, "+format, arguments...)}
	}
	if len(s.Verdicts)+len(s.Releases) == 0 || askedRelease(s) == nil {
		return ending("and nothing is left of it to undo")
	}
	deploy := askedRelease(s)
	a.out.tell(line.Line{})
	evidence := report.On(s)
	evidence.Hints = a.feed.cluster.hints()
	if path, err := saveReport(deploy.Target(), evidence.Markdown()); err != nil {
		complain(err) // the log has the verdict too, so that is no reason to leave the release failing
	} else {
		a.out.tell(line.Plain("The evidence is saved in %s", path))
	}
	a.request = plan.Request{Action: model.Undo, Reason: failureOf(deploy), Unattended: true}
	batch, err := a.session.PlanRelease(a.ctx, a.request, deploy)
	if err == nil {
		err = plan.Helps(batch, deploy, s.Now.Add(-time.Since(a.session.began)))
	}
	if err == nil {
		s, err = a.carryOut(batch, s)
	}
	if ended, ok := errors.AsType[exit](err); ok {
		err = ended.err
	}
	if finding, ok := errors.AsType[doomed](err); ok {
		err = errors.New(string(finding))
	}
	if err != nil {
		return ending("and was not taken back: %w", err)
	}
	recovery := waitFlags{wait: true, failAfter: max(a.waiting.failAfter, recoveryPatience), timeout: a.waiting.timeout}
	return ending("%s", howItRecovered(a.follow(s, batch, recovery), a.feed.cluster.global.program))
}

func howItRecovered(recovery gate.Result, program string) string {
	switch state := recovery.State(); {
	case recovery.ExitCode() != gate.ExitOK:
		return fmt.Sprintf("and was taken back, but is now %s.\nLook with: %s status", state, program)
	case state != model.Complete:
		return "and was aborted. The stable revision has all the traffic again"
	}
	return "and was taken back. All is complete again"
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
