package config

import (
	"fmt"
	"slices"

	"github.com/rolltop/rolltop/kube"
)

// A Guard is how the config limits actions on a cluster.
type Guard struct {
	ReadOnly, Protected bool
	// Reason is set if that is not because of the context's own name.
	Reason string
}

// GuardFor returns the guard of a context. If --cluster or --server redirects the context, the guards of the contexts
// whose cluster that reaches apply too. redirect is nil otherwise.
func (c *Config) GuardFor(context string, redirect *kube.Redirect) Guard {
	g := Guard{ReadOnly: c.readOnly.match(context), Protected: c.protected.match(context)}
	if redirect == nil || g.ReadOnly {
		return g
	}
	const reaches = "%s reaches the cluster of context %s, which your config makes %s"
	if i := slices.IndexFunc(redirect.Contexts, c.readOnly.match); i >= 0 {
		g.ReadOnly, g.Reason = true, fmt.Sprintf(reaches, redirect.Flag, redirect.Contexts[i], "read-only")
		return g
	}
	if i := slices.IndexFunc(redirect.Contexts, c.protected.match); i >= 0 && !g.Protected {
		g.Protected, g.Reason = true, fmt.Sprintf(reaches, redirect.Flag, redirect.Contexts[i], "protected")
	}
	// One cluster can have several addresses.
	anyGuarded := slices.ContainsFunc(c.contexts(), slices.Concat(c.readOnly, c.protected).match)
	if len(redirect.Contexts) == 0 && anyGuarded && !g.Protected {
		g.Protected = true
		g.Reason = redirect.Flag + " is no context's address and could be a guarded cluster, so it counts as protected"
	}
	return g
}
