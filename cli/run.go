package cli

import (
	"bytes"
	"io"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/gate"
)

// runOptions are those of status, for a wait that begins before the deploy does.
type runOptions struct{ statusOptions }

func runCommand(global *globalFlags) *cobra.Command {
	o := &runOptions{statusOptions{global: global, output: textOutput}}
	command := &cobra.Command{
		Use:   "run [TARGET...] -- COMMAND...",
		Short: "Run a deploy, and judge exactly what it changed",
		Long: `Run a deploy, and judge exactly what it changed.

It looks at the cluster, runs the command with no shell, and waits until what has
changed has rolled out and stayed up. With no TARGET it follows the namespace.

Exits 0 if the deploy runs, 1 if it or the command failed, 3 on a timeout, 4 if
the cluster cannot be seen, and 2 on wrong usage.`,
		Example: examples(global.program,
			"run release/shop --undo-on-failure -- helm upgrade shop ./chart",
			"run -f manifests/ -- kubectl apply -f manifests/", "run -n shop -- ./deploy.sh"),
		ValidArgsFunction: completer{global}.targets,
		RunE:              o.run,
	}
	o.bind(command)
	return command
}

func (o *runOptions) run(command *cobra.Command, arguments []string) error {
	dash := command.ArgsLenAtDash()
	if dash < 0 || dash == len(arguments) {
		return usage("run needs a command, after two dashes.\nFor example: %s release/shop -- helm upgrade shop ./chart",
			command.CommandPath())
	}
	if _, err := exec.LookPath(arguments[dash]); err != nil {
		return usage("%q is not a program that can be run.\nrun uses no shell: give each word by itself, or write -- sh -c '…'",
			arguments[dash])
	}
	if err := o.waiting.resolve(command.Flags(), true); err != nil {
		return err
	}
	if !o.waiting.wait {
		return usage("run always waits.\nLeave out --wait=false")
	}
	deploy := newDeployCommand(arguments[dash:], o.output == textOutput)
	stdin := command.InOrStdin()
	if slices.Contains(o.selection.files, "-") { // the command is likely to want the same manifests
		var manifests bytes.Buffer
		stdin, deploy.Stdin = io.TeeReader(stdin, &manifests), &manifests
	}
	defer deploy.seeOut()
	return o.judge(command, arguments[:dash], stdin, func(feeds *feeds, options gate.Options) gate.Result {
		for _, f := range feeds.each {
			if err := f.cluster.misplacedRelease(feeds.ctx, f.scope); err != nil {
				return gate.NotRun(err)
			}
		}
		if o.output == textOutput && canDraw() && deploy.hasTerminal() && len(feeds.each) == 1 {
			view := newDeployView(feeds.each[0], options.Progress)
			defer view.close()
			options.Progress, deploy.succeeded = view.progress, view.open
		}
		return gate.Run(feeds.ctx, feeds.forGate(), deploy, options)
	})
}
