package screen

import (
	"io"

	tea "charm.land/bubbletea/v2"
)

// Lend is a message that frees the terminal while its function runs.
type Lend func()

// ReturnedMsg says that the terminal is rolltop's again.
type ReturnedMsg struct{}

// Command runs the function with the terminal freed, and ends in a ReturnedMsg.
func (l Lend) Command() tea.Cmd { return tea.Exec(l, func(error) tea.Msg { return ReturnedMsg{} }) }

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
