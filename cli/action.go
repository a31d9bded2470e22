package cli

import (
	"os"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/plan"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/store"
)

type actionOptions struct {
	global      *globalFlags
	selection   selection
	waiting     waitFlags
	consent     consent
	request     plan.Request
	output      output
	record      string
	dryRun      string
	fully, hold bool
}

func (o *actionOptions) rehearsing() bool { return o.dryRun != "none" && o.dryRun != "false" }

func actionCommands(global *globalFlags) (commands []*cobra.Command) {
	for _, action := range plan.Actions {
		if action.Command == "" {
			continue
		}
		options := &actionOptions{global: global, request: plan.Request{Action: action.Name}, output: textOutput}
		isForCanaries := action.Name == model.Promote || action.Name == model.Abort || action.Name == model.Retry
		target := "deploy/web"
		if isForCanaries {
			target = "rollout/pay"
		}
		command := &cobra.Command{
			Use: action.Command + " TARGET...", Short: action.Help, ValidArgsFunction: completer{global}.targets,
			Long: action.Help + ".\n\nIt shows the plan and its checks, and asks before it writes. " +
				"A TARGET is\na workload or release/NAME; -l and -f select workloads instead.",
			Example: examples(global.program,
				action.Command+" "+target+" --dry-run", action.Command+" "+target+" --yes --wait",
				action.Command+" release/shop"),
			RunE: options.run,
		}
		options.bind(command.Flags())
		if action.Name == model.Undo {
			command.SuggestFor = []string{"rollback", "revert"}
			options.bindUndo(command.Flags())
		}
		if action.Name == model.LiftHold {
			command.Flags().BoolVar(&options.consent.force, "force", false, "Go ahead even if Git has no fix yet")
		}
		if isForCanaries {
			options.bindCanary(command.Flags())
		}
		commands = append(commands, command)
	}
	return commands
}

func (o *actionOptions) bind(flags *pflag.FlagSet) {
	o.waiting.bind(flags)
	flags.StringVar(&o.dryRun, "dry-run", "none", "Show the plan and its checks, and change nothing")
	flags.Lookup("dry-run").NoOptDefVal = "server"
	flags.BoolVarP(&o.consent.yes, "yes", "y", false, "Do not ask")
	o.consent.bindConfirm(flags)
	flags.StringVar(&o.request.Reason, "reason", "",
		"Why, for the action log; an undo keeps the `TEXT` on the workload too")
	flags.BoolVar(&o.request.OnlyFailing, "only-failing", false,
		"Leave alone the workloads that are not stuck or degraded")
	flags.StringVarP(&o.selection.selector, "selector", "l", "", "The workloads whose labels match, such as app=web")
	o.selection.bindFiles(flags)
	flags.VarP(&o.output, "output", "o", "text or json")
	bindRecord(flags, &o.record)
}

func (o *actionOptions) bindUndo(flags *pflag.FlagSet) {
	flags.Int64Var(&o.request.Revision, "to-revision", 0,
		"Go to revision `N` instead; for a Helm release, Helm's number")
	flags.BoolVar(&o.consent.deletePod, "delete-blocking-pod", false,
		"With --yes, also delete a broken pod that blocks the rollback")
	flags.BoolVar(&o.consent.force, "force", false, "Go ahead even if a check shows that it will not help, or will lose something")
	flags.BoolVar(&o.hold, "hold", false,
		"Keep Argo CD or Flux off it until lift-hold; without --yes, the plan offers that if it is needed")
}

func (o *actionOptions) bindCanary(flags *pflag.FlagSet) {
	if o.request.Action != model.Retry {
		flags.BoolVar(&o.consent.force, "force", false, "Go ahead even if a check shows that it is not safe")
	}
	if o.request.Action == model.Promote {
		flags.BoolVar(&o.fully, "full", false, "Skip every step, pause and analysis that is left")
	}
}

func (o *actionOptions) validate(command *cobra.Command) error {
	switch {
	case o.global.hasContexts(): // before any advice about other flags
		return errOneCluster(command.Name())
	case !slices.Contains([]string{"server", "client", "true", "none", "false"}, o.dryRun):
		return usage("--dry-run=%s is not understood.\nWrite --dry-run alone, or leave it out", o.dryRun)
	case utf8.RuneCountInString(o.request.Reason) > model.MaxReasonLength:
		return usage("--reason is longer than %d characters.\nShorten it, or give a link", model.MaxReasonLength)
	case o.output == markdownOutput:
		return usage("%s has no Markdown report.\nChoose text or json", command.Name())
	case !o.rehearsing() && !o.consent.yes && (!isTerminal(os.Stdin) || slices.Contains(o.selection.files, "-")):
		return usage("%s asks before it changes anything, and there is no terminal to ask on.\n"+
			"Pass --yes, or --dry-run to see the plan", command.Name())
	}
	return o.waiting.resolve(command.Flags(), false)
}

func (o *actionOptions) run(command *cobra.Command, arguments []string) error {
	if err := o.validate(command); err != nil {
		return err
	}
	if o.fully {
		o.request.Action = model.PromoteFully
	}
	if o.hold {
		o.request.Hold = plan.AlwaysHold
	} else if !o.consent.yes && !command.Flags().Changed("hold") {
		o.request.Hold = plan.HoldIfNeeded
	}
	c, err := o.global.clusterToChange()
	if err != nil {
		return err
	}
	o.consent.protected = c.guard.Protected
	if c.isReadOnly() && !o.rehearsing() {
		return usage("context %s is read-only, by --read-only or by your config, so %s is turned off.\n"+
			"--dry-run still shows the plan", c.name(), command.Name())
	}
	// The manifests only select: after an undo the cluster is meant to differ from them.
	scope, _, err := o.selection.scopeWithFiles(arguments, command.InOrStdin())
	switch {
	case err != nil:
		return err
	case !namesWorkloads(scope) && (scope.Kind == "" || !isSpeltAsKubectl(command)):
		return usage("%s takes one workload or more.\nName it, as in: %s deploy/web",
			command.Name(), command.CommandPath())
	case len(scope.Releases) > 1:
		return usage("%s takes one release at a time.\nRun it once for each", command.Name())
	}
	feeds, err := openFeeds(command.Context(), []*cluster{c}, scope, o.selection.allNamespaces, o.record)
	if err != nil {
		return err
	}
	defer feeds.close()
	snapshot, err := selected(feeds.wait(gate.Options{Until: gate.Seen}))
	if err != nil {
		return err
	}
	a := newActor(feeds.each[0], o.global.printer(o.output), o.rehearsing())
	a.request = o.request
	a.consent = o.consent
	a.waiting = o.waiting
	return a.conclude(a.act(snapshot, len(scope.Targets) > 0 && len(o.selection.files) == 0))
}

// selected returns the snapshot to plan from. Each name in its scope must mean one thing.
func selected(seen gate.Result) (*store.Snapshot, error) {
	if seen.Err != nil {
		return nil, unknown(seen.Err)
	}
	c := seen.Clusters[0]
	if len(c.Failures) > 0 {
		return nil, unknown(c.Failures[0].Err)
	}
	return c.Snapshot, ambiguity(c.Snapshot)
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
			return usage("%s could mean %s in %s or %s in %s.\nName the namespace with -n, or select the workloads with -l",
				meant[0].Target(), meant[0], meant[0].Namespace, meant[1], meant[1].Namespace)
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
