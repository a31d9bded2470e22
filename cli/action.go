package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/podspec"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// checkPatience is how long the checks may hold up an emergency.
const checkPatience = 3 * time.Second

type actionOptions struct {
	waitOptions
	request               plan.Request
	dryRun                string
	yes, force, deletePod bool
	confirm               string
}

func (o *actionOptions) rehearsing() bool { return o.dryRun != "none" && o.dryRun != "false" }

func (a *app) actionCommands() (commands []*cobra.Command) {
	for _, action := range plan.Actions {
		if action.Command == "" {
			continue
		}
		options := &actionOptions{request: plan.Request{Action: action.Name}}
		command := &cobra.Command{
			Use: action.Command + " TARGET", Short: action.Help, ValidArgsFunction: a.completeTargets,
			Long:    action.Help + ".\n\nIt shows the plan and its checks, and asks before it writes.",
			Example: examples(a.name, action.Command+" deploy/web --dry-run", action.Command+" deploy/web --yes --wait"),
			RunE:    func(command *cobra.Command, arguments []string) error { return a.act(command, arguments, options) },
		}
		flags := command.Flags()
		options.bind(flags)
		flags.StringVar(&options.dryRun, "dry-run", "none", "Show the plan and its checks, and change nothing")
		flags.Lookup("dry-run").NoOptDefVal = "server"
		flags.BoolVarP(&options.yes, "yes", "y", false, "Do not ask")
		flags.StringVar(&options.confirm, "confirm", "", "The workload's `NAME`, which a protected context wants as well as --yes")
		flags.StringVar(&a.record, "record", "", "Record what is seen to a new `FILE`, for replay")
		flags.StringVar(&options.request.Reason, "reason", "", "Why, for the action log; an undo keeps the `TEXT` on the workload too")
		flags.BoolVar(&options.force, "force", false, "Go ahead even if a check shows that it will not help")
		if action.Name == model.Undo {
			flags.BoolVar(&options.request.Hold, "hold", false, "Keep a Flux Kustomization off the workload until lift-hold")
			command.SuggestFor = []string{"rollback", "revert"}
			flags.Int64Var(&options.request.Revision, "to-revision", 0, "Go to revision `N` instead")
			flags.BoolVar(&options.deletePod, "delete-blocking-pod", false, "With --yes, also delete a broken pod that blocks the rollback")
		}
		commands = append(commands, command)
	}
	return commands
}

// one opens a single workload, and waits for its whole verdict.
func (a *app) one(command *cobra.Command, arguments []string) (*run, *store.Snapshot, error) {
	scope, err := a.selection(arguments)
	if err != nil {
		return nil, nil, err
	}
	if len(scope.Targets) != 1 {
		return nil, nil, usage("%s takes one workload.\nName it, as in: %s deploy/web", command.Name(), command.CommandPath())
	}
	r, err := a.open(command.Context(), scope)
	if err != nil {
		return nil, nil, err
	}
	switch result := a.firstReport(r, false); {
	case len(result.Failures) > 0:
		err = unknown(result.Failures[0].Err)
	case len(result.Verdicts) > 1:
		err = usage("%s could mean %s or %s.\nWrite the kind too", scope.Targets[0], result.Verdicts[0].Ref, result.Verdicts[1].Ref)
	default:
		return r, result.Snapshot, nil
	}
	r.close()
	return nil, nil, err
}

func (a *app) act(command *cobra.Command, arguments []string, options *actionOptions) error {
	if err := options.resolve(command.Flags()); err != nil {
		return err
	}
	if !slices.Contains([]string{"server", "client", "true", "none", "false"}, options.dryRun) {
		return usage("--dry-run=%s is not understood.\nWrite --dry-run alone, or leave it out", options.dryRun)
	}
	if utf8.RuneCountInString(options.request.Reason) > model.MaxReasonLength {
		return usage("--reason is longer than %d characters.\nShorten it, or give a link", model.MaxReasonLength)
	}
	if !options.rehearsing() && !options.yes && !isTerminal(os.Stdin) {
		return usage("%s asks before it changes anything, and there is no terminal to ask on.\nPass --yes, or --dry-run to see the plan", command.Name())
	}
	settings, err := a.guarded()
	if err != nil {
		return err
	}
	if a.readOnly && !options.rehearsing() {
		return usage("context %s is read-only, by --read-only or by your config, so %s is turned off.\n--dry-run still shows the plan", a.config.Context, command.Name())
	}
	r, snapshot, err := a.one(command, arguments)
	if err != nil {
		return err
	}
	defer r.close()
	actor := actor{app: a, run: r, actionOptions: options, protected: settings.protected.match(a.config.Context)}
	p, err := plan.For(options.request, snapshot.Verdicts[0], snapshot.Now)
	if errors.Is(err, plan.ErrAlreadyDone) {
		show(a.plainTheme(), []line.Line{wording.Check(model.Check{Grade: model.Passed, Text: "nothing to do: " + err.Error()})})
		if !options.wait || options.rehearsing() {
			return nil
		}
		return a.wait(r, a.report(snapshot), options.waitOptions, textOutput)
	} else if err != nil {
		return exit{exitFailing, err}
	}
	record, err := actor.perform(p, snapshot)
	if err != nil || options.rehearsing() {
		return err
	}
	if err := actor.goOn(p, record); err != nil {
		return err
	}
	if !options.wait || record.Action == model.Pause {
		return nil
	}
	options.generation = record.Generation
	return a.wait(r, a.firstReport(r, false), options.waitOptions, textOutput)
}

