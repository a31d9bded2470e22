package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// patterns name contexts, in any letter case.
type patterns []*regexp.Regexp

func (p patterns) match(context string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return pattern.MatchString(context) })
}

// Pattern compiles a pattern of context names. A star matches a slash too, since cloud providers put those in names.
func Pattern(glob string) *regexp.Regexp {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob))
	return regexp.MustCompile("(?i)^" + expression + "$")
}

func (c *Config) addPatterns(list *patterns, value yaml.Node) error {
	return eachItem(value, func(item string) error {
		for glob := range strings.Lines(item) { // a | block has one on each line
			glob = strings.TrimSpace(glob)
			if err := c.checkGlob(glob); err != nil {
				return err
			}
			*list = append(*list, Pattern(glob))
		}
		return nil
	})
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
func (c *Config) checkGlob(glob string) error {
	matchesAContext := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(c.contexts(), pattern.MatchString)
	}
	if matchesAContext(Pattern(glob)) {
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
		if strings.Trim(word, "*?") != "" && matchesAContext(Pattern(word)) {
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
