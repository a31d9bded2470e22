package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/rolltop/rolltop/gate"
)

// standardOutput remembers its first error, so that a command whose output was lost does not exit 0.
var standardOutput checkedOutput

type checkedOutput struct{ err error }

func (o *checkedOutput) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	o.err = cmp.Or(o.err, err)
	return n, err
}

// exitCode reports lost output, and turns a success into a failure for it.
func (o *checkedOutput) exitCode(code gate.ExitCode) gate.ExitCode {
	if o.err == nil {
		return code
	}
	complain(fmt.Errorf("the output is incomplete: %w.\nMake room on that disk, or send it elsewhere", o.err))
	return cmp.Or(code, gate.ExitUnknown)
}
