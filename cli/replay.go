package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

var errCut = errors.New("the recording was cut short; it is played as far as it goes")

func (a *app) replayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "replay FILE", Short: "Play a recording, with no cluster",
		Example: examples(a.name, "deploy/web --record incident.rolltop", "replay incident.rolltop"),
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) != 1 {
				return usage("replay takes one file.\nMake one with --record FILE, or try: %s demo", a.name)
			}
			if !canDraw() {
				return a.status(command, nil, statusOptions{output: textOutput, replay: arguments[0]})
			}
			return a.replay(command.Context(), arguments[0])
		},
	}
}

func (a *app) replay(ctx context.Context, path string) error {
	t, err := recording.Begin(ctx, path)
	if err != nil {
		return unknown(err)
	}
	clusters, err := a.recordedClusters(t)
	if err != nil {
		return err
	}
	s, err := a.settings()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	player := recording.Replay(ctx, stop, clusters...)
	var options []ui.Options
	for i, feed := range player.Clusters() {
		initial := &store.Snapshot{Context: clusters[i].Context, Playback: &store.Playback{}}
		options = append(options, ui.Options{Feed: feed, ReadOnly: true, Initial: initial})
	}
	err = new(screen).show(ctx, s, options...)
	if player.Cut() {
		complain(errCut)
	}
	return err
}

// recordedClusters returns those that --contexts picks, or that --context does where there are several.
func (a *app) recordedClusters(t *recording.Recording) (picked []*recording.Recording, err error) {
	all, patterns := t.Clusters(), a.contexts
	if one := a.connection.Context(); one != "" && len(all) > 1 {
		patterns = []string{one}
	}
	if len(patterns) == 0 {
		return all, nil
	}
	var names []string
	for _, cluster := range all {
		names = append(names, cluster.Context)
	}
	matched, err := matchContexts(patterns, names, "the recording")
	for _, name := range matched {
		picked = append(picked, all[slices.Index(names, name)])
	}
	return picked, err
}

func (a *app) play(
	ctx context.Context, name string, readOnly bool, start func(context.Context, func(error)) ui.Feed,
) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	initial := &store.Snapshot{Context: name, Playback: &store.Playback{Demo: !readOnly}}
	return new(screen).show(ctx, s, ui.Options{Feed: start(ctx, stop), ReadOnly: readOnly, Initial: initial})
}

func (a *app) replayStatus(command *cobra.Command, scope store.Scope, options statusOptions) error {
	if options.wait || a.record != "" {
		return usage("--replay gives a recording's final verdict, so it cannot wait or record.\nLeave out one of them")
	}
	t, err := recording.Open(options.replay)
	if err != nil {
		return unknown(err)
	}
	clusters, err := a.recordedClusters(t)
	if err != nil {
		return err
	}
	if t.Cut {
		complain(errCut)
	}
	namespace, _ := command.Flags().GetString("namespace")
	if len(clusters) == 1 && !a.several() {
		return a.conclude(a.finalReport(clusters[0], namespace, scope, options), options.output)
	}
	var several report.Several
	for _, cluster := range clusters {
		result := a.finalReport(cluster, namespace, scope, options)
		if final := cluster.Final; !final.Listed && final.Link.State != store.Live {
			result = a.unreachable(final, errors.New(cmp.Or(final.Link.Problem, "it had not answered by the end")))
		}
		several = append(several, report.Cluster{Report: result, State: stateOf(result)})
	}
	if err := a.printSeveral(several, options.output); err != nil {
		return unknown(err)
	}
	return exitFor(several.State())
}

// finalReport is on what was asked for, at the end of a recording.
func (a *app) finalReport(
	t *recording.Recording, namespace string, scope store.Scope, options statusOptions,
) report.Report {
	selector, _ := labels.Parse(scope.Selector) // selection has checked it
	result := a.report(t.Final)
	result.Verdicts = slices.DeleteFunc(slices.Clone(result.Verdicts), func(v *model.Verdict) bool {
		inNamespace := namespace == "" || namespace == v.Namespace
		return !inNamespace || !selector.Matches(labels.Set(v.Object.GetLabels())) || !isAskedFor(scope, v)
	})
	if len(scope.Releases) > 0 {
		final := *t.Final
		final.Scope.Releases = scope.Releases
		final.Releases = slices.DeleteFunc(slices.Clone(final.Releases), func(r *model.Release) bool {
			return !slices.ContainsFunc(scope.Releases, r.IsNamed)
		})
		final.Verdicts, result.Snapshot = result.Verdicts, &final
	}
	if len(result.Verdicts) == 0 && len(result.Releases()) == 0 {
		err := fmt.Errorf("no such rollout is in %s at its end.\nSee what it has: %s replay %[1]s",
			options.replay, a.name)
		result.Failures = []report.Failure{{ID: diagnose.NotFound.ID, Err: err}}
	}
	return options.expected.noted(result)
}

func isAskedFor(scope store.Scope, v *model.Verdict) bool {
	switch {
	case len(scope.Releases) > 0:
		return release.Holds(scope.Releases, v.Rollout)
	case len(scope.Targets) == 0:
		return scope.Kind == "" || scope.Kind == v.Kind
	}
	return slices.ContainsFunc(scope.Targets, func(target model.Ref) bool {
		target.Namespace = cmp.Or(target.Namespace, v.Namespace)
		return v.Is(target)
	})
}
