package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/kube/tape"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui/content"
	"github.com/rolltop/rolltop/ui/plain"
)

// An output is a value of -o.
type output string

const (
	textOutput     output = "text"
	jsonOutput     output = "json"
	markdownOutput output = "markdown"
)

func (o *output) String() string { return string(*o) }

func (*output) Type() string { return "FORMAT" }

func (o *output) Set(value string) error {
	if *o = output(strings.ToLower(value)); *o == "md" {
		*o = markdownOutput
	}
	if !slices.Contains([]output{textOutput, jsonOutput, markdownOutput}, *o) {
		return errors.New("choose text, json or markdown")
	}
	return nil
}

type statusOptions struct {
	waitOptions
	output    output
	files     []string
	recursive bool
	replay    string
}

func (a *app) statusCommand() *cobra.Command {
	options := statusOptions{output: textOutput}
	command := &cobra.Command{
		Use:   "status [TARGET...]",
		Short: "Print the verdict, or wait for a rollout to finish",
		Long: `Print the verdict, or wait for a rollout to finish.

Exits 0 if complete, 1 if stuck or degraded, 3 if progressing or held, 4 if it
cannot be seen, and 2 on wrong usage. For several, the first of 1, 4, 3, 0.`,
		Example:           examples(a.name, "status deploy/web", "status -A -o json", "status -f manifests/ --wait --timeout 10m"),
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
	flags.BoolVarP(&options.wait, "watch", "w", false, "The same as --wait, as kubectl spells it")
	flags.Int64Var(&options.revision, "revision", 0, "Fail unless revision `N` is the one rolling out")
	flags.VarP(&options.output, "output", "o", "text, json or markdown")
	flags.StringSliceVarP(&options.files, "filename", "f", nil, "The workloads in a manifest `FILE` or folder, or - for standard input")
	flags.BoolVarP(&options.recursive, "recursive", "R", false, "With -f, look in subfolders too")
	flags.StringVar(&options.replay, "replay", "", "Give the final verdict of a recording `FILE` instead")
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json", "markdown"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) status(command *cobra.Command, arguments []string, options statusOptions) error {
	scope, err := a.selection(arguments)
	if err != nil {
		return err
	}
	if len(options.files) > 0 {
		listed, err := readManifests(options.files, options.recursive, command.InOrStdin())
		if err != nil {
			return err
		}
		scope.Targets = append(scope.Targets, listed...)
	}
	if options.revision != 0 && len(scope.Targets) != 1 {
		return usage("--revision is about one workload.\nName exactly one")
	}
	if options.replay != "" {
		return a.replayStatus(command, scope, options)
	}
	r, err := a.open(command.Context(), scope)
	if ending, ok := errors.AsType[exit](err); ok && ending.code == exitUnknown {
		return a.conclude(a.unreachable(&model.Snapshot{Scope: scope}, ending.err), options.output)
	} else if err != nil {
		return err
	}
	defer r.close()
	// Only the report and a recording show events that no cause rests on.
	report := a.firstReport(r, options.output == markdownOutput || a.record != "")
	if options.wait && len(report.Failures) == 0 {
		return a.wait(r, report, options.waitOptions, options.output)
	}
	if err := options.otherRevision(report.Verdicts); err != nil {
		return err
	}
	return a.conclude(report, options.output)
}

const (
	// detailPatience is how long a verdict waits for what only adds to it, such as a log on a slow node.
	detailPatience = 6 * time.Second
	// busyPatience is how long a server that is overloaded or starting gets.
	busyPatience = 10 * time.Second
	listPatience = 2 * time.Minute
)

// firstReport waits for the first picture in which every verdict is final.
func (a *app) firstReport(r *run, withEvents bool) plain.Report {
	began, snapshot := time.Now(), &model.Snapshot{}
	var podsRead time.Time
	for {
		select {
		case snapshot = <-r.Snapshots():
		case <-r.ctx.Done():
			return a.unreachable(snapshot, context.Cause(r.ctx))
		}
		unread := func(part func(model.Sight) model.Status) bool {
			return slices.ContainsFunc(snapshot.Verdicts, func(v *model.Verdict) bool { return part(v.Sight) == model.Pending })
		}
		switch link := snapshot.Link; {
		case link.State == model.Stale && (!link.Passing || time.Since(began) > busyPatience):
			return a.unreachable(snapshot, errors.New(link.Problem))
		case link.State != model.Live || !snapshot.Listed ||
			unread(func(s model.Sight) model.Status { return s.Pods }) || unread(func(s model.Sight) model.Status { return s.Revisions }):
			if time.Since(began) > listPatience {
				return a.unreachable(snapshot, errors.New("the cluster has not answered in 2 minutes.\nName a single workload, or try again"))
			}
			continue
		}
		podsRead = model.Earliest(podsRead, time.Now())
		if snapshot.Final() && (!withEvents || !unread(func(s model.Sight) model.Status { return s.Events })) || time.Since(podsRead) > detailPatience {
			return a.withMissing(r.ctx, a.report(snapshot))
		}
	}
}

func (a *app) report(snapshot *model.Snapshot) plain.Report {
	report := plain.Report{Snapshot: snapshot, Verdicts: snapshot.Verdicts, Context: snapshot.CommandContext()}
	if snapshot.Playback == nil {
		report.Voice = content.Voice{Command: a.name, Flags: a.connection.Repeat()}
	}
	return report
}

func (a *app) unreachable(snapshot *model.Snapshot, err error) plain.Report {
	report := plain.Report{Snapshot: snapshot}
	for _, target := range snapshot.Scope.Targets {
		report.Failures = append(report.Failures, plain.Failure{Target: target, ID: plain.Unreachable, Err: err})
	}
	if len(report.Failures) == 0 {
		report.Failures = []plain.Failure{{ID: plain.Unreachable, Err: err}}
	}
	return report
}

func (a *app) withMissing(ctx context.Context, report plain.Report) plain.Report {
	s := report.Snapshot
	for _, target := range s.Scope.Targets {
		if s.Find(target) == nil {
			report.Failures = append(report.Failures, missing(s, target, a.client.Missing(ctx, s, target)))
		}
	}
	if len(s.Scope.Targets) == 0 && len(s.Verdicts) == 0 {
		target := model.Ref{Namespace: s.Scope.Namespace, Kind: s.Scope.Kind}
		err := a.client.Missing(ctx, s, target)
		if where := cmp.Or(s.Scope.Namespace, "any namespace"); err == nil && s.Scope.Selector != "" {
			err = fmt.Errorf("no rollout in %s matches %s.\nThe selector is tried on the workloads' own labels, not their pods'", where, s.Scope.Selector)
		} else if err == nil {
			err = fmt.Errorf("there are no rollouts in %s.\nChoose another namespace with -n, or all with -A", where)
		}
		report.Failures = append(report.Failures, missing(s, target, err))
	}
	return report
}

func missing(s *model.Snapshot, target model.Ref, err error) plain.Failure {
	if slices.ContainsFunc(target.Kinds(), func(kind model.Kind) bool { return !slices.Contains(s.Unseen, kind) }) {
		return plain.Failure{Target: target, ID: plain.NotFound, Err: err}
	}
	return plain.Failure{Target: target, ID: plain.Forbidden, Err: err}
}

// conclude prints a report and returns its exit code.
func (a *app) conclude(report plain.Report, format output) error {
	if err := a.print(report, format); err != nil {
		return unknown(err)
	}
	var states []model.State
	for _, v := range report.Verdicts {
		states = append(states, v.State)
	}
	var told []string
	for _, failure := range report.Failures {
		if states = append(states, model.Unknown); !slices.Contains(told, failure.Err.Error()) {
			told = append(told, failure.Err.Error())
			complain(failure.Err)
		}
	}
	// What may not be listed could be anything.
	if s := report.Snapshot; len(s.Unseen) > 0 && len(s.Scope.Targets) == 0 && len(report.Failures) == 0 {
		states = append(states, model.Unknown)
		complain(fmt.Errorf("some kinds are unseen, as you may not list them: %v", s.Unseen))
	}
	if report.Snapshot.Link.State == model.Stale {
		states = append(states, model.Unknown)
	}
	return exitFor(states...)
}

// plainTheme goes by the flags alone, so that a pipeline's status never depends on a config file.
func (a *app) plainTheme() themes.Choice {
	choice := a.theme
	choice.ASCII = a.ascii || asciiTerminal()
	return choice
}

func (a *app) print(report plain.Report, format output) (err error) {
	switch format {
	case jsonOutput:
		err = report.JSON(os.Stdout)
	case markdownOutput:
		_, err = os.Stdout.WriteString(report.Markdown())
	default:
		show(a.plainTheme(), report.Text())
	}
	return err
}

func (a *app) replayStatus(command *cobra.Command, scope model.Scope, options statusOptions) error {
	if options.wait || a.record != "" {
		return usage("--replay gives a recording's final verdict, so it cannot wait or record.\nLeave out one of them")
	}
	t, err := tape.Open(options.replay)
	if err != nil {
		return unknown(err)
	}
	namespace, _ := command.Flags().GetString("namespace")
	selector, _ := labels.Parse(scope.Selector) // selection has checked it
	report := a.report(t.Final)
	report.Verdicts = slices.DeleteFunc(slices.Clone(report.Verdicts), func(v *model.Verdict) bool {
		named := slices.ContainsFunc(scope.Targets, func(target model.Ref) bool {
			target.Namespace = cmp.Or(target.Namespace, v.Namespace)
			return v.Is(target)
		})
		return len(scope.Targets) > 0 && !named || cmp.Or(namespace, v.Namespace) != v.Namespace ||
			cmp.Or(scope.Kind, v.Kind) != v.Kind || !selector.Matches(labels.Set(v.Object.GetLabels()))
	})
	if len(report.Verdicts) == 0 {
		err := fmt.Errorf("no such rollout is in %s at its end.\nSee what it has: %s replay %[1]s", options.replay, a.name)
		report.Failures = []plain.Failure{{ID: plain.NotFound, Err: err}}
	}
	if t.Cut {
		complain(errCut)
	}
	return a.conclude(report, options.output)
}
