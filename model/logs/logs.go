// Package logs reads containers' logs: what each line says, which lines say the same, and which tells most.
package logs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rolltop/rolltop/model/text"
)

// The signs of a line that explains a failure, the strongest last. An exception outranks the errors of whatever
// then cleans up after it.
var signs = []*regexp.Regexp{
	regexp.MustCompile(`(?i)\bwarn|waiting|retry`),
	regexp.MustCompile(`(?i)\b(fail(ed|ure|s)?|cannot|can't|could ?n[o']t|unable|denied|refused|forbidden|` +
		`unauthorized|invalid|missing|not found|not defined|no such|unknown|unrecognized|timed? ?out|required)\b`),
	regexp.MustCompile(`(?i)\berr(or)?\b|\w(error|exception)\b|^E\d{4} `),
	regexp.MustCompile(`^(Exception in thread \S+ |Unhandled exception\. )?[\w.:]*\w(Error|Exception)\b( \[\w+\])?: `),
	regexp.MustCompile(`(?i)\b(fatal|panic(ked)?|emerg|crit(ical)?|segmentation fault|caused by)\b|` +
		`^F\d{4} |^Description: `),
}

var (
	// frame matches the lines of stack traces, and of the list of options that follows a bad flag.
	frame = regexp.MustCompile(`^(?:\s+(at |File "|raise |throw |from |\.\.\. \d+|/|\S+:\d+( \+0x.*)?$)|` +
		`goroutine \d|created by |[\w./()*\[\]{}%-]+\(.*\)$|Traceback|\.\.\.\d* ?\w* frames elided|` +
		`(r[a-z0-9]{1,5}|[cfg]s|lr|sp|pc|fault) +0x[0-9a-f]+$|\s+--?[a-zA-Z][\w.-]*([ ,=]|$)|    \t)`)
	listening = regexp.MustCompile(`(?i)\b(listen(ing)?|running|serving|started|bound|binding)\b.*` +
		`(\bport\b\D{0,6}|(\d\.\d+|[a-z\] ]):)\d{2,5}\b(/|[^:.\d]|\.?$)`)
)

func inTrace(line string) bool { return strings.TrimSpace(line) == "" || frame.MatchString(line) }

// OnlyTrace reports whether lines are nearly all stack trace, with no word on why.
func OnlyTrace(lines []string) bool {
	said := statements(lines)
	troubled := func(statement string) bool { return Trouble(statement) > 0 }
	return len(said) < len(lines)/20 && !slices.ContainsFunc(said, troubled)
}

// ShortenTraces keeps the first lines of each stack trace, and says how many it has left out.
func ShortenTraces(lines []string, most int) (kept []string) {
	for len(lines) > 0 {
		length := slices.IndexFunc(lines, func(line string) bool { return !inTrace(line) })
		if length < 0 {
			length = len(lines)
		}
		length = max(length, 1)
		kept = append(kept, lines[:min(length, most)]...)
		if length > most {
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

// Listening returns the lines in which a server says where it listens.
func Listening(lines []string) (found []string) {
	for _, line := range lines {
		if listening.MatchString(line) && Trouble(line) == 0 {
			found = append(found, unwrapJSON(line))
		}
	}
	return found
}

// unwrapJSON returns the message of a line of JSON, and any other line as it is.
func unwrapJSON(line string) string {
	if !strings.HasPrefix(line, "{") {
		return line
	}
	return jsonFields(line).entry(line).Message
}
