package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
)

// recoveryPatience is how long a workload may go on failing after the gate's undo. Its broken pods take time to go.
const recoveryPatience = 90 * time.Second

// gateOptions are those of status --undo-on-failure.
type gateOptions struct {
	on bool
	consent
}

func (g *gateOptions) bind(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&g.on, "undo-on-failure", false,
		"Wait, and if it fails, save a report, take back what this deploy changed and exit 1")
	flags.BoolVar(&g.deletePod, "delete-blocking-pod", false,
		"With --undo-on-failure, also delete a broken pod that blocks the rollback")
	g.bindConfirm(flags)
}

// armGate finds out now, and not at the failure, whether the undo would be allowed.
func (a *app) armGate(scope store.Scope, options *statusOptions) error {
	g := options.gate
	switch {
	case !g.on:
		return nil
	case options.replay != "" || !options.wait:
		return usage("--undo-on-failure waits for a live rollout.\nLeave out --replay and --wait=false")
	case !namesWorkloads(scope) || len(scope.Releases) > 1:
		return usage("--undo-on-failure has to know what this deploy is.\n" +
			"Name its workloads or one release, or pass -f or -l")
	}
	settings, err := a.loadPolicy()
	if err != nil {
		return err
	}
	g.yes, g.protected = true, settings.guard.Protected
	if a.readOnly {
		return usage("context %s is read-only, by --read-only or by your config, so --undo-on-failure is turned off.\n"+
			"Leave it out", a.config.Context)
	}
	if name := confirmationName(scope, a.config.Namespace); g.protected && g.confirm != name {
		return errUnconfirmed(name)
	}
	g.protected = false // it has been confirmed
	acting := &actionOptions{statusOptions: *options, consent: g.consent, dryRun: "none"}
	options.onFailure = func(r *run, failed *store.Snapshot) error { return a.newActor(r, acting).takeBack(failed) }
	return nil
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
func (a actor) takeBack(s *store.Snapshot) error {
	ending := func(format string, arguments ...any) error {
		return exit{exitFailing, fmt.Errorf("the deploy failed, "+format, arguments...)}
	}
	if len(s.Verdicts)+len(s.Releases) == 0 || askedRelease(s) == nil {
		return ending("and nothing is left of it to undo")
	}
	deploy := askedRelease(s)
	a.tell(line.Line{})
	if path, err := saveReport(deploy.Target(), a.report(s).Markdown()); err != nil {
		complain(err) // the log has the verdict too, so that is no reason to leave the release failing
	} else {
		a.tell(line.Plain("The evidence is saved in %s", path))
	}
	a.request = plan.Request{Action: model.Undo, Reason: failureOf(deploy), Unattended: true}
	batch, err := a.PlanRelease(a.ctx, a.request, deploy)
	if err == nil {
		err = plan.Helps(batch, deploy, s.Now.Add(-time.Since(a.began)))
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
	state, asMeant := a.follow(s, waitOptions{
		failAfter: max(a.failAfter, recoveryPatience), timeout: a.timeout, aborted: abortedBy(batch),
	})
	if asMeant && state != model.Complete {
		return ending("and was aborted. The stable revision has all the traffic again")
	}
	if state != model.Complete {
		return ending("and was taken back, but is now %s.\nLook with: %s status", state, a.name)
	}
	return ending("and was taken back. All is complete again")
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
