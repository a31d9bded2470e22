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
	var player *recording.Player
	err = a.play(ctx, t.Context, true, func(ctx context.Context, failed func(error)) ui.Feed {
		player = recording.Replay(ctx, failed, t)
		return player
	})
	if player != nil && player.Cut() {
		complain(errCut)
	}
	return err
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
	namespace, _ := command.Flags().GetString("namespace")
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
	if t.Cut {
		complain(errCut)
	}
	return a.conclude(options.expected.noted(result), options.output)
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
