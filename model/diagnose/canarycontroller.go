package diagnose

import (
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
)

var causeSpecInvalid = declare(Cause{
	ID: "spec-invalid", Stage: Controlling, Grace: 10 * time.Second,
	Meaning: "A canary's controller rejects its spec, as when a Service or an analysis template that it names is missing.",
	Fix:     "Correct the spec, or create what it names.",
})

// specInvalid finds a canary whose controller will not act on its spec.
func specInvalid(f *facts) *finding {
	c := f.Canary
	if c == nil || c.Invalid.Message == "" {
		return nil
	}
	x := causeSpecInvalid.found(c.Invalid.Since, "its spec is invalid", c.Tool+" will not act on it: "+quote(c.Invalid.Message))
	x.cite("status of "+f.String(), c.Invalid.Message)
	if f.New != nil {
		x.DoubtUndo("Undo will likely not help: it takes back only the pod template.")
	}
	return x
}

// suspectController completes a finding that a canary's controller does not act. Unlike those of Kubernetes, it has no
// Lease that would tell whether it is running.
func (f *facts) suspectController(x *finding) *finding {
	program := strings.ToLower(strings.ReplaceAll(f.Canary.Tool, " ", "-"))
	x.quiet, x.fix = true, "Check that the controller of "+f.Canary.Tool+" is running, and read its log."
	x.suggest(model.Command{"get", "pods", "-A", "-l", "app.kubernetes.io/name=" + program})
	return x
}
