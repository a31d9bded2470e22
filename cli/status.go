package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/store"
)

type statusOptions struct {
	waitOptions
	output    output
	files     []string
	recursive bool
	replay    string
	gate      gateOptions
}

func (a *app) statusCommand() *cobra.Command {
	options := statusOptions{output: textOutput}
	command := &cobra.Command{
		Use:   "status [TARGET...]",
		Short: "Print the verdict, or wait for a rollout to finish",
		Long: `Print the verdict, or wait for a rollout to finish.

Exits 0 if complete, 1 if stuck or degraded, 3 if progressing or held, 4 if it
cannot be seen, and 2 on wrong usage. For several, the first of 1, 4, 3, 0.`,
		Example: examples(a.name,
			"status deploy/web", "status release/shop --wait", "status -A -o json",
			"status -f manifests/ --match --timeout 10m", "status deploy/web --contexts 'prod-*' --wait"),
		ValidArgsFunction: a.completeTargets,
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := options.resolve(command.Flags()); err != nil {
				return err
			}
			return a.status(command, arguments, options)
		},
	}
	a.bindWatchFlags(command)
	flags := command.Flags()
	options.bind(flags)
	options.gate.bind(command)
	flags.BoolVarP(&options.wait, "watch", "w", false, "The same as --wait, as kubectl spells it")
	flags.Int64Var(&options.revision, "revision", 0, "Fail unless revision `N` is the one rolling out")
	flags.VarP(&options.output, "output", "o", "text, json or markdown")
	flags.StringSliceVarP(&options.files, "filename", "f", nil,
		"The workloads in a manifest `FILE` or folder, or - for standard input")
	flags.BoolVar(&options.match, "match", false, "With -f, wait until the cluster holds the images in the manifests")
	flags.BoolVarP(&options.recursive, "recursive", "R", false, "With -f, look in subfolders too")
	flags.StringVar(&options.replay, "replay", "", "Give the final verdict of a recording `FILE` instead")
	formats := cobra.FixedCompletions([]string{"text", "json", "markdown"}, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("output", formats) // it fails only for a flag that does not exist
	return command
}

// statusScope checks what was asked for, and notes what the manifests expect.
func (a *app) statusScope(command *cobra.Command, arguments []string, options *statusOptions) (store.Scope, error) {
	scope, err := a.selection(arguments)
	switch {
	case err != nil:
		return scope, err
	case options.match && len(options.files) == 0:
		return scope, usage("--match compares the cluster with manifests.\nName them with -f")
	case len(options.files) > 0 && len(scope.Releases) > 0:
		return scope, errReleaseAndMore
	case len(options.files) > 0:
		options.expected, err = readWorkloads(options.files, options.recursive, command.InOrStdin())
		if err != nil {
			return scope, err
		}
	}
	for _, workload := range options.expected {
		scope.Targets = append(scope.Targets, workload.Ref)
	}
	if options.revision != 0 && len(scope.Targets) != 1 {
		return scope, usage("--revision is about one workload.\nName exactly one")
	}
	return scope, nil
}

func (a *app) status(command *cobra.Command, arguments []string, options statusOptions) error {
	scope, err := a.statusScope(command, arguments, &options)
	if err != nil {
		return err
	}
	if a.several() {
		if err := options.checkSeveral(); err != nil {
			return err
		}
	}
	if err := a.armGate(scope, &options); err != nil {
		return err
	}
	if options.replay != "" {
		return a.replayStatus(command, scope, options)
	}
	if a.several() {
		return a.statusOfSeveral(command.Context(), scope, options)
	}
	r, err := a.open(command.Context(), scope)
	if ending, ok := errors.AsType[exit](err); ok && ending.code == exitUnknown {
		return a.conclude(a.unreachable(&store.Snapshot{Scope: scope}, ending.err), options.output)
	} else if err != nil {
		return err
	}
	defer r.close()
	// Only the report and a recording show events that no cause rests on.
	result := a.firstReport(r, options.output == markdownOutput || a.record != "")
	options.expected = options.expected.inNamespace(result.Snapshot.Scope.Namespace)
	if options.wait && options.canWaitDespite(result.Failures) {
		return a.wait(r, result, options.waitOptions, options.output)
	}
	if err := options.otherRevision(result.Verdicts); err != nil {
		return err
	}
	err = a.conclude(options.expected.noted(result), options.output)
	if err == nil && options.match && !options.expected.allHeld(result.Verdicts) {
		return exit{code: exitPending}
	}
	return err
}
