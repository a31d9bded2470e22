package ui

import (
	"io"

	tea "charm.land/bubbletea/v2"
)

// Lend is a message that frees the terminal while its function runs.
type Lend func()

// returnedMsg says that the terminal is rolltop's again.
type returnedMsg struct{}

func (l Lend) command() tea.Cmd { return tea.Exec(l, func(error) tea.Msg { return returnedMsg{} }) }

// Run implements tea.ExecCommand.
func (l Lend) Run() error {
	l()
	return nil
}

// SetStdin implements tea.ExecCommand.
func (Lend) SetStdin(io.Reader) {}

// SetStdout implements tea.ExecCommand.
func (Lend) SetStdout(io.Writer) {}

// SetStderr implements tea.ExecCommand.
func (Lend) SetStderr(io.Writer) {}
