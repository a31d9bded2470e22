package cli

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rolltop/rolltop/kube"
	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/store"
	"github.com/rolltop/rolltop/ui"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func canDraw() bool { return isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" }

var _ ui.BatchFeed = (*kube.Session)(nil)

// watch is the full-screen interface on a live cluster.
func (a *app) watch(command *cobra.Command, arguments []string) error {
	ctx := command.Context()
	if !canDraw() {
		return a.status(command, arguments, statusOptions{output: textOutput})
	}
	scope, err := a.selection(arguments)
	if err != nil {
		return err
	}
	s, err := a.loadPolicy()
	if err != nil {
		return err
	}
	var screen screen
	if err := a.connect(screen.lend); err != nil {
		return err
	}
	if a.config.MayPrompt() { // logging in is calmer before the screen is taken
		if err := a.client.Connect(ctx); err != nil {
			return unknown(err)
		}
	}
	scope, err = a.place(ctx, scope)
	if err != nil {
		return err
	}
	r, err := a.start(ctx, scope, store.Focus{})
	if err != nil {
		return err
	}
	defer r.close()
	return screen.show(r.ctx, s, ui.Options{
		Feed: r.Session, Initial: &store.Snapshot{Context: a.config.Context, Scope: scope},
		ReadOnly: a.readOnly, WritesRecording: a.record != "", Protected: s.policy.protected, Notice: s.policy.reason,
		Missing: func(snapshot *store.Snapshot) error {
			if len(scope.Releases) > 0 {
				return a.missingRelease(r.ctx, snapshot, scope.Releases[0]).Err
			}
			target := model.Ref{Namespace: scope.Namespace, Kind: scope.Kind}
			if len(scope.Targets) > 0 {
				target = scope.Targets[0]
			}
			return a.client.Missing(r.ctx, snapshot, target)
		},
	})
}
