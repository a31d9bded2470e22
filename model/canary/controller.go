package canary

import (
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/diagnose"
)

var causeSpecInvalid = diagnose.Declare(diagnose.Cause{
	ID: "spec-invalid", Stage: diagnose.Controlling, Grace: 10 * time.Second,
	Meaning: "A canary's controller rejects its spec, as when a Service or an analysis template that it names is missing.",
	Fix:     "Correct the spec, or create what it names.",
})

// SpecInvalid finds a canary whose controller will not act on its spec.
func SpecInvalid(pass *diagnose.Pass) *diagnose.Finding {
	c := pass.Canary
	if c == nil || c.Invalid.Message == "" {
		return nil
	}
	x := causeSpecInvalid.Found(c.Invalid.Since, "its spec is invalid",
		c.Tool+" will not act on it: "+diagnose.Quote(c.Invalid.Message))
	x.Cite("status of "+pass.String(), c.Invalid.Message)
	if pass.New != nil {
		x.DoubtUndo("Undo will likely not help: it takes back only the pod template.")
	}
	return x
}

// SuspectController completes a finding that a canary's controller does not act. Unlike those of Kubernetes, it has no
// Lease that would tell whether it is running.
func SuspectController(pass *diagnose.Pass, x *diagnose.Finding) *diagnose.Finding {
	program := strings.ToLower(strings.ReplaceAll(pass.Canary.Tool, " ", "-"))
	x.Quiet, x.Fix = true, "Check that the controller of "+pass.Canary.Tool+" is running, and read its log."
	x.Suggest(model.Command{"get", "pods", "-A", "-l", "app.kubernetes.io/name=" + program})
	return x
}
