package cli

import (
	"errors"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/store"
)

type actionOptions struct {
	// statusOptions say which workloads, how to wait for them, and in what format to answer.
	statusOptions
	request plan.Request
	dryRun  string
	fully   bool
	consent
}

func (o *actionOptions) rehearsing() bool { return o.dryRun != "none" && o.dryRun != "false" }

func (a *app) actionCommands() (commands []*cobra.Command) {
	for _, action := range plan.Actions {
		if action.Command == "" {
			continue
		}
		options := &actionOptions{request: plan.Request{Action: action.Name}}
		options.output = textOutput
		steersTrial := action.Name == model.Promote || action.Name == model.Abort || action.Name == model.Retry
		target := "deploy/web"
		if steersTrial {
			target = "rollout/pay"
		}
		command := &cobra.Command{
			Use: action.Command + " TARGET...", Short: action.Help, ValidArgsFunction: a.completeTargets,
			Long: action.Help + ".\n\nIt shows the plan and its checks, and asks before it writes. " +
				"A TARGET is\na workload or release/NAME; -l and -f select workloads instead.",
			Example: examples(a.name,
				action.Command+" "+target+" --dry-run", action.Command+" "+target+" --yes --wait",
				action.Command+" release/shop"),
			RunE: func(command *cobra.Command, arguments []string) error { return a.act(command, arguments, options) },
		}
		a.bindActionFlags(command.Flags(), options)
		if action.Name == model.Undo {
			command.SuggestFor = []string{"rollback", "revert"}
			bindUndoFlags(command.Flags(), options)
		}
		if steersTrial {
			bindTrialFlags(command.Flags(), options)
		}
		commands = append(commands, command)
	}
	return commands
}

func (a *app) bindActionFlags(flags *pflag.FlagSet, o *actionOptions) {
	o.bind(flags)
	flags.StringVar(&o.dryRun, "dry-run", "none", "Show the plan and its checks, and change nothing")
	flags.Lookup("dry-run").NoOptDefVal = "server"
	flags.BoolVarP(&o.yes, "yes", "y", false, "Do not ask")
	o.bindConfirm(flags)
	flags.StringVar(&o.request.Reason, "reason", "",
		"Why, for the action log; an undo keeps the `TEXT` on the workload too")
	flags.BoolVar(&o.request.OnlyFailing, "only-failing", false,
		"Leave alone the workloads that are not stuck or degraded")
	flags.StringVarP(&a.selector, "selector", "l", "", "The workloads whose labels match, such as app=web")
	flags.StringSliceVarP(&o.files, "filename", "f", nil,
		"The workloads in a manifest `FILE` or folder, or - for standard input")
	flags.BoolVarP(&o.recursive, "recursive", "R", false, "With -f, look in subfolders too")
	flags.VarP(&o.output, "output", "o", "text or json")
	flags.StringVar(&a.record, "record", "", "Record what is seen to a new `FILE`, for replay")
}

func bindUndoFlags(flags *pflag.FlagSet, o *actionOptions) {
	flags.Int64Var(&o.request.Revision, "to-revision", 0,
		"Go to revision `N` instead; for a Helm release, Helm's number")
	flags.BoolVar(&o.deletePod, "delete-blocking-pod", false,
		"With --yes, also delete a broken pod that blocks the rollback")
	flags.BoolVar(&o.force, "force", false, "Go ahead even if a check shows that it will not help")
	flags.BoolVar(&o.request.Hold, "hold", false, "Keep a Flux Kustomization off the workload until lift-hold")
}

func bindTrialFlags(flags *pflag.FlagSet, o *actionOptions) {
	if o.request.Action != model.Retry {
		flags.BoolVar(&o.force, "force", false, "Go ahead even if a check shows that it is not safe")
	}
	if o.request.Action == model.Promote {
		flags.BoolVar(&o.fully, "full", false, "Skip every step, pause and analysis that is left")
	}
}

