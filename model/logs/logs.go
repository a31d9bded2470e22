// Package logs finds the lines of a container's log that tell most.
package logs

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rolltop/rolltop/model/text"
)

// The signs of a line that explains a failure, the strongest last. An exception outranks the errors of whatever
// then cleans up after it.
var signs = []*regexp.Regexp{
	regexp.MustCompile(`(?i)\bwarn|waiting|retry`),
	regexp.MustCompile(`(?i)\b(fail(ed|ure|s)?|cannot|can't|could ?n[o']t|unable|denied|refused|invalid|missing|not found|not defined|no such|unknown|unrecognized|timed? ?out|required)\b`),
	regexp.MustCompile(`(?i)\berr(or)?\b|\w(error|exception)\b|^E\d{4} `),
	regexp.MustCompile(`^(Exception in thread \S+ |Unhandled exception\. )?[\w.:]*\w(Error|Exception)\b( \[\w+\])?: `),
	regexp.MustCompile(`(?i)\b(fatal|panic(ked)?|emerg|crit(ical)?|segmentation fault|caused by)\b|^F\d{4} |^Description: `),
}

var (
	// frame matches the lines of stack traces, and of the list of options that follows a bad flag.
	frame = regexp.MustCompile(`^\s+(at |File "|raise |throw |from |\.\.\. \d+|/|\S+:\d+( \+0x.*)?$)|^goroutine \d|^created by |^[\w./()*\[\]{}%-]+\(.*\)$|^Traceback|` +
		`^\.\.\.\d* ?\w* frames elided|^(r[a-z0-9]{1,5}|[cfg]s|lr|sp|pc|fault) +0x[0-9a-f]+$|^\s+--?[a-zA-Z][\w.-]*([ ,=]|$)|^    \t`)
	noise     = regexp.MustCompile(`^exit status \d|npm (ERR!|error)|(?i)\b(0|no) errors?\b`)
	counts    = regexp.MustCompile(`\d+ (validation )?errors? (for \w+|occurred:?)$`)
	listening = regexp.MustCompile(`(?i)\b(listen(ing)?|running|serving|started|bound|binding)\b.*(\bport\b\D{0,6}|(\d\.\d+|[a-z\] ]):)\d{2,5}\b(/|[^:.\d]|\.?$)`)
)

func inTrace(line string) bool { return strings.TrimSpace(line) == "" || frame.MatchString(line) }

// OnlyTrace reports whether lines are nearly all stack trace, with no word on why.
func OnlyTrace(lines []string) bool {
	said := statements(lines)
	return len(said) < len(lines)/20 && !slices.ContainsFunc(said, func(statement string) bool { return Trouble(statement) > 0 })
}

// ShortenTraces keeps the first lines of each stack trace, and says how many it has left out.
func ShortenTraces(lines []string, most int) (kept []string) {
	for len(lines) > 0 {
		length := slices.IndexFunc(lines, func(line string) bool { return !inTrace(line) })
		if length < 0 {
			length = len(lines)
		}
		length = max(length, 1)
		if kept = append(kept, lines[:min(length, most)]...); length > most {
			kept = append(kept, fmt.Sprintf("  ... %d more such lines, left out by rolltop", length-most))
		}
		lines = lines[length:]
	}
	return kept
}

// Trouble rates a line, from zero for one that shows none.
func Trouble(line string) (rating int) {
	line = text.Clean(line)
	for i, sign := range signs {
		if sign.MatchString(line) {
			rating = i + 1
		}
	}
	return rating
}

// Telling picks the one among the recent statements that most likely explains a failure. It need not be the last:
// stdout and stderr interleave.
func Telling(lines []string, recent int) (best string) {
	said := statements(lines)
	bestRating := 0
	for _, statement := range said[max(0, len(said)-recent):] {
		if rating := Trouble(statement); rating >= bestRating {
			best, bestRating = statement, rating
		}
	}
	if best == "" && len(lines) > 0 { // better a frame than "it logs nothing"
		best = lines[len(lines)-1]
	}
	return unwrapJSON(best)
}

// statements drops traces and decoration, and joins a heading with what it introduces.
func statements(lines []string) (said []string) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return inTrace(line) || noise.MatchString(line) || !strings.ContainsFunc(line, unicode.IsLetter)
	})
	for i := 0; i < len(lines); i++ {
		statement, more := strings.TrimRight(lines[i], " \r"), 0
		if counts.MatchString(statement) {
			statement, more = strings.TrimSuffix(statement, ":")+":", 2
		} else if strings.HasSuffix(statement, ":") {
			more = 1
		}
		for ; more > 0 && i+1 < len(lines); more-- {
			i++
			statement += " " + strings.TrimSpace(lines[i])
		}
		said = append(said, statement)
	}
	return said
}

// Listening returns the lines in which a server says where it listens.
func Listening(lines []string) (found []string) {
	for _, line := range lines {
		if listening.MatchString(line) && Trouble(line) == 0 {
			found = append(found, unwrapJSON(line))
		}
	}
	return found
}

func unwrapJSON(line string) string {
	var entry struct{ Msg, Message, Error, Err string }
	if json.Unmarshal([]byte(line), &entry) != nil || entry.Msg+entry.Message == "" {
		return line
	}
	return text.Join(": ", entry.Msg, entry.Message, entry.Error, entry.Err)
}
