package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/themes"
)

// An app is the flags that commands share, and the connection that they make.
type app struct {
	name       string
	connection *kube.Flags

	allNamespaces, readOnly, noLogs, ascii, bell bool
	selector, record, logFile, configFile        string
	theme                                        themes.Choice

	// contexts are the values of --contexts, and command is the name of the one that runs.
	contexts []string
	command  string

	log    *os.File
	config *kube.Config
	client *kube.Client

	// amongSeveral is set for a cluster that must not hold up others, and unusable if it then has no client.
	amongSeveral bool
	unusable     error
	// recorder is nil unless there is a recording.
	recorder kube.Recorder
}

func (a *app) bindFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	a.connection = kube.BindFlags(flags)
	// As in kubectl, the many rare ones are kept out of every command's help.
	rare := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.VisitAll(func(flag *pflag.Flag) {
		listed := *flag
		rare.AddFlag(&listed)
		flag.Hidden = flag.Name != "context" && flag.Name != "namespace" && flag.Name != "kubeconfig"
	})
	root.AddCommand(&cobra.Command{
		Use: "options", Short: "List kubectl's connection flags, which every command takes", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) { fmt.Fprint(command.OutOrStdout(), rare.FlagUsages()) },
	})
	flags.Lookup("namespace").Usage = "The namespace; by default, the context's"
	flags.BoolVar(&a.readOnly, "read-only", false, "Turn off every action")
	flags.BoolVar(&a.noLogs, "no-logs", false, "Read no pod logs, so that none is shown, reported or recorded")
	flags.BoolVar(&a.ascii, "ascii", false, "Draw with ASCII characters only")
	flags.Func("theme", "The theme `NAME`: "+strings.Join(themes.Names(), ", "), a.theme.SetName)
	flags.StringVar(&a.configFile, "config", "", "The config `FILE` (default ~/.config/rolltop/config.yaml)")
	flags.StringVar(&a.logFile, "log-file", "", "Append requests, API warnings and plugin output to `FILE`")
	a.bindContextsFlag(root)
	a.bindCompletions(root)
}

func (a *app) bindWatchFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&a.allNamespaces, "all-namespaces", "A", false, "Look in every namespace")
	flags.StringVarP(&a.selector, "selector", "l", "", "Only workloads whose labels match, such as app=web")
	flags.StringVar(&a.record, "record", "", "Record what is seen to a new `FILE`, for replay")
}

// openLog sends everything that libraries would print to the log file, or nowhere.
func (a *app) openLog() error {
	if a.log != nil {
		return nil
	}
	file, err := os.OpenFile(cmp.Or(a.logFile, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return usage("cannot open the log file: %w.\nChoose a place that you can write to", err)
	}
	logger := slog.New(slog.DiscardHandler)
	if a.logFile != "" {
		logger = slog.New(slog.NewTextHandler(file, nil))
	}
	slog.SetDefault(logger)
	klog.SetSlogLogger(logger)
	a.log = file
	return nil
}

// connect prepares the client, once. lend is nil unless a full-screen interface owns the terminal, or is about to.
func (a *app) connect(lend func(run func())) (err error) {
	if a.client != nil || a.unusable != nil {
		return a.unusable
	}
	if err := a.openLog(); err != nil {
		return err
	}
	if a.config == nil {
		if err := a.load(); err != nil {
			return err
		}
	}
	// A credential plugin writes to whatever os.Stderr is while the client is being built.
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	switch {
	case a.amongSeveral:
		a.config.KeepOffTerminal()
		os.Stderr = a.log
	case lend != nil && a.config.MayPrompt():
		os.Stderr, err = a.config.ShareTerminal(lend)
	case lend != nil:
		os.Stderr = a.log
	}
	if err == nil {
		a.client, err = kube.NewClient(a.config, buildVersion(), a.readOnly)
	}
	if err != nil {
		return unknown(err)
	}
	return nil
}

// A run is a session, and the context that its crash would end.
type run struct {
	*kube.Session
	ctx  context.Context
	stop context.CancelCauseFunc
	// finishRecording is nil if the file is shared with other clusters.
	finishRecording func()
	began           time.Time
}

func (a *app) start(ctx context.Context, scope store.Scope, focus store.Focus) (*run, error) {
	r := &run{began: time.Now()}
	options := kube.Options{Scope: scope, Focus: focus, NoLogs: a.noLogs, Journal: a.journal}
	if a.recorder == nil {
		finish, err := a.recordTogether([]*app{a})
		if err != nil {
			return nil, err
		}
		r.finishRecording = finish
	}
	options.Recorder = a.recorder
	r.ctx, r.stop = context.WithCancelCause(ctx)
	options.Crashed = r.stop
	r.Session = a.client.Watch(r.ctx, options)
	return r, nil
}

func (r *run) close() {
	r.stop(nil)
	if err := r.Finish(); err != nil {
		complain(err)
	}
	if r.finishRecording != nil {
		r.finishRecording()
	}
}
