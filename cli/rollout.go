package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/model/text"
)

// kubectlsVerbs are the subcommands of kubectl rollout.
var kubectlsVerbs = []string{"history", "pause", "restart", "resume", "status", "undo"}

// rolloutCommand takes what is typed from habit. Since rollout is also a kind, and may be a workload's name, any
// other word after it means what it would mean without this command.
func rolloutCommand(global *globalFlags) *cobra.Command {
	watch := &watchOptions{global: global}
	command := &cobra.Command{
		Use: "rollout COMMAND", Short: "Take a command as kubectl rollout spells it",
		Long: `Take a command as kubectl rollout spells it.

Each is rolltop's command of the same name. As in kubectl, status waits unless
--watch=false is given, and a kind alone means all of that kind. Unlike in
kubectl, an action shows its plan and asks first, unless --yes is given.`,
		Example: examples(global.program, "rollout status deploy/web", "rollout undo deploy/web --to-revision=3"),
		Args:    cobra.ArbitraryArgs,
		ValidArgsFunction: func(command *cobra.Command, arguments []string, typed string) (
			[]string, cobra.ShellCompDirective,
		) {
			return completer{global}.targets(command, append([]string{"rollout"}, arguments...), typed)
		},
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) > 1 && strings.Contains(arguments[1], "/") {
				return usage("rollout has no command %q.\nThere is %s", arguments[0], text.List(kubectlsVerbs, 6))
			}
			return watch.run(command, append([]string{"rollout"}, arguments...))
		},
	}
	watch.bind(command.Flags())
	for _, own := range append(actionCommands(global), historyCommand(global), statusCommand(global)) {
		if slices.Contains(kubectlsVerbs, own.Name()) {
			command.AddCommand(own)
		}
		if own.Name() == "status" {
			own.PreRunE = waitByDefault
		}
	}
	return command
}

func waitByDefault(command *cobra.Command, _ []string) error {
	if flags := command.Flags(); !slices.ContainsFunc([]string{"wait", "watch", "replay"}, flags.Changed) {
		return flags.Set("wait", "true")
	}
	return nil
}

// isSpeltAsKubectl is true of a command that was typed after the word rollout.
func isSpeltAsKubectl(command *cobra.Command) bool { return command.Parent() != command.Root() }
