package mask

import (
	"regexp"
	"strings"
)

var (
	// directives take a password in a server's config file.
	directives = setOf(`requirepass masterauth auth_pass`)
	// Sentences can have a credential after a word with one of these endings.
	passwordEndings   = []string{"password", "passphrase", "_pass", "identified by"}
	credentialEndings = []string{"token", "_secret", "_key", "client secret", "api key", "access key"}
	// filler is what may stand between the two.
	filler = regexp.MustCompile(`^( for (user )?\S+?(: | is )| (is|to):? )?[ |(\[]*`)
)

const longestFiller = 100

// spokenAfter finds a credential with no separator before it: "Bearer x", "password is x", SQL's PASSWORD 'x'.
func spokenAfter(line string, label span) (value, bool) {
	word := line[label.from:label.to]
	if byteAt(line, label.to) != ' ' || len(word) < len("by") {
		return value{}, false
	}
	isScheme := word == "Bearer" || word == "bearer" || word == "Basic"
	isPassword := follows(line, label.to, passwordEndings...)
	if !isScheme && !isPassword && !directives[word] && !follows(line, label.to, credentialEndings...) {
		return value{}, false
	}
	from := label.to + len(filler.FindString(line[label.to:min(label.to+longestFiller, len(line))]))
	v, isNext := valueAt(line, from), !strings.HasPrefix(line[label.to:], " for ")
	switch {
	case len(v.text) > longestExamined:
		return v, true
	case isHarmless(v.text), follows(line, label.from, "unexpected ", "unrecognized "): // a parser's token
		return v, false
	case isScheme:
		return v, len(v.text) >= shortestKnown && !isWord(v.text) && !strings.Contains(v.text, `="`)
	case directives[word], isPassword && isNext && (v.quoted || isConfigLine(line, label, v)):
		return v, true
	}
	return v, looksMadeUp(v.text) || looksRandom(v.text)
}

// isConfigLine is true of a line of .netrc, and of one that has only a name and its value.
func isConfigLine(line string, label span, v value) bool {
	isCapitalised := isUpper(line[label.from]) && isLower(line[label.to-1])
	isStatement := isCapitalised || strings.HasSuffix(v.text, "ed") || v.text == "reset"
	fillsLine := skip(line, 0, isSpace) == label.from && v.to == len(line)
	return strings.HasPrefix(line, "machine ") || fillsLine && !isStatement
}
