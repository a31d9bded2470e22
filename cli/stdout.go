package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/rolltop/rolltop/gate"
)

// standardOutput remembers its first error, so that a command whose output was lost does not exit 0.
var standardOutput checkedOutput

type checkedOutput struct{ err error }

// Write takes whole lines, which may hold text from the cluster.
func (o *checkedOutput) Write(p []byte) (int, error) {
	if _, err := io.WriteString(o.verbatim(), inert(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// verbatim is for rolltop's own words, such as a script for a shell.
func (o *checkedOutput) verbatim() io.Writer { return verbatimOutput{o} }

type verbatimOutput struct{ *checkedOutput }

func (o verbatimOutput) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	o.err = cmp.Or(o.err, err)
	return n, err
}

// A CI runner obeys :: at the start of a line, and ##[ or ##vso[ anywhere in one.
var runnerCommand = regexp.MustCompile(`(?m)^\s*::|##(?:vso)?\[`)

// inert keeps text from being taken for an order to a CI runner, by a space in what would begin one.
func inert(printed string) string {
	return runnerCommand.ReplaceAllStringFunc(printed, func(start string) string {
		return start[:len(start)-1] + " " + start[len(start)-1:]
	})
}

// exitCode reports lost output, and turns a success into a failure for it.
func (o *checkedOutput) exitCode(code gate.ExitCode) gate.ExitCode {
	if o.err == nil {
		return code
	}
	complain(fmt.Errorf("the output is incomplete: %w.\nMake room on that disk, or send it elsewhere", o.err))
	return cmp.Or(code, gate.ExitUnknown)
}
