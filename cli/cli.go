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

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
)

// The exit codes.
const (
	exitOK = iota
	exitFailing
	exitUsage
	exitPending
	exitUnknown
)

// An exit ends the program with a code, and with a message unless that has been given already.
type exit struct {
	code int
	err  error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

func usage(format string, arguments ...any) error {
	return exit{exitUsage, fmt.Errorf(format, arguments...)}
}

func unknown(err error) error { return exit{exitUnknown, err} }

// exitFor is the first of failing, unknown, pending and OK that applies.
func exitFor(states ...model.State) error {
	for _, state := range model.States {
		if !slices.Contains(states, state) {
			continue
		}
		switch {
		case state.Failing():
			return exit{code: exitFailing}
		case state == model.Unknown:
			return exit{code: exitUnknown}
		case state != model.Complete:
			return exit{code: exitPending}
		}
	}
	return nil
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

// Main runs rolltop and returns its exit code.
func Main(argv []string) int {
	name, arguments := "rolltop", argv[1:]
	switch program := filepath.Base(argv[0]); {
	case len(arguments) > 1 && arguments[0] == kube.PluginShim:
		if kube.RunPluginShim(arguments[1:]) != nil {
			return exitFailing
		}
		return exitOK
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
	defer context.AfterFunc(ctx, func() { // a read of standard input, or a plugin, takes no notice of a context
		time.Sleep(windUpTime)
		os.Exit(exitUnknown)
	})()
	root := Command(name)
	root.SetArgs(arguments)
	root.SetOut(&standardOutput)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return standardOutput.exitCode(exitOK)
	}
	ending, ok := errors.AsType[exit](err)
	if !ok { // cobra's own complaints
		ending = exit{exitUsage, fmt.Errorf("%w.\nSee %s --help", err, command.CommandPath())}
	}
	if ending.err != nil {
		complain(ending.err)
	}
	if typed := root.Flags().Args(); command == root && len(typed) > 0 && ending.code == exitUnknown {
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
		fmt.Fprintln(os.Stderr, prefix+row)
		prefix = ""
	}
}

// Command builds the command tree, under the name by which the user calls it.
func Command(name string) *cobra.Command {
	a := &app{name: name}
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
		Args:    cobra.ArbitraryArgs, ValidArgsFunction: a.completeTargets, RunE: a.watch,
		Version: buildVersion(), SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: name},
	}
	a.bindFlags(root)
	a.bindWatchFlags(root)
	a.bindBell(root)
	root.AddCommand(a.statusCommand(), a.historyCommand(), a.replayCommand(), a.demoCommand(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			fmt.Fprintln(command.OutOrStdout(), "rolltop", buildVersion())
		},
	})
	root.AddCommand(append(a.actionCommands(), a.rolloutCommand())...)
	return root
}

func examples(name string, lines ...string) string {
	return "  " + name + " " + strings.Join(lines, "\n  "+name+" ")
}
