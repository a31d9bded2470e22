package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/rolltop/rolltop/kube"
)

// patterns name contexts, in any letter case.
type patterns []*regexp.Regexp

func (p patterns) match(context string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(context) })
}

// compileGlob lets a star match a slash too, since cloud providers put those in context names.
func compileGlob(glob string) *regexp.Regexp {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
	return regexp.MustCompile("(?i)^" + expression + "$")
}

func (s *settings) setContexts(name string, value *yaml.Node) error {
	list, ok := map[string]*patterns{"readonly": &s.readOnly, "protected": &s.protected}[fold(name)]
	if !ok {
		return fmt.Errorf("there is no setting contexts.%s: there are read-only and protected", name)
	}
	items, err := scalars(value)
	if err != nil {
		return err
	}
	for _, item := range items {
		for glob := range strings.Lines(item.Value) { // a | block has one on each line
			glob = strings.TrimSpace(glob)
			if err := s.checkGlob(glob); err != nil {
				return at(item, err)
			}
			*list = append(*list, compileGlob(glob))
		}
	}
	return nil
}

// A slip is a way of writing a pattern so that it guards nothing.
type slip struct {
	looksLike *regexp.Regexp
	advice    string
}

const notARegex = "looks like a regular expression: use * for anything and ? for one character"

var slips = []slip{
	{regexp.MustCompile(`,`), "has a comma in it: write several patterns as [a, b]"},
	{regexp.MustCompile(`^[\p{Pd}•]`), `starts with a dash: write each item of a list as "- NAME", with the space`},
	{regexp.MustCompile("[\\p{Pi}\\p{Pf}„`´]|^['\"]|['\"]$"), `has a stray quotation mark: use "straight ones"`},
	{regexp.MustCompile(`\p{Cf}`), "has an invisible character in it: type it again"},
	{regexp.MustCompile(`(?i)^(true|yes|on|all)$`), `is no context's name: list the contexts, or write "*" for all`},
	{regexp.MustCompile(`^\^|\$$|[|\\[]|^/.*/$`), notARegex},
}

// checkGlob refuses a pattern that was probably meant to match what it does not.
// A context may have any name, so a pattern that matches one is taken as it is written.
func (s *settings) checkGlob(glob string) error {
	matchesAContext := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(s.contexts(), pattern.MatchString)
	}
	if matchesAContext(compileGlob(glob)) {
		return nil
	}
	for _, slip := range slips {
		if slip.looksLike.MatchString(glob) {
			return fmt.Errorf("%q %s", glob, slip.advice)
		}
	}
	// What follows could also be right for another kubeconfig, so it is refused only where it makes a difference.
	separates := func(r rune) bool { return unicode.IsSpace(r) || r == ';' || r == '#' }
	for word := range strings.FieldsFuncSeq(glob, separates) {
		if strings.Trim(word, "*?") != "" && matchesAContext(compileGlob(word)) {
			return fmt.Errorf("%q is read as one name, so it does not match %s: %s", glob, word, howToList)
		}
	}
	asRegex, err := regexp.Compile("(?i)^" + glob + "$")
	if err == nil && strings.ContainsAny(glob, ".+({") && matchesAContext(asRegex) {
		return fmt.Errorf("%q %s", glob, notARegex)
	}
	return nil
}

const howToList = `write several as [a, b], or each on a line of its own after "- ", all indented alike`

// loadPolicy reads the settings and the kubeconfig, and applies what the first says of the cluster that is reached.
func (a *app) loadPolicy() (*settings, error) {
	s, err := a.settings()
	if err != nil {
		return nil, err
	}
	if err := a.load(); err != nil {
		return nil, err
	}
	s.policy = s.policyFor(a.config)
	a.readOnly = a.readOnly || s.policy.readOnly
	if s.policy.reason != "" {
		complain(errors.New(s.policy.reason))
	}
	return s, nil
}

// A policy is how a cluster is guarded.
type policy struct {
	readOnly, protected bool
	// reason is set if that is not because of the context's own name.
	reason string
}

// policyFor follows --cluster and --server to the contexts whose cluster they reach.
func (s *settings) policyFor(config *kube.Config) policy {
	p := policy{readOnly: s.readOnly.match(config.Context), protected: s.protected.match(config.Context)}
	redirect := config.Redirect
	if redirect == nil || p.readOnly {
		return p
	}
	const reaches = "%s reaches the cluster of context %s, which your config makes %s"
	if i := slices.IndexFunc(redirect.Contexts, s.readOnly.match); i >= 0 {
		p.readOnly, p.reason = true, fmt.Sprintf(reaches, redirect.Flag, redirect.Contexts[i], "read-only")
		return p
	}
	if i := slices.IndexFunc(redirect.Contexts, s.protected.match); i >= 0 && !p.protected {
		p.protected, p.reason = true, fmt.Sprintf(reaches, redirect.Flag, redirect.Contexts[i], "protected")
	}
	// One cluster can have several addresses.
	anyGuarded := slices.ContainsFunc(s.contexts(), slices.Concat(s.readOnly, s.protected).match)
	if len(redirect.Contexts) == 0 && anyGuarded && !p.protected {
		p.protected = true
		p.reason = redirect.Flag + " is no context's address and could be a guarded cluster, so it counts as protected"
	}
	return p
}
