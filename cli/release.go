package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/store"
)

const releasePrefix = "release/"

func isReleaseWord(word string) bool {
	return strings.EqualFold(word, "release") || strings.EqualFold(word, "releases")
}

// parseReleases takes release/NAME, or release NAME, out of the arguments. The word alone may be a workload's name.
func parseReleases(arguments []string) (names, others []string, err error) {
	allReleases := len(arguments) > 1 && isReleaseWord(arguments[0])
	if allReleases {
		arguments = arguments[1:]
	}
	for _, argument := range arguments {
		word, name, slashed := strings.Cut(argument, "/")
		if !slashed && allReleases {
			name = argument
		} else if !slashed || !isReleaseWord(word) {
			others = append(others, argument)
			continue
		}
		name = strings.ToLower(name)
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return nil, nil, usage("%q is not the name of a release.\nWrite it as release/shop", argument)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, others, nil
}

var errReleaseAndMore = usage("a release is taken whole, so it cannot go with workloads, -l or -f.\n" +
	"Leave out one of them")

// missingRelease says why a listed snapshot lacks a release.
func (c *cluster) missingRelease(ctx context.Context, s *store.Snapshot, name string) error {
	everything := model.Ref{Namespace: s.Scope.Namespace}
	if err := c.client.Missing(ctx, s, everything); err != nil {
		return err
	}
	step := "A release is known by the marks that Helm, Argo CD or Flux leave on its workloads. Try -n or -A."
	names := c.client.ReleaseNames(ctx, s.Scope.Namespace)
	if near := text.Nearest(name, names); len(near) > 0 {
		step = "Did you mean " + releasePrefix + strings.Join(near, " or "+releasePrefix) + "?"
	} else if len(names) > 0 {
		step = "There is " + text.List(names, 8) + "."
	}
	where := cmp.Or(s.Scope.Namespace, "any namespace")
	return fmt.Errorf("no rollout in %s belongs to %s%s.\n%s", where, releasePrefix, name, step)
}

// misplacedRelease says that a release is in another namespace than the context's own, where none was named. A deploy
// must not go ahead unwatched on that.
func (c *cluster) misplacedRelease(ctx context.Context, scope store.Scope) error {
	if c.unusable != nil || c.config.NamespaceGiven || scope.Namespace == "" || len(scope.Releases) == 0 {
		return nil //nolint:nilerr // the wait reports a cluster that cannot be used
	}
	if c.client.Connect(ctx) != nil {
		return nil //nolint:nilerr // and one that cannot be reached
	}
	here := c.client.Releases(ctx, scope.Namespace)
	for _, name := range scope.Releases {
		if len(here[name]) > 0 {
			continue
		}
		if elsewhere := c.client.Releases(ctx, "")[name]; len(elsewhere) > 0 {
			return fmt.Errorf("%s%s is in %s, and not in %s, so the command was not run.\nName the namespace that it deploys to with -n",
				releasePrefix, name, text.List(elsewhere, 3), scope.Namespace)
		}
	}
	return nil
}