func (o *actionOptions) validate(command *cobra.Command) error {
	switch {
	case !slices.Contains([]string{"server", "client", "true", "none", "false"}, o.dryRun):
		return usage("--dry-run=%s is not understood.\nWrite --dry-run alone, or leave it out", o.dryRun)
	case utf8.RuneCountInString(o.request.Reason) > model.MaxReasonLength:
		return usage("--reason is longer than %d characters.\nShorten it, or give a link", model.MaxReasonLength)
	case o.output == markdownOutput:
		return usage("%s has no Markdown report.\nChoose text or json", command.Name())
	case !o.rehearsing() && !o.yes && (!isTerminal(os.Stdin) || slices.Contains(o.files, "-")):
		return usage("%s asks before it changes anything, and there is no terminal to ask on.\n"+
			"Pass --yes, or --dry-run to see the plan", command.Name())
	}
	return o.resolve(command.Flags())
}

// namesWorkloads reports whether a scope is narrower than everything in a namespace.
func namesWorkloads(scope store.Scope) bool {
	return len(scope.Targets)+len(scope.Releases) > 0 || scope.Selector != ""
}

func (a *app) act(command *cobra.Command, arguments []string, options *actionOptions) error {
	if a.several() { // before any advice about other flags
		return errOneCluster(a.command)
	}
	if err := options.validate(command); err != nil {
		return err
	}
	if options.fully {
		options.request.Action = model.PromoteFully
	}
	settings, err := a.loadPolicy()
	if err != nil {
		return err
	}
	options.protected = settings.guard.Protected
	if a.readOnly && !options.rehearsing() {
		return usage("context %s is read-only, by --read-only or by your config, so %s is turned off.\n"+
			"--dry-run still shows the plan", a.config.Context, command.Name())
	}
	scope, err := a.statusScope(command, arguments, &options.statusOptions)
	switch {
	case err != nil:
		return err
	case !namesWorkloads(scope) && (scope.Kind == "" || !isSpeltAsKubectl(command)):
		return usage("%s takes one workload or more.\nName it, as in: %s deploy/web",
			command.Name(), command.CommandPath())
	case len(scope.Releases) > 1:
		return usage("%s takes one release at a time.\nRun it once for each", command.Name())
	}
	options.expected = nil // the manifests only select: after an undo the cluster is meant to differ from them
	r, snapshot, err := a.openSelected(command, scope)
	if err != nil {
		return err
	}
	defer r.close()
	actor := a.newActor(r, options)
	return actor.conclude(actor.act(snapshot))
}

// openSelected waits for the whole verdicts of a scope, each of whose names must mean one thing.
func (a *app) openSelected(command *cobra.Command, scope store.Scope) (*run, *store.Snapshot, error) {
	r, err := a.open(command.Context(), scope)
	if err != nil {
		return nil, nil, err
	}
	result := a.firstReport(r, false)
	if len(result.Failures) > 0 {
		err = unknown(result.Failures[0].Err)
	} else {
		err = ambiguity(result.Snapshot)
	}
	if err != nil {
		r.close()
		return nil, nil, err
	}
	return r, result.Snapshot, nil
}

func ambiguity(s *store.Snapshot) error {
	for _, target := range s.Scope.Targets {
		meant := slices.DeleteFunc(slices.Clone(s.Verdicts), func(v *model.Verdict) bool { return !v.Is(target) })
		if len(meant) > 1 {
			return usage("%s could mean %s or %s.\nWrite the kind too", target, meant[0].Ref, meant[1].Ref)
		}
	}
	for _, name := range s.Scope.Releases {
		meant := slices.DeleteFunc(slices.Clone(s.Releases), func(r *model.Release) bool { return !r.IsNamed(name) })
		if len(meant) > 1 {
			return exit{exitUsage, errors.New(meant[0].Target() + " could mean " + meant[0].String() + " or " +
				meant[1].String() + ".\nSelect the workloads with -l instead")}
		}
	}
	return nil
}

// askedRelease is the release that a scope names, or else all its workloads as one.
func askedRelease(s *store.Snapshot) *model.Release {
	if len(s.Scope.Releases) > 0 {
		return s.FindRelease(s.Scope.Releases[0])
	}
	return release.OfSelection(s.Scope.Selector, s.Scope.Namespace, s.Verdicts)
}