type actor struct {
	*app
	*run
	*actionOptions
	protected bool
}

// perform shows a plan, asks, and applies it.
func (a actor) perform(p *plan.Plan, s *store.Snapshot) (record model.ActionRecord, err error) {
	v := s.Find(p.From.Ref)
	checks := a.ask(p)
	lines := append([]line.Line{line.New(themes.Accent, wording.Title(p, s.Context)), line.New(themes.Strong, p.Effect)}, wording.Changes(p.Changes)...)
	for _, check := range p.Findings(checks) {
		lines = append(lines, wording.Check(check))
	}
	show(a.plainTheme(), append(lines, wording.SameAs(p, s.CommandContext())...))
	if a.rehearsing() {
		fmt.Println("Dry run: nothing was changed.")
		if checks[0].Grade == model.Fails {
			return record, exit{code: exitFailing}
		}
		return record, nil
	}
	if p.Doom(checks) != "" && !a.force && a.request.Revision == 0 {
		return record, exit{exitFailing, errors.New("a check shows that this undo will not help, so nothing was changed.\n" +
			"Choose another revision with --to-revision, or pass --force")}
	}
	if err := a.consent(p); err != nil {
		return record, err
	}
	if failed := v.FailedPods(); p.Action == model.Undo && len(failed) > 0 {
		heading := line.New(themes.Muted, "Kept from pod "+failed[0].Name+", which this removes:")
		show(a.plainTheme(), slices.Concat([]line.Line{{}, heading}, wording.Terminations(failed[0], v.Namespace, s, s.Now, podspec.Masked), []line.Line{{}}))
	}
	switch record = a.Apply(a.ctx, p, checks); record.Outcome {
	case model.Applied, model.AlreadyDone:
		show(a.plainTheme(), []line.Line{wording.Check(model.Check{Grade: model.Passed, Text: v.String() + ": " + record.String()})})
		return record, nil
	case model.Uncertain:
		return record, unknown(errors.New(record.String()))
	case model.Outdated:
		return record, exit{exitFailing, fmt.Errorf("%s.\nRun it again to see the new plan", record)}
	default:
		return record, exit{exitFailing, errors.New(record.String())}
	}
}

func (a actor) ask(p *plan.Plan) []model.Check {
	ctx, cancel := context.WithTimeout(a.ctx, checkPatience)
	defer cancel()
	inquiries := a.Checks(p)
	checks := make([]model.Check, len(inquiries))
	var group sync.WaitGroup
	for i, inquiry := range inquiries {
		group.Go(func() { checks[i] = inquiry.Ask(ctx) })
	}
	group.Wait()
	return checks
}

// goOn takes the steps of a plan that need a confirmation of their own, where the user can give or has given it.
func (a actor) goOn(done *plan.Plan, record model.ActionRecord) error {
	if a.yes && !a.deletePod {
		return nil
	}
	for _, action := range done.Then {
		s := awaitController(a.ctx, a.Snapshots(), record)
		if s == nil || plan.Disabled(action, s.Find(record.Target)) != nil {
			continue
		}
		next, err := plan.For(plan.Request{Action: action}, s.Find(record.Target), s.Now)
		if err != nil {
			return exit{exitFailing, err}
		}
		if _, err := a.perform(next, s); err != nil {
			return err
		}
	}
	return nil
}

// awaitController returns the first picture in which the controller has seen an action, or nil if none comes soon.
func awaitController(ctx context.Context, snapshots <-chan *store.Snapshot, action model.ActionRecord) *store.Snapshot {
	ctx, cancel := context.WithTimeout(ctx, busyPatience)
	defer cancel()
	for {
		select {
		case s := <-snapshots:
			v := s.Find(action.Target)
			seen := v != nil && v.Object.GetGeneration() >= action.Generation && v.Observed
			if seen && v.New != nil && !v.Provisional {
				return s
			}
		case <-ctx.Done():
			return nil
		}
	}
}
