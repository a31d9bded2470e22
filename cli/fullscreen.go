package cli

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rolltop/rolltop/cli/config"
	"github.com/rolltop/rolltop/gate"
	"github.com/rolltop/rolltop/ui"
	"github.com/rolltop/rolltop/ui/screen"
)

// A fullScreen runs the interface, and lends its terminal to a credential plugin.
type fullScreen struct{ program atomic.Pointer[tea.Program] }

func (s *fullScreen) lend(run func()) {
	program := s.program.Load()
	if program == nil {
		run()
		return
	}
	returned := make(chan struct{})
	program.Send(screen.Lend(func() {
		run()
		close(returned)
	}))
	<-returned
}

// withSettings adds the options that are the same for every cluster.
func withSettings(s *config.Config, clusters []screen.Options) []screen.Options {
	for i := range clusters {
		options := &clusters[i]
		options.Keys, options.Theme, options.Bell, options.Mouse = s.Keys, s.Theme, s.Bell, s.Mouse
		options.Zone, options.Save, options.Suspend = time.Local, saveReport, suspend
	}
	return clusters
}

func (s *fullScreen) show(ctx context.Context, settings *config.Config, clusters ...screen.Options) error {
	root := ui.New(ctx, withSettings(settings, clusters)...)
	program := tea.NewProgram(root, tea.WithContext(ctx), tea.WithColorProfile(colors()), tea.WithFPS(120))
	s.program.Store(program)
	defer s.followJobControl()()
	_, err := program.Run()
	switch crash := context.Cause(ctx); {
	case crash != nil && !errors.Is(crash, context.Canceled):
		return unknown(crash)
	case crash != nil || errors.Is(err, tea.ErrInterrupted): // a signal, and perhaps no terminal left to write to
		return exit{code: gate.ExitOK}
	case err != nil:
		return unknown(fmt.Errorf("the terminal interface failed: %w.\nFor plain text, use the status command", err))
	case root.Err() != nil:
		return unknown(root.Err())
	}
	show(settings.Theme, root.Farewell())
	return nil
}
