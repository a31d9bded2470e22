package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/themes"
	"github.com/rolltop/rolltop/ui"
	"github.com/rolltop/rolltop/ui/line"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func canDraw() bool { return isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" }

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
	s, err := a.guarded()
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
	if scope, err = a.place(ctx, scope); err != nil {
		return err
	}
	r, err := a.start(ctx, scope, model.Focus{})
	if err != nil {
		return err
	}
	defer r.close()
	return screen.show(r.ctx, s, ui.Options{
		Feed: r.Session, Initial: &model.Snapshot{Context: a.config.Context, Scope: scope},
		ReadOnly: a.readOnly, Protected: s.protected.match(a.config.Context),
		Missing: func(snapshot *model.Snapshot) error {
			target := model.Ref{Namespace: scope.Namespace, Kind: scope.Kind}
			if len(scope.Targets) > 0 {
				target = scope.Targets[0]
			}
			return a.client.Missing(r.ctx, snapshot, target)
		},
	})
}

// guarded reads the settings and the kubeconfig, and applies what the first says of the second's context.
func (a *app) guarded() (*settings, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	if a.config, err = a.connection.Load(); err != nil {
		return nil, unknown(err)
	}
	a.readOnly = a.readOnly || s.readOnly.match(a.config.Context)
	return s, nil
}

// A screen runs the interface, and lends its terminal to a credential plugin.
type screen struct{ program atomic.Pointer[tea.Program] }

func (s *screen) lend(run func()) {
	program := s.program.Load()
	if program == nil {
		run()
		return
	}
	returned := make(chan struct{})
	program.Send(ui.Lend(func() {
		run()
		close(returned)
	}))
	<-returned
}

func (s *screen) show(ctx context.Context, settings *settings, options ui.Options) error {
	options.Keys, options.Theme, options.Bell, options.Zone, options.Save = settings.keys, settings.theme, settings.bell, time.Local, saveReport
	root := ui.New(ctx, options)
	program := tea.NewProgram(root, tea.WithContext(ctx), tea.WithColorProfile(colors()), tea.WithFPS(120))
	s.program.Store(program)
	_, err := program.Run()
	switch crash := context.Cause(ctx); {
	case crash != nil && !errors.Is(crash, context.Canceled):
		return unknown(crash)
	case crash != nil || errors.Is(err, tea.ErrInterrupted): // a signal
		return nil
	case err != nil:
		return unknown(fmt.Errorf("the terminal interface failed: %w.\nFor plain text, use the status command", err))
	case root.Err() != nil:
		return unknown(root.Err())
	}
	show(settings.theme, root.Farewell())
	return nil
}

// colors takes any NO_COLOR, as the convention asks; the library wants a boolean.
func colors() colorprofile.Profile {
	profile := colorprofile.Detect(os.Stdout, os.Environ())
	if os.Getenv("NO_COLOR") != "" {
		return min(profile, colorprofile.ASCII)
	}
	return profile
}

// show prints lines, wrapped and in colour if they go to a terminal.
func show(choice themes.Choice, lines []line.Line) {
	if len(lines) == 0 {
		return
	}
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		lines = line.Wrap(lines, width)
	}
	// The background is not asked for here, so the terminal's own sixteen colours are the safe ones.
	profile := colors()
	if choice.Adapts() {
		profile = min(profile, colorprofile.ANSI)
	}
	fmt.Fprintln(&colorprofile.Writer{Forward: os.Stdout, Profile: profile}, line.Paint(lines, choice.Theme(true)))
}
