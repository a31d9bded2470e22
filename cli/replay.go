package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
	"github.com/rolltop/rolltop/model/release"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/store/withheld"
	"github.com/rolltop/rolltop/ui/screen"
)

var errCut = errors.New("the recording was cut short; it is played as far as it goes")

func replayCommand(global *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use: "replay FILE", Short: "Play a recording, with no cluster",
		Example: examples(global.program, "deploy/web --record incident.rolltop", "replay incident.rolltop"),
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) != 1 {
				return usage("replay takes one file.\nMake one with --record FILE, or try: %s demo", global.program)
			}
			if global.noLogText && canDraw() {
				return usage("a replay shows all that the recording has, which --no-log-text would keep back.\n"+
					"For the verdict without it: %s status --replay FILE --no-log-text", global.program)
			}
			if !canDraw() {
				status := statusOptions{global: global, output: textOutput, replay: arguments[0]}
				return status.run(command, nil)
			}
			return global.replay(command.Context(), arguments[0])
		},
	}
}

func (g *globalFlags) replay(ctx context.Context, path string) error {
	t, err := recording.Begin(ctx, path)
	if err != nil {
		return unknown(err)
	}
	clusters, err := g.recordedClusters(t)
	if err != nil {
		return err
	}
	var player *recording.Player
	err = g.play(ctx, func(ctx context.Context, crashed func(error)) (options []screen.Options) {
		player = recording.Replay(ctx, crashed, clusters...)
		for i, feed := range player.Clusters() {
			initial := &store.Snapshot{Context: clusters[i].Context, Playback: &store.Playback{}}
			options = append(options, screen.Options{Feed: feed, ReadOnly: true, Initial: initial})
		}
		return options
	})
	if player != nil && player.Cut() {
		complain(errCut)
	}
	return err
}

// recordedClusters returns those that --contexts picks, or that --context does where there are several.
func (g *globalFlags) recordedClusters(t *recording.Recording) (picked []*recording.Recording, err error) {
	all, patterns := t.Clusters(), g.contexts
	if one := g.connection.Context(); one != "" && len(all) > 1 {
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

// play shows the full-screen interface on feeds that need no cluster.
func (g *globalFlags) play(ctx context.Context, start func(ctx context.Context, crashed func(error)) []screen.Options) error {
	settings, err := g.settings()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return new(fullScreen).show(ctx, settings, start(ctx, stop)...)
}

// endOfRecording returns what was asked for of each cluster, as it was when a recording ended.
func (g *globalFlags) endOfRecording(command *cobra.Command, path string, scope store.Scope) ([]gate.Cluster, error) {
	t, err := recording.Open(path)
	if err != nil {
		return nil, unknown(err)
	}
	recorded, err := g.recordedClusters(t)
	if err != nil {
		return nil, err
	}
	if t.Cut {
		complain(errCut)
	}
	scope.Namespace, _ = command.Flags().GetString("namespace")
	var clusters []gate.Cluster
	for _, each := range recorded {
		final := each.Final
		c := gate.Cluster{Snapshot: narrowed(final, scope)}
		if g.noLogText {
			withheld.Remove(c.Snapshot)
		}
		switch {
		case !final.Listed && final.Link.State != store.Live:
			c = gate.Unreachable(final, errors.New(cmp.Or(final.Link.Problem, "it had not answered by the end")))
		case len(c.Snapshot.Verdicts)+len(c.Snapshot.Releases) == 0:
			err := fmt.Errorf("no such rollout is in %s at its end.\nSee what it has: %s replay %[1]s", path, g.program)
			c.Failures = []gate.Failure{{ID: diagnose.NotFound.ID, Err: err}}
		}
		clusters = append(clusters, c)
	}
	return clusters, nil
}

// narrowed returns a snapshot with only the rollouts in a scope, and the releases that have no others.
func narrowed(whole *store.Snapshot, scope store.Scope) *store.Snapshot {
	selector, _ := labels.Parse(scope.Selector) // selection.scope has checked it
	s := *whole
	verdicts := slices.DeleteFunc(slices.Clone(s.Verdicts), func(v *model.Verdict) bool {
		inNamespace := scope.Namespace == "" || scope.Namespace == v.Namespace
		return !inNamespace || !selector.Matches(labels.Set(v.Object.GetLabels())) || !isAskedFor(scope, v)
	})
	if len(scope.Releases) > 0 {
		s.Scope.Releases = scope.Releases
		s.Verdicts = verdicts // so that a release which has no members yet is kept
		s.Releases = slices.DeleteFunc(slices.Clone(s.Releases), func(r *model.Release) bool {
			return !slices.ContainsFunc(scope.Releases, r.IsNamed)
		})
	}
	s.Releases = report.Report{Snapshot: &s, Verdicts: verdicts}.Releases()
	s.Verdicts = verdicts
	if len(scope.Targets) > 0 {
		s.Scope = withTargets(s.Scope, targetsAmong(verdicts, scope.Targets))
	}
	return &s
}

// targetsAmong gives each target the namespaces in which it names a rollout.
func targetsAmong(verdicts []*model.Verdict, targets []model.Ref) (found []model.Ref) {
	for _, v := range verdicts {
		for _, target := range targets {
			if target.Namespace = cmp.Or(target.Namespace, v.Namespace); v.Is(target) {
				found = append(found, target)
			}
		}
	}
	return found
}

func isAskedFor(scope store.Scope, v *model.Verdict) bool {
	switch {
	case len(scope.Releases) > 0:
		return release.Holds(scope.Releases, v.Rollout)
	case len(scope.Targets) == 0:
		return scope.Kind == "" || scope.Kind == v.Kind
	}
	return len(targetsAmong([]*model.Verdict{v}, scope.Targets)) > 0
}
