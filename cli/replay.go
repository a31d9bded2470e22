package cli

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/kube/tape"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/ui"
	"github.com/rolltop/rolltop/ui/line"
)

var errCut = errors.New("the recording was cut short; it is played as far as it goes")

func (a *app) replayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "replay FILE", Short: "Play a recording, with no cluster", Args: cobra.ExactArgs(1),
		Example: examples(a.name, "deploy/web --record incident.rolltop", "replay incident.rolltop"),
		RunE: func(command *cobra.Command, arguments []string) error {
			if !canDraw() {
				return a.status(command, nil, statusOptions{output: textOutput, replay: arguments[0]})
			}
			t, err := tape.Open(arguments[0])
			if err != nil {
				return unknown(err)
			}
			if t.Cut {
				defer complain(errCut)
			}
			return a.play(command.Context(), t.Context, true, func(ctx context.Context, crashed func(error)) ui.Feed { return tape.Replay(ctx, crashed, t) })
		},
	}
}

//go:embed demo/*.rolltop
var demoFiles embed.FS

func demoNames() (names []string) {
	entries, _ := demoFiles.ReadDir("demo") // embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".rolltop"))
	}
	return names
}

func readDemos(names []string) (tapes []*tape.Tape, err error) {
	for _, name := range names {
		file, err := demoFiles.Open("demo/" + strings.ToLower(name) + ".rolltop")
		if err != nil {
			return nil, usage("there is no demo named %q.\nChoose from %s, or leave it out for all", name, strings.Join(demoNames(), ", "))
		}
		t, err := tape.Read(file)
		if err != nil {
			return nil, unknown(fmt.Errorf("demo %s: %w", name, err))
		}
		tapes = append(tapes, t)
	}
	return tapes, nil
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo [NAME]", Short: "Try rolltop on recordings of a real cluster", Args: cobra.MaximumNArgs(1), ValidArgs: demoNames(),
		Long: "Try rolltop on recordings of a real cluster. It needs no cluster and no kubeconfig.\n\nNAME plays one of: " + strings.Join(demoNames(), ", ") + ".",
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = demoNames()
			}
			tapes, err := readDemos(names)
			if err != nil {
				return err
			}
			if !canDraw() {
				for _, t := range tapes {
					show(a.plainTheme(), slices.Concat(a.report(t.At(t.DemoStart())).Text(), []line.Line{{}}))
				}
				return nil
			}
			return a.play(command.Context(), tapes[0].Context, false, func(ctx context.Context, crashed func(error)) ui.Feed { return tape.Demo(ctx, crashed, tapes...) })
		},
	}
}

func (a *app) play(ctx context.Context, name string, readOnly bool, start func(context.Context, func(error)) ui.Feed) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	return new(screen).show(ctx, s, ui.Options{Feed: start(ctx, stop), ReadOnly: readOnly, Initial: &model.Snapshot{Context: name, Playback: &model.Playback{Demo: !readOnly}}})
}
