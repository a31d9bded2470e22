package model

import (
	"slices"

	"github.com/rolltop/rolltop/model/text"
)

// A Command is a kubectl command, without the word kubectl.
type Command []string

// Kubectl builds a command in the object's namespace.
func (r Ref) Kubectl(arguments ...string) Command {
	return Command(arguments).with("-n", r.Namespace)
}

// with adds a flag of kubectl's, ahead of any command that it runs.
func (c Command) with(flag, value string) Command {
	end := slices.Index(c, "--")
	if end < 0 {
		end = len(c)
	}
	return slices.Concat(c[:end], Command{flag, value}, c[end:])
}

// In returns the command ready to paste. It names context unless that is empty.
func (c Command) In(context string) string {
	if context != "" {
		c = c.with("--context", context)
	}
	return text.Command(append([]string{"kubectl"}, c...)...)
}

// Warning is a shell comment for a command that destroys something, and otherwise empty.
func (c Command) Warning() string {
	switch {
	case len(c) == 0 || c[0] != "delete":
		return ""
	case slices.Contains(c, "--force"):
		return "# deletes it, though its process may go on running"
	}
	return "# deletes it"
}
