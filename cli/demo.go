package cli

import (
	"context"
	"embed"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/report"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui/screen"
)

//go:embed demo/*.rolltop
var demoFiles embed.FS

func demoNames() (names []string) {
	entries, _ := demoFiles.ReadDir("demo") // embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".rolltop"))
	}
	return names
}

func readDemos(names []string) (recordings []*recording.Recording, err error) {
	for _, name := range names {
		file, err := demoFiles.Open("demo/" + strings.ToLower(name) + ".rolltop")
		if err != nil {
			return nil, usage("there is no demo named %q.\nChoose from %s, or all", name, strings.Join(demoNames(), ", "))
		}
		t, err := recording.Read(file)
		if err != nil {
			return nil, unknown(fmt.Errorf("demo %s: %w", name, err))
		}
		recordings = append(recordings, t)
	}
	return recordings, nil
}

func demoCommand(global *globalFlags) *cobra.Command {
	return &cobra.Command{
		Use: "demo [NAME]", Short: "Try rolltop on recordings of a real cluster", Args: cobra.MaximumNArgs(1), ValidArgs: append(demoNames(), "all"),
		Long: "Try rolltop on recordings of a real cluster. It needs no cluster and no kubeconfig.\n\n" +
			"With no NAME, a bad deploy of a shop rolls out, for you to take back. \"all\" lists\nevery recording side by side. The names are: " +
			strings.Join(demoNames(), ", ") + ".",
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = []string{"shop"}
			} else if strings.EqualFold(names[0], "all") {
				names = demoNames()
			}
			recordings, err := readDemos(names)
			if err != nil {
				return err
			}
			if !canDraw() {
				for _, t := range recordings {
					global.printer(textOutput).tell(append(report.On(t.At(t.DemoStart())).Text(), line.Line{})...)
				}
				return nil
			}
			return global.play(command.Context(), func(ctx context.Context, crashed func(error)) []screen.Options {
				initial := &store.Snapshot{Context: recordings[0].Context, Playback: &store.Playback{Demo: true}}
				return []screen.Options{{Feed: recording.Demo(ctx, crashed, recordings...), Initial: initial}}
			})
		},
	}
}
