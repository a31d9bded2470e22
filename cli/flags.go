package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/rolltop/rolltop/cli/config"
	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/themes"
)

// globalFlags are those that every command takes. A command's own flags are in its options.
type globalFlags struct {
	// program is what the user typed to start rolltop, such as "kubectl rolltop".
	program    string
	connection *kube.Flags
	// contexts are the values of --contexts.
	contexts []string

	readOnly, noLogs, noLogText, noScrape, ascii bool
	logFile, configFile                          string
	theme                                        themes.Choice
	loaded                                       *config.Config

	// log is nil until openLog has been called.
	log *os.File
}

func (g *globalFlags) bind(root *cobra.Command) {
	flags := root.PersistentFlags()
	g.connection = kube.BindFlags(flags)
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
	flags.BoolVar(&g.readOnly, "read-only", false, "Turn off every action")
	flags.BoolVar(&g.noLogs, "no-logs", false, "Read no pod logs, so that none is shown, reported or recorded")
	flags.BoolVar(&g.noLogText, "no-log-text", false, "Judge by pod logs as ever, but show and report none of their text")
	flags.BoolVar(&g.noScrape, "no-scrape", false, "Open no port-forward to read the metrics that pods declare")
	flags.BoolVar(&g.ascii, "ascii", false, "Draw with ASCII characters only")
	flags.Func("theme", "The theme `NAME`: "+strings.Join(themes.Names(), ", "), g.theme.SetName)
	flags.StringVar(&g.configFile, "config", "", "The config `FILE` (default ~/.config/rolltop/config.yaml)")
	flags.StringVar(&g.logFile, "log-file", "", "Append requests, API warnings and plugin output to `FILE`")
	flags.Func("contexts", "Several contexts at once: names or a `PATTERN`, such as 'prod-*'", func(pattern string) error {
		g.contexts = append(g.contexts, pattern)
		return nil
	})
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		if g.hasContexts() && g.connection.Context() != "" {
			return usage("--context is for one cluster and --contexts for several, so they cannot go together.\n" +
				"Leave out one of them")
		}
		return nil
	}
	completer{g}.bind(root)
}

// hasContexts reports whether --contexts was given, however many it matches.
func (g *globalFlags) hasContexts() bool { return len(g.contexts) > 0 }

// openLog sends everything that libraries would print to the log file, or nowhere.
func (g *globalFlags) openLog() error {
	if g.log != nil {
		return nil
	}
	file, err := os.OpenFile(cmp.Or(g.logFile, os.DevNull), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return usage("cannot open the log file: %w.\nChoose a place that you can write to", err)
	}
	logger := slog.New(slog.DiscardHandler)
	if g.logFile != "" {
		logger = slog.New(slog.NewTextHandler(file, nil))
	}
	slog.SetDefault(logger)
	klog.SetSlogLogger(logger)
	g.log = file
	return nil
}
