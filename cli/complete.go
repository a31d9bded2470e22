package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/themes"
)

// completionPatience keeps a tab key from hanging the shell.
const completionPatience = 3 * time.Second

// A completer answers the tab key.
type completer struct{ global *globalFlags }

func (c completer) bind(root *cobra.Command) {
	_ = root.RegisterFlagCompletionFunc("contexts", c.contexts) // it fails only for a flag that does not exist
	for flag, choices := range map[string]func(context.Context) []string{
		"context":   func(context.Context) []string { return c.global.connection.Contexts() },
		"theme":     func(context.Context) []string { return themes.Names() },
		"namespace": c.namespaces,
	} {
		complete := func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
			defer cancel()
			return choices(ctx), cobra.ShellCompDirectiveNoFileComp
		}
		_ = root.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that does not exist
	}
}

// contexts completes the last of a list.
func (c completer) contexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var choices []string
	for _, name := range c.global.connection.Contexts() {
		if !slices.Contains(strings.Split(earlier, ","), name) {
			choices = append(choices, earlier+name)
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// cluster returns the one to ask for names, or nil. Of several it takes the first, as they mostly have the same names.
func (c completer) cluster() *cluster {
	clusters, err := c.global.clusters()
	if err != nil {
		return nil
	}
	first := clusters[0]
	if first.connect(nil); first.unusable != nil {
		return nil
	}
	return first
}

func (c completer) namespaces(ctx context.Context) []string {
	if asked := c.cluster(); asked != nil {
		return asked.client.Names(ctx, model.Namespace, "")
	}
	return nil
}

func prefixed(prefix string, names []string) (choices []string) {
	for _, name := range names {
		choices = append(choices, prefix+name)
	}
	return choices
}

func (c completer) targets(
	command *cobra.Command, arguments []string, typed string,
) (choices []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
	defer cancel()
	asked := c.cluster()
	if asked == nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	client, namespace := asked.client, asked.config.Namespace
	word, _, slashed := strings.Cut(typed, "/")
	prefix := word + "/"
	if !slashed && len(arguments) > 0 {
		word, prefix = arguments[0], ""
	}
	kindIsTyped := slashed || prefix == ""
	if kindIsTyped && isReleaseWord(word) {
		return prefixed(prefix, client.ReleaseNames(ctx, namespace)), cobra.ShellCompDirectiveNoFileComp
	}
	if typed != "" && strings.HasPrefix(releasePrefix, typed) {
		choices = prefixed(releasePrefix, client.ReleaseNames(ctx, namespace))
	}
	if kind, ok := kinds.Parse(word); ok && kindIsTyped {
		choices = append(choices, prefixed(prefix, client.Names(ctx, kind, namespace))...)
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
	for _, kind := range kinds.Workloads() {
		for _, name := range client.Names(ctx, kind, namespace) {
			if full := (model.Ref{Kind: kind, Name: name}).String(); strings.HasPrefix(full, typed) {
				choices = append(choices, full)
			} else if strings.HasPrefix(name, typed) {
				choices = append(choices, name)
			}
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
