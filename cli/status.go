package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/store"
)

type statusOptions struct {
	global    *globalFlags
	selection selection
	waiting   waitFlags
	undo      undoOnFailure
	output    output
	revision  int64
	commit    commitFlag
	match     bool
	// record and replay are paths.
	record, replay string
}

// A commitFlag is a value of --commit.
type commitFlag model.Commit

func (c *commitFlag) String() string { return string(*c) }

func (*commitFlag) Type() string { return "SHA" }

func (c *commitFlag) Set(value string) error {
	hash := strings.ToLower(strings.TrimSpace(value))
	if len(hash) < model.ShortCommit || strings.Trim(hash, "0123456789abcdef") != "" {
		return errors.New("write at least 7 digits of a commit's hash, as git rev-parse HEAD prints it")
	}
	*c = commitFlag(hash)
	return nil
}

func statusCommand(global *globalFlags) *cobra.Command {
	o := &statusOptions{global: global, output: textOutput}
	command := &cobra.Command{
		Use:   "status [TARGET...]",
		Short: "Print the verdict, or wait for a rollout to finish",
		Long: `Print the verdict, or wait for a rollout to finish.

Exits 0 if complete, 1 if stuck or degraded, 3 if progressing or held, 4 if it
cannot be seen, and 2 on wrong usage. For several, the first of 1, 4, 3, 0.`,
		Example: examples(global.program,
			"status deploy/web", "status release/shop --wait", "status -A -o json",
			"status release/shop --commit 3fa91c2", "status -f manifests/ --timeout 10m",
			"status deploy/web --contexts 'prod-*' --wait"),
		ValidArgsFunction: completer{global}.targets,
		RunE: func(command *cobra.Command, arguments []string) error {
			implied := o.match && command.Flags().Changed("match") || command.Flags().Changed("undo-on-failure") || o.commit != ""
			if err := o.waiting.resolve(command.Flags(), implied); err != nil {
				return err
			}
			return o.run(command, arguments)
		},
	}
	o.bind(command)
	flags := command.Flags()
	flags.BoolVarP(&o.waiting.wait, "watch", "w", false, "The same as --wait, as kubectl spells it")
	flags.Int64Var(&o.revision, "revision", 0, "Fail unless revision `N` is the one rolling out")
	flags.StringVar(&o.replay, "replay", "", "Give the final verdict of a recording `FILE` instead")
	return command
}

// bind adds the flags that run has too.
func (o *statusOptions) bind(command *cobra.Command) {
	flags := command.Flags()
	o.selection.bind(flags)
	o.selection.bindFiles(flags)
	o.waiting.bind(flags)
	o.undo.bind(flags)
	bindRecord(flags, &o.record)
	flags.VarP(&o.output, "output", "o", "text, json or markdown")
	flags.BoolVar(&o.match, "match", true, "With -f, pass only once the cluster holds the manifests' pod templates")
	flags.Var(&o.commit, "commit", "Wait until Argo CD or Flux has deployed this Git commit, and judge that")
	formats := cobra.FixedCompletions([]string{"text", "json", "markdown"}, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("output", formats) // it fails only for a flag that does not exist
}

func (o *statusOptions) validate(scope store.Scope, flags *pflag.FlagSet) error {
	switch {
	case o.revision < 0:
		return errNegative
	case o.match && flags.Changed("match") && len(o.selection.files) == 0:
		return usage("--match compares the cluster with manifests.\nName them with -f")
	case o.revision != 0 && len(scope.Targets) != 1:
		return usage("--revision is about one workload.\nName exactly one")
	case o.commit != "" && len(scope.Releases) == 0:
		return usage("--commit is about what Argo CD or Flux deploys.\nName its release, as in release/shop")
	case o.commit != "" && !o.waiting.wait:
		return usage("--commit waits for a deploy.\nLeave out --wait=false")
	case o.undo.hold && !o.undo.on:
		return usage("--hold is a part of an undo.\nPass --undo-on-failure as well")
	case o.undo.on && o.global.hasContexts():
		return errOneCluster("--undo-on-failure")
	case o.revision != 0 && o.global.hasContexts():
		return usage("each cluster numbers its own revisions, so --revision does not go with --contexts.\n" +
			"To be sure of what is deployed, use -f")
	case o.undo.on && (o.replay != "" || !o.waiting.wait):
		return usage("--undo-on-failure waits for a live rollout.\nLeave out --replay and --wait=false")
	case o.replay != "" && (o.waiting.wait || o.record != ""):
		return usage("--replay gives a recording's final verdict, so it cannot wait or record.\nLeave out one of them")
	}
	return nil
}

func (o *statusOptions) run(command *cobra.Command, arguments []string) error {
	return o.judge(command, arguments, command.InOrStdin(), (*feeds).wait)
}

// judge opens the clusters, waits on them, prints the answer, and takes a failed deploy back if that was asked for.
func (o *statusOptions) judge(
	command *cobra.Command, arguments []string, stdin io.Reader, wait func(*feeds, gate.Options) gate.Result,
) error {
	scope, manifests, err := o.selection.scopeWithFiles(arguments, stdin)
	if err != nil {
		return err
	}
	if err := o.validate(scope, command.Flags()); err != nil {
		return err
	}
	out := o.global.printer(o.output)
	options := o.waiting.gateOptions()
	options.Revision = o.revision
	options.Commit = model.Commit(o.commit)
	options.Manifests = manifests
	options.Match = o.match && len(manifests) > 0
	options.WithEvents = o.output == markdownOutput || o.record != ""
	options.ComparesLogs = o.undo.on
	options.Progress = out.progress
	if o.replay != "" {
		return o.runOnRecording(command, scope, options)
	}
	clusters, err := o.clusters(scope)
	if err != nil {
		return err
	}
	feeds, err := openFeeds(command.Context(), clusters, scope, o.selection.allNamespaces, o.record)
	if err != nil {
		return err
	}
	defer feeds.close()
	result := wait(feeds, options)
	status := feeds.status(result)
	for i, seen := range status.Clusters {
		status.Clusters[i].Hints.ReadOnly = clusters[i].mayNotMend(feeds.ctx, seen.Verdicts)
	}
	if o.waiting.wait {
		out.tellGitHub(result, status)
	}
	ending := out.conclude(result, status)
	if o.undo.on && result.Err == nil && result.Clusters[0].Failed {
		return o.undo.actor(feeds.each[0], out, o.waiting).takeBack(result.Clusters[0])
	}
	return ending
}

func (o *statusOptions) clusters(scope store.Scope) ([]*cluster, error) {
	if !o.undo.on {
		return o.global.clusters()
	}
	c, err := o.undo.permittedCluster(o.global, scope)
	return []*cluster{c}, err
}

func (o *statusOptions) runOnRecording(command *cobra.Command, scope store.Scope, options gate.Options) error {
	clusters, err := o.global.endOfRecording(command, o.replay, scope)
	if err != nil {
		return err
	}
	result := gate.Recorded(clusters, options)
	var status report.Status
	for _, c := range result.Clusters {
		status.Clusters = append(status.Clusters, report.OnCluster(c, wording.Hints{}))
	}
	out := o.global.printer(o.output)
	out.byCluster = out.byCluster || len(clusters) > 1
	return out.conclude(result, status)
}
