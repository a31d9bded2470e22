package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/cli/config"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/recording"
	"github.com/rolltop/rolltop/store"
)

func (a *app) bindContextsFlag(root *cobra.Command) {
	add := func(pattern string) error {
		a.contexts = append(a.contexts, pattern)
		return nil
	}
	root.PersistentFlags().Func("contexts", "Several contexts at once: names or a `PATTERN`, such as 'prod-*'", add)
	_ = root.RegisterFlagCompletionFunc("contexts", a.completeContexts) // it fails only for a flag that does not exist
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		a.command = command.Name()
		if a.several() && a.connection.Context() != "" {
			return usage("--context is for one cluster and --contexts for several, so they cannot go together.\n" +
				"Leave out one of them")
		}
		return nil
	}
}

// completeContexts completes the last of a list.
func (a *app) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var choices []string
	for _, name := range a.connection.Contexts() {
		if !slices.Contains(strings.Split(earlier, ","), name) {
			choices = append(choices, earlier+name)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// several reports whether --contexts was given, however many it matches.
func (a *app) several() bool { return len(a.contexts) > 0 }

// matchContexts returns the names that some patterns match, in the order of the patterns. Each must match, since a
// slip would leave a cluster out of a gate. where is what has the names.
func matchContexts(patterns, names []string, where string) (matched []string, err error) {
	for _, given := range patterns {
		globs := strings.Split(given, ",")
		if slices.Contains(names, given) {
			globs = []string{given}
		}
		for _, glob := range globs {
			found := contextsLike(strings.TrimSpace(glob), names)
			if len(found) == 0 {
				return nil, errNoSuchContext(glob, names, where)
			}
			known := func(name string) bool { return slices.Contains(matched, name) }
			matched = append(matched, slices.DeleteFunc(found, known)...)
		}
	}
	return matched, nil
}

func contextsLike(glob string, names []string) []string {
	if slices.Contains(names, glob) {
		return []string{glob}
	}
	pattern := config.Pattern(glob)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !pattern.MatchString(name) })
}

func errNoSuchContext(glob string, names []string, where string) error {
	return usage("no context in %s matches %q.\nThere is %s. In a pattern, * is anything and ? is one character",
		where, glob, text.List(names, 8))
}

// findContexts matches patterns against the kubeconfig.
func (a *app) findContexts(patterns []string) ([]string, error) {
	if flag := a.connection.ForOneCluster(); flag != "" {
		return nil, usage("%s is for one cluster, and each context has its own address and credentials.\n"+
			"Leave it out, or choose one with --context", flag)
	}
	names := a.connection.Contexts()
	if len(names) == 0 {
		_, err := a.connection.Load()
		return nil, unknown(cmp.Or(err, errors.New("the kubeconfig has no contexts.\nLeave out --contexts")))
	}
	return matchContexts(patterns, names, "the kubeconfig")
}

// in returns the app that --context would have given, not yet connected.
func (a *app) in(context string) *app {
	other := *a
	other.connection, other.contexts = a.connection.In(context), nil
	other.config, other.client = nil, nil
	return &other
}

func (a *app) contextName() string {
	if a.config == nil {
		return a.connection.Context()
	}
	return a.config.Context
}

// clusters returns an app for each context that --contexts matches, or else a itself. They may be opened at once.
func (a *app) clusters() ([]*app, error) {
	if !a.several() {
		return []*app{a}, nil
	}
	names, err := a.findContexts(a.contexts)
	if err != nil {
		return nil, err
	}
	return a.connectEach(names, func(*app) {})
}

// connectEach makes no request. A context that cannot be used fails when it is opened, as a dead cluster does.
func (a *app) connectEach(names []string, prepare func(*app)) (clusters []*app, err error) {
	if err := a.openLog(); err != nil {
		return nil, err
	}
	for _, name := range names {
		c := a.in(name)
		c.amongSeveral = true
		prepare(c)
		c.unusable = c.connect(nil)
		clusters = append(clusters, c)
	}
	return clusters, nil
}

// load reads the kubeconfig. It is where a command that knows only one cluster refuses several.
func (a *app) load() (err error) {
	connection := a.connection
	switch {
	case a.several() && strings.HasPrefix(a.command, cobra.ShellCompRequestCmd):
		names, err := a.findContexts(a.contexts)
		if err != nil {
			return err
		}
		connection = connection.In(names[0]) // the clusters mostly have the same names
	case a.several():
		return errOneCluster(a.command)
	}
	a.config, err = connection.Load()
	if err != nil {
		return unknown(err)
	}
	return nil
}

func errOneCluster(what string) error {
	return usage("%s never spans clusters, so it does not go with --contexts.\n"+
		"Run it for one at a time, with --context NAME", what)
}

// recordTogether has clusters share the file of --record, if there is one. finish is called once they have closed.
func (a *app) recordTogether(clusters []*app) (finish func(), err error) {
	if a.record == "" {
		return func() {}, nil
	}
	if len(clusters) > recording.MaxClusters {
		return nil, usage("a recording holds up to %d clusters, not %d.\nNarrow the pattern",
			recording.MaxClusters, len(clusters))
	}
	var names []string
	for _, c := range clusters {
		names = append(names, c.contextName())
	}
	recorder, err := recording.Create(a.record, names...)
	if err != nil {
		return nil, exit{exitUsage, err}
	}
	for i, c := range clusters {
		c.recorder = recorder.Cluster(i)
	}
	return func() {
		if err := recorder.Close(); err != nil {
			complain(err)
		}
	}, nil
}

// neverOpened is the picture of a cluster that has no session. It goes in the recording too.
func (a *app) neverOpened(scope store.Scope, why error) *store.Snapshot {
	link := store.Link{State: store.Stale, Problem: fmt.Sprint(why)}
	if a.recorder != nil {
		a.recorder.Record(time.Time{}, store.Change{Link: &link})
	}
	return &store.Snapshot{Context: a.contextName(), Scope: scope, Link: link, Now: time.Now()}
}
