package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/history"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

// configPatience is how long history waits for ConfigMaps and Secrets to be read.
const configPatience = 10 * time.Second

type historyOptions struct {
	global    *globalFlags
	selection selection
	// since is zero for all that the cluster keeps.
	since    window
	revision int64
	output   output
	// record and replay are paths.
	record, replay string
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

func historyCommand(global *globalFlags) *cobra.Command {
	o := &historyOptions{global: global, output: textOutput}
	command := &cobra.Command{
		Use: "history [TARGET...]", Short: "List what changed, newest first, and how it is doing now",
		Long: `List what changed, newest first, and how it is doing now.

It has every deploy, undo, restart and pause, each of Helm's revisions, and every
edit of a ConfigMap or Secret that a workload reads. With no TARGET it covers the
namespace's last hour. With one, it goes back as far as the cluster remembers.`,
		Example: examples(global.program,
			"history", "history -A --since 6h -o json", "history deploy/web", "history release/shop"),
		ValidArgsFunction: completer{global}.targets,
		RunE:              o.run,
	}
	flags := command.Flags()
	o.selection.bind(flags)
	bindRecord(flags, &o.record)
	flags.Var(&o.since, "since", "How far back to look, such as 30m or 2d (default 1h with no TARGET)")
	flags.Int64Var(&o.revision, "revision", 0, "Only revision `N` of one workload, with its pod template")
	flags.VarP(&o.output, "output", "o", "text or json")
	flags.StringVar(&o.replay, "replay", "", "Tell it from a recording `FILE` instead")
	return command
}

// scope checks what was asked for, and settles how far back to look.
func (o *historyOptions) scope(arguments []string) (store.Scope, error) {
	scope, err := o.selection.scope(arguments)
	switch {
	case err != nil:
		return scope, err
	case o.output == markdownOutput:
		return scope, usage("history has no Markdown form.\nChoose text or json; status -o markdown writes a report")
	case o.revision < 0:
		return scope, usage("a revision cannot be negative.\nLeave out --revision to see which there are")
	case o.revision > 0 && (len(scope.Targets) != 1 || o.global.hasContexts()):
		return scope, usage("--revision is about one workload in one cluster.\nName exactly one")
	case o.replay != "" && o.record != "":
		return scope, usage("--replay reads no cluster, so there is nothing to record.\nLeave out one of them")
	}
	if o.since == 0 && len(arguments) == 0 && o.selection.selector == "" {
		o.since = window(history.Recent)
	}
	return scope, nil
}

func (o *historyOptions) run(command *cobra.Command, arguments []string) error {
	scope, err := o.scope(arguments)
	if err != nil {
		return err
	}
	read := o.readClusters
	if o.replay != "" {
		read = o.readRecording
	}
	histories, err := read(command, scope)
	if err != nil {
		return err
	}
	return o.conclude(scope, histories)
}

// readClusters takes a cluster that cannot be seen as part of the history, and as no error.
func (o *historyOptions) readClusters(command *cobra.Command, scope store.Scope) ([]report.ClusterHistory, error) {
	clusters, err := o.global.clusters()
	if err != nil {
		return nil, err
	}
	feeds, err := openFeeds(command.Context(), clusters, scope, o.selection.allNamespaces, o.record)
	if err != nil {
		return nil, err
	}
	defer feeds.close()
	result := feeds.wait(gate.Options{Until: gate.Seen, WithEvents: true})
	if result.Err != nil {
		return nil, exitWith(result, result.Err)
	}
	histories := make([]report.ClusterHistory, len(clusters))
	var readers sync.WaitGroup
	for i, seen := range feeds.status(result).Clusters {
		readers.Go(func() { histories[i] = o.readConfig(feeds.each[i], seen.Report) })
	}
	readers.Wait()
	return histories, nil
}

// readConfig waits for the ConfigMaps and Secrets that the workloads read.
func (o *historyOptions) readConfig(f *feed, result report.Report) report.ClusterHistory {
	var memo history.Memo
	changes := result.History(time.Duration(o.since), &memo)
	if !changes.Reading {
		return changes
	}
	asked := changes.Needs
	snapshots := f.Watch(f.ctx, store.Focus{Everything: true, Needs: asked})
	for tooLate := time.After(configPatience); changes.Reading; {
		select {
		case s := <-snapshots:
			result.Snapshot, result.Verdicts = s, s.Verdicts
			if changes = result.History(time.Duration(o.since), &memo); !slices.Equal(changes.Needs, asked) {
				asked = changes.Needs
				f.Focus(store.Focus{Everything: true, Needs: asked})
			}
		case <-tooLate:
			changes.GiveUp()
		case <-f.ctx.Done():
			changes.GiveUp()
		}
	}
	return changes
}

func (o *historyOptions) readRecording(command *cobra.Command, scope store.Scope) ([]report.ClusterHistory, error) {
	clusters, err := o.global.endOfRecording(command, o.replay, scope)
	var histories []report.ClusterHistory
	for _, c := range clusters {
		seen := report.OnCluster(c, wording.Hints{})
		histories = append(histories, seen.History(time.Duration(o.since), new(history.Memo)))
	}
	return histories, err
}

// conclude prints the clusters' changes. How the workloads are doing has no part in the exit code.
func (o *historyOptions) conclude(scope store.Scope, clusters []report.ClusterHistory) error {
	h := report.History{Clusters: clusters, Window: time.Duration(o.since), Zone: time.Local}
	var complaints []error
	for _, cluster := range clusters {
		if err := ambiguity(cluster.Snapshot); err != nil && !o.selection.allNamespaces && o.replay == "" {
			return err
		}
		for _, complaint := range historyComplaints(cluster) {
			if len(clusters) > 1 {
				complaint = fmt.Errorf("%s: %w", cluster.Snapshot.Context, complaint)
			}
			complaints = append(complaints, complaint)
		}
	}
	if o.revision > 0 && len(complaints) == 0 {
		if err := h.KeepRevision(o.revision); err != nil {
			return exit{gate.ExitFailing, err}
		}
	}
	if err := o.print(h, scope); err != nil {
		return unknown(err)
	}
	for _, complaint := range complaints {
		complain(complaint)
	}
	if len(complaints) > 0 {
		return exit{code: gate.ExitUnknown}
	}
	return nil
}

func historyComplaints(cluster report.ClusterHistory) []error {
	complaints := gate.Cluster{Snapshot: cluster.Snapshot, Failures: cluster.Failures}.Problems()
	lacksRevisions := func(v *model.Verdict) bool { return !v.Visibility.Revisions.Seen() }
	if i := slices.IndexFunc(cluster.Verdicts, lacksRevisions); i >= 0 {
		complaints = append(complaints, fmt.Errorf("%s has no revisions that you can see.\nThe status command says why",
			cluster.Verdicts[i].Ref))
	}
	return complaints
}

func (o *historyOptions) print(h report.History, scope store.Scope) error {
	out := o.global.printer(o.output)
	switch namesWorkloads := len(scope.Targets) > 0 || scope.Kind != ""; {
	case o.output == jsonOutput:
		return h.JSON(&standardOutput)
	case o.revision > 0:
		out.tell(append(h.ByWorkload(), h.Templates()...)...)
	case namesWorkloads && len(h.Clusters) == 1:
		out.tell(h.ByWorkload()...)
	default:
		out.tell(h.Text()...)
	}
	return nil
}
