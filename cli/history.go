package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
)

type historyOptions struct {
	// since is zero for all that the cluster keeps.
	since    window
	revision int64
	output   output
	replay   string
}

// A window is a value of --since.
type window time.Duration

func (w *window) String() string {
	if *w == 0 {
		return ""
	}
	return time.Duration(*w).String()
}

func (*window) Type() string { return "DURATION" }

func (w *window) Set(value string) error {
	length, err := time.ParseDuration(value)
	if number, inDays := strings.CutSuffix(value, "d"); inDays {
		var days int64
		days, err = strconv.ParseInt(number, 10, 16)
		length = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || length <= 0 {
		return errors.New("write how far back to look, such as 90s, 30m, 6h or 2d")
	}
	*w = window(length)
	return nil
}

func (a *app) historyCommand() *cobra.Command {
	options := historyOptions{output: textOutput}
	command := &cobra.Command{
		Use: "history [TARGET...]", Short: "List what changed, newest first, and how it is doing now",
		Long: `List what changed, newest first, and how it is doing now.

It has every release, undo, restart and pause, and every edit of a ConfigMap or
Secret that a workload reads. With no TARGET it covers the namespace's last
hour. With one, it goes back as far as the cluster remembers.`,
		Example: examples(a.name,
			"history", "history -A --since 6h -o json", "history deploy/web", "history release/shop"),
		ValidArgsFunction: a.completeTargets,
		RunE: func(command *cobra.Command, arguments []string) error {
			return a.history(command, arguments, options)
		},
	}
	a.bindWatchFlags(command)
	flags := command.Flags()
	flags.Var(&options.since, "since", "How far back to look, such as 30m or 2d (default 1h with no TARGET)")
	flags.Int64Var(&options.revision, "revision", 0, "Only revision `N` of one workload, with its pod template")
	flags.VarP(&options.output, "output", "o", "text or json")
	flags.StringVar(&options.replay, "replay", "", "Tell it from a recording `FILE` instead")
	return command
}

// historyScope checks what was asked for, and settles how far back to look.
func (a *app) historyScope(arguments []string, options *historyOptions) (store.Scope, error) {
	scope, err := a.selection(arguments)
	switch {
	case err != nil:
		return scope, err
	case options.output == markdownOutput:
		return scope, usage("history has no Markdown form.\nChoose text or json; status -o markdown writes a report")
	case options.revision < 0:
		return scope, usage("a revision cannot be negative.\nLeave out --revision to see which there are")
	case options.revision > 0 && (len(scope.Targets) != 1 || a.several()):
		return scope, usage("--revision is about one workload in one cluster.\nName exactly one")
	case options.replay != "" && a.record != "":
		return scope, usage("--replay reads no cluster, so there is nothing to record.\nLeave out one of them")
	}
	if options.since == 0 && len(arguments) == 0 && a.selector == "" {
		options.since = window(history.Recent)
	}
	return scope, nil
}

func (a *app) history(command *cobra.Command, arguments []string, options historyOptions) error {
	scope, err := a.historyScope(arguments, &options)
	if err != nil {
		return err
	}
	if options.replay != "" {
		return a.replayHistory(command, scope, options)
	}
	clusters, err := a.clusters()
	if err != nil {
		return err
	}
	if a.several() {
		finishRecording, err := a.recordTogether(clusters)
		if err != nil {
			return err
		}
		defer finishRecording()
	}
	histories, errs := make([]report.ClusterHistory, len(clusters)), make([]error, len(clusters))
	var readers sync.WaitGroup
	for i, c := range clusters {
		readers.Go(func() { histories[i], errs[i] = c.historyOf(command.Context(), scope, options) })
	}
	readers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return a.concludeHistory(scope, options, histories...)
}

// historyOf reads one cluster. That it cannot be seen is part of its history, and no error.
func (a *app) historyOf(ctx context.Context, scope store.Scope, options historyOptions) (report.ClusterHistory, error) {
	r, err := a.open(ctx, scope)
	if ending, ok := errors.AsType[exit](err); ok && ending.code == exitUnknown {
		return report.ClusterHistory{Report: a.unreachable(a.neverOpened(scope, ending.err), ending.err)}, nil
	} else if err != nil {
		return report.ClusterHistory{}, err
	}
	defer r.close()
	return a.readHistory(r, options), nil
}

// readHistory waits for the workloads, and then for the config that they read.
func (a *app) readHistory(r *run, options historyOptions) report.ClusterHistory {
	var memo history.Memo
	result := a.firstReport(r, false)
	changes := result.History(time.Duration(options.since), &memo)
	r.Focus(store.Focus{Everything: true, Needs: changes.Needs})
	for tooLate := time.After(busyPatience); changes.Reading; {
		select {
		case s := <-r.Snapshots():
			result.Snapshot, result.Verdicts = s, s.Verdicts
			changes = result.History(time.Duration(options.since), &memo)
		case <-tooLate:
			changes.GiveUp()
		case <-r.ctx.Done():
			changes.GiveUp()
		}
	}
	return changes
}

func (a *app) replayHistory(command *cobra.Command, scope store.Scope, options historyOptions) error {
	t, err := recording.Open(options.replay)
	if err != nil {
		return unknown(err)
	}
	recorded, err := a.recordedClusters(t)
	if err != nil {
		return err
	}
	if t.Cut {
		complain(errCut)
	}
	namespace, _ := command.Flags().GetString("namespace")
	var clusters []report.ClusterHistory
	for _, cluster := range recorded {
		result := a.finalReport(cluster, namespace, scope, statusOptions{replay: options.replay})
		clusters = append(clusters, result.History(time.Duration(options.since), new(history.Memo)))
	}
	return a.concludeHistory(scope, options, clusters...)
}

// concludeHistory prints the clusters' changes. How the workloads are doing has no part in the exit code.
func (a *app) concludeHistory(scope store.Scope, options historyOptions, clusters ...report.ClusterHistory) error {
	h := report.History{Clusters: clusters, Window: time.Duration(options.since), Zone: time.Local}
	var complaints []error
	for _, cluster := range clusters {
		if err := ambiguity(cluster.Snapshot); err != nil && !a.allNamespaces && options.replay == "" {
			return err
		}
		for _, complaint := range historyComplaints(cluster) {
			if len(clusters) > 1 {
				complaint = fmt.Errorf("%s: %w", cluster.Snapshot.Context, complaint)
			}
			complaints = append(complaints, complaint)
		}
	}
	if options.revision > 0 && len(complaints) == 0 {
		if err := h.KeepRevision(options.revision); err != nil {
			return exit{exitFailing, err}
		}
	}
	if err := a.printHistory(h, scope, options); err != nil {
		return unknown(err)
	}
	for _, complaint := range complaints {
		complain(complaint)
	}
	if len(complaints) > 0 {
		return exit{code: exitUnknown}
	}
	return nil
}

func historyComplaints(cluster report.ClusterHistory) []error {
	complaints := complaintsOf(cluster.Report)
	lacksRevisions := func(v *model.Verdict) bool { return !v.Visibility.Revisions.Seen() }
	if i := slices.IndexFunc(cluster.Verdicts, lacksRevisions); i >= 0 {
		complaints = append(complaints, fmt.Errorf("%s has no revisions that you can see.\nThe status command says why",
			cluster.Verdicts[i].Ref))
	}
	return complaints
}

func (a *app) printHistory(h report.History, scope store.Scope, options historyOptions) error {
	switch namesWorkloads := len(scope.Targets) > 0 || scope.Kind != ""; {
	case options.output == jsonOutput:
		return h.JSON(&standardOutput)
	case options.revision > 0:
		show(a.plainTheme(), append(h.ByWorkload(), h.Templates()...))
	case namesWorkloads && len(h.Clusters) == 1:
		show(a.plainTheme(), h.ByWorkload())
	default:
		show(a.plainTheme(), h.Text())
	}
	return nil
}
