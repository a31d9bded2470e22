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
	"github.com/rolltop/rolltop/recording"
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

	config *kube.Config
	client *kube.Client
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
	a.bindCompletions(root)
}

func (a *app) bindWatchFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&a.allNamespaces, "all-namespaces", "A", false, "Look in every namespace")
	flags.StringVarP(&a.selector, "selector", "l", "", "Only workloads whose labels match, such as app=web")
	flags.StringVar(&a.record, "record", "", "Record what is seen to a new `FILE`, for replay")
}

// openLog sends everything that libraries would print to the log file, or nowhere.
func (a *app) openLog() (*os.File, error) {
	file, err := os.OpenFile(cmp.Or(a.logFile, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, usage("cannot open the log file: %w.\nChoose a place that you can write to", err)
	}
	logger := slog.New(slog.DiscardHandler)
	if a.logFile != "" {
		logger = slog.New(slog.NewTextHandler(file, nil))
	}
	slog.SetDefault(logger)
	klog.SetSlogLogger(logger)
	return file, nil
}

// connect prepares the client. lend is nil unless a full-screen interface is about to own the terminal.
func (a *app) connect(lend func(run func())) error {
	log, err := a.openLog()
	if err != nil {
		return err
	}
	if a.config == nil {
		if a.config, err = a.connection.Load(); err != nil {
			return unknown(err)
		}
	}
	// A credential plugin writes to whatever os.Stderr is while the client is being built.
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	if lend != nil && a.config.MayPrompt() {
		if os.Stderr, err = a.config.ShareTerminal(lend); err != nil {
			return unknown(err)
		}
	} else if lend != nil {
		os.Stderr = log
	}
	if a.client, err = kube.NewClient(a.config, buildVersion(), a.readOnly); err != nil {
		return unknown(err)
	}
	return nil
}

// A run is a session, and the context that its crash would end.
type run struct {
	*kube.Session
	ctx      context.Context
	stop     context.CancelCauseFunc
	recorder *recording.Recorder
	began    time.Time
}

func (a *app) start(ctx context.Context, scope store.Scope, focus store.Focus) (*run, error) {
	r := &run{began: time.Now()}
	options := kube.Options{Scope: scope, Focus: focus, NoLogs: a.noLogs, Journal: a.journal}
	if a.record != "" {
		var err error
		if r.recorder, err = recording.Create(a.record, a.config.Context); err != nil {
			return nil, exit{exitUsage, err}
		}
		options.Recorder = r.recorder
	}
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
	if r.recorder != nil {
		if err := r.recorder.Close(); err != nil {
			complain(err)
		}
	}
}
