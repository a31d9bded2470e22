// Package cli is the command line: flags, wiring and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/kube/write"
	"github.com/rolltop/rolltop/model/text"
)

// exitUsage is the one exit code that no wait decides.
const exitUsage gate.ExitCode = 2

// An exit ends the program with a code, and with a message unless that has been given already.
type exit struct {
	code gate.ExitCode
	err  error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

func (e exit) Unwrap() error { return e.err }

func usage(format string, arguments ...any) error {
	return exit{exitUsage, fmt.Errorf(format, arguments...)}
}

func unknown(err error) error { return exit{gate.ExitUnknown, err} }

// exitWith ends the program as a wait has ended. message is nil if there is nothing left to say.
func exitWith(result gate.Result, message error) error {
	if result.ExitCode() == gate.ExitOK {
		return nil
	}
	return exit{result.ExitCode(), message}
}

// version is set by the release build.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// windUpTime is how long rolltop may take to end after a signal.
const windUpTime = 2 * time.Second

// windUp ends rolltop after a signal, since a read of standard input, or a plugin, takes no notice of a context.
// It first sees a rollback out: Helm would go on by itself, but what follows Helm would be left undone.
func windUp() {
	if write.RollingBack() {
		fmt.Fprintln(os.Stderr, "\nrolltop: Helm is rolling back, and rolltop ends when that is done. "+
			"Ctrl-C again leaves at once; Helm goes on, and the same undo then does the rest.")
		signal.Reset(os.Interrupt)
	}
	for write.RollingBack() || deploying.Load() {
		time.Sleep(windUpTime / 10)
	}
	time.Sleep(windUpTime)
	os.Exit(int(gate.ExitUnknown))
}

// Main runs rolltop and returns its exit code.
func Main(argv []string) int { return int(execute(argv)) }

func execute(argv []string) gate.ExitCode {
	name, arguments := "rolltop", argv[1:]
	switch program := filepath.Base(argv[0]); {
	case len(arguments) > 1 && arguments[0] == kube.PluginShim:
		if kube.RunPluginShim(arguments[1:]) != nil {
			return gate.ExitFailing
		}
		return gate.ExitOK
	case program == "kubectl_complete-rolltop": // how kubectl asks a plugin for completions
		arguments = append([]string{cobra.ShellCompRequestCmd}, arguments...)
	case strings.HasPrefix(program, "kubectl-"):
		name = "kubectl rolltop"
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(60) // a shared bastion is shorter of memory than of CPU
	}
	// Go's default for a hang-up is to die at once, with the recording unfinished.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGTERM, os.Interrupt)
	defer stop()
	defer context.AfterFunc(ctx, windUp)()
	root := Command(name)
	root.SetArgs(arguments)
	root.SetOut(standardOutput.verbatim())
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return standardOutput.exitCode(gate.ExitOK)
	}
	ending, ok := errors.AsType[exit](err)
	if !ok { // cobra's own complaints
		ending = exit{exitUsage, fmt.Errorf("%w.\nSee %s --help", err, command.CommandPath())}
	}
	if ending.err != nil {
		complain(ending.err)
	}
	if typed := root.Flags().Args(); command == root && len(typed) > 0 && ending.code == gate.ExitUnknown {
		if meant := root.SuggestionsFor(typed[0]); len(meant) > 0 {
			fmt.Fprintf(os.Stderr, "For the command, write: %s %s\n", name, meant[0])
		}
	}
	return standardOutput.exitCode(ending.code)
}

func complain(err error) {
	prefix := "rolltop: "
	for row := range strings.Lines(err.Error()) {
		row = strings.TrimSpace(text.Clean(row))
		if !strings.ContainsAny(row[max(len(row)-1, 0):], ".?") && !strings.Contains(row, "rolltop ") {
			row += "."
		}
		fmt.Fprintln(os.Stderr, inert(prefix+row))
		prefix = ""
	}
}

// Command builds the command tree, under the name by which the user calls it.
func Command(name string) *cobra.Command {
	global := &globalFlags{program: name}
	watch := &watchOptions{global: global}
	root := &cobra.Command{
		Use:   "rolltop [TARGET]",
		Short: "Watch Kubernetes rollouts, see why one is stuck, and go back safely",
		Long: `Watch Kubernetes rollouts, see why one is stuck, and go back safely.

With no TARGET it lists every rollout in the namespace, trouble first. A TARGET
is spelt as for kubectl (deploy/web, deployment web, sts/db, ds/agent, rc/jobs,
rollout/pay, canary/web), or is a bare name. release/NAME is all that Helm, Argo
CD or Flux deploys under that name. With no terminal on standard output it
prints the status.`,
		Example: examples(name, "demo", "-A", "deploy/web -n shop", "status deploy/web --wait --timeout 5m"),
		Args:    cobra.ArbitraryArgs, ValidArgsFunction: completer{global}.targets, RunE: watch.run,
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: name},
	}
	global.bind(root)
	watch.bind(root.Flags())
	root.AddCommand(statusCommand(global), runCommand(global), historyCommand(global), replayCommand(global), demoCommand(global))
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), "rolltop", buildVersion())
		},
	})
	root.AddCommand(append(actionCommands(global), rolloutCommand(global))...)
	group(root, "Look:", "status", "history", "replay", "demo")
	group(root, "Deploy, and go back:", "run", "undo", "restart", "pause", "resume")
	group(root, "Canaries:", "promote", "abort", "retry")
	return root
}

// group puts some commands under one heading of the help.
func group(root *cobra.Command, title string, names ...string) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range root.Commands() {
		if slices.Contains(names, command.Name()) {
			command.GroupID = title
		}
	}
}

func examples(name string, lines ...string) string {
	return "  " + name + " " + strings.Join(lines, "\n  "+name+" ")
}
