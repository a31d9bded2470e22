package ui

import "io"

// Lend is a message that frees the terminal while its function runs.
type Lend func()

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
