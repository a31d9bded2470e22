package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/cli/config"
	"github.com/rolltop/rolltop/model/text"
)

// matchContexts returns the names that some patterns match, in the order of the patterns. Each must match, since a
// slip would leave a cluster out of a gate. where is what has the names.
func matchContexts(patterns, names []string, where string) (matched []string, err error) {
	for _, given := range patterns {
		globs := strings.Split(given, ",")
		if slices.Contains(names, given) {
			globs = []string{given}
		}
		for _, glob := range globs {
			found := contextsLike(strings.TrimSpace(glob), names)
			if len(found) == 0 {
				return nil, errNoSuchContext(glob, names, where)
			}
			known := func(name string) bool { return slices.Contains(matched, name) }
			matched = append(matched, slices.DeleteFunc(found, known)...)
		}
	}
	return matched, nil
}

func contextsLike(glob string, names []string) []string {
	if slices.Contains(names, glob) {
		return []string{glob}
	}
	pattern := config.Pattern(glob)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !pattern.MatchString(name) })
}

func errNoSuchContext(glob string, names []string, where string) error {
	return usage("no context in %s matches %q.\nThere is %s. In a pattern, * is anything and ? is one character",
		where, glob, text.List(names, 8))
}

// findContexts matches patterns against the kubeconfig.
func (g *globalFlags) findContexts(patterns []string) ([]string, error) {
	if flag := g.connection.ForOneCluster(); flag != "" {
		return nil, usage("%s is for one cluster, and each context has its own address and credentials.\n"+
			"Leave it out, or choose one with --context", flag)
	}
	names := g.connection.Contexts()
	if len(names) == 0 {
		_, err := g.connection.Load()
		return nil, unknown(cmp.Or(err, errors.New("the kubeconfig has no contexts.\nLeave out --contexts")))
	}
	return matchContexts(patterns, names, "the kubeconfig")
}

func errOneCluster(what string) error {
	return usage("%s never spans clusters, so it does not go with --contexts.\n"+
		"Run it for one at a time, with --context NAME", what)
}
