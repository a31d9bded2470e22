package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
	"github.com/rolltop/rolltop/themes"
)

// completionPatience keeps a tab key from hanging the shell.
const completionPatience = 3 * time.Second

func (a *app) bindCompletions(root *cobra.Command) {
	for flag, choices := range map[string]func(context.Context) []string{
		"context":   func(context.Context) []string { return a.connection.Contexts() },
		"theme":     func(context.Context) []string { return themes.Names() },
		"namespace": func(ctx context.Context) []string { return a.names(ctx, model.Namespace) },
	} {
		complete := func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
			defer cancel()
			return choices(ctx), cobra.ShellCompDirectiveNoFileComp
		}
		_ = root.RegisterFlagCompletionFunc(flag, complete) // it fails only for a flag that does not exist
	}
}

func (a *app) names(ctx context.Context, kind model.Kind) []string {
	if a.client == nil && a.connect(nil) != nil {
		return nil
	}
	if kind == model.Namespace {
		return a.client.Names(ctx, kind, "")
	}
	return a.client.Names(ctx, kind, a.config.Namespace)
}

func (a *app) completeTargets(
	command *cobra.Command, arguments []string, typed string,
) (choices []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
	defer cancel()
	word, _, slashed := strings.Cut(typed, "/")
	prefix := word + "/"
	if !slashed && len(arguments) > 0 {
		word, prefix = arguments[0], ""
	}
	kindIsTyped := slashed || prefix == ""
	if kindIsTyped && isReleaseWord(word) {
		return a.completeReleases(ctx, prefix), cobra.ShellCompDirectiveNoFileComp
	}
	if typed != "" && strings.HasPrefix(releasePrefix, typed) {
		choices = a.completeReleases(ctx, releasePrefix)
	}
	if kind, ok := kinds.Parse(word); ok && kindIsTyped {
		for _, name := range a.names(ctx, kind) {
			choices = append(choices, prefix+name)
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
	for _, kind := range kinds.Workloads() {
		for _, name := range a.names(ctx, kind) {
			if full := (model.Ref{Kind: kind, Name: name}).String(); strings.HasPrefix(full, typed) {
				choices = append(choices, full)
			} else if strings.HasPrefix(name, typed) {
				choices = append(choices, name)
			}
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
