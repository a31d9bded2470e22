// Package text turns values into words, and makes words from the cluster safe to show.
package text

import (
	"regexp"
	"strings"
	"unicode"
)

// Only sequences that end properly are removed whole: an open one must not swallow the rest of the line.
var escapeSequence = regexp.MustCompile(`(?:\x1b\[|\x{9b})[0-9;:?]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`)

// Clean returns s as one line that a terminal can only print. Everything that rolltop shows passes through it.
func Clean(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	return strings.Map(printable, escapeSequence.ReplaceAllString(strings.ToValidUTF8(s, "�"), ""))
}

func printable(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	// Joiners and variation selectors go too, because terminals disagree about their width.
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}

// Excerpt returns s cleaned, with single spaces, and cut to at most limit characters.
func Excerpt(s string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(Clean(s)), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

var shellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Command joins arguments so that a POSIX shell reads each as one literal word.
func Command(arguments ...string) string {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = Clean(argument)
		if !shellWord.MatchString(words[i]) {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
