package logs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	noise = regexp.MustCompile(`^exit status \d|npm (ERR!|error)|(?i)\b(0|no) errors?\b`)
	// property is a line of an object that is printed over several, such as the error that Node dies of.
	property    = regexp.MustCompile(`^\s+['"]?[\w$]+['"]?: (.*[,{\[]|'.*'|".*"|\d+|undefined|null|true|false)$`)
	usageStart  = regexp.MustCompile(`(?i)^usage\b( of \S+)?:`)
	usageHeader = regexp.MustCompile(`^[A-Za-z][A-Za-z ]{0,30}:$|^(Use|Run|Try|See) .*help`)

	countsErrors = regexp.MustCompile(`\d+ (validation )?errors? (for \w+|occurred:?)$`)
	unfinished   = regexp.MustCompile(`[:,]$| (the|a|an|of|to|because|but|and|or|is|was|with|by)$`)
	elaborates   = regexp.MustCompile(`\b(DETAIL|Reason|Details?): `)

	// A symptom says that the program gave up, and a root says what it was up against.
	symptom = regexp.MustCompile(`(?i)timed? ?out|deadline exceeded|context canceled|giving up|gave up|exiting|` +
		`shutting down|aborting|(retries|attempts) (exceeded|exhausted|reached)|after \d+ (retries|attempts|tries)|` +
		`failed to (boot|start)\W*$|(startup|start-up) failed\W*$`)
	root = regexp.MustCompile(`(?i)forbidden|unauthorized|denied|refused|no such|not found|does not exist|x509|` +
		`authentication failed|no matches for|unreachable|invalid|not permitted`)
	address = regexp.MustCompile(`[a-z][\w.-]*:\d{2,5}\b|\d+\.\d+\.\d+\.\d+`)
	source  = regexp.MustCompile(`\.\w{2,4}:\d+`)
)

// Telling picks the one among the recent statements that most likely explains a failure. It need not be the last:
// stdout and stderr interleave. changed are words that the release brought, such as a new flag or host.
func Telling(lines []string, recent int, changed ...string) string {
	said := statements(lines)
	said = said[max(0, len(said)-recent):]
	if len(said) == 0 && len(lines) > 0 { // better a frame than "it logs nothing"
		return lines[len(lines)-1]
	}
	best, bestScore := "", 0
	for _, statement := range said {
		if score := score(statement, changed); score >= bestScore {
			best, bestScore = statement, score
		}
	}
	if onlySymptom(best) {
		if cause := rootAmong(said, changed); cause != "" {
			best = cause
		}
	}
	return unwrapJSON(best)
}

// score lets a complaint about what has changed outrank one that is a step graver, but not a fatal one.
func score(statement string, changed []string) int {
	rating := Trouble(statement)
	if entry := Read(statement); entry.Stated && !entry.Level.Troubled() {
		rating = min(rating, 2) // "INFO fatal errors will be reported"
	}
	if rating > 1 && mentions(statement, changed) {
		return 2*rating + 3
	}
	return 2 * rating
}

func mentions(statement string, words []string) bool {
	lower := strings.ToLower(statement)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, strings.ToLower(word)) })
}

// onlySymptom is false for a timeout that names whom it waited for.
func onlySymptom(statement string) bool {
	return symptom.MatchString(statement) && !root.MatchString(statement) &&
		!address.MatchString(source.ReplaceAllString(Read(statement).Message, ""))
}

// rootAmong returns the reason that is given most often. One mention counts if it is an error, or about the change.
func rootAmong(said, changed []string) (best string) {
	weights, bestWeight := map[string]int{}, 2
	for _, statement := range said {
		entry := Read(statement)
		if !root.MatchString(entry.Message) || entry.Status/100 == 4 && !entry.Level.Troubled() {
			continue
		}
		template := Template(entry.Message)
		weights[template]++
		weight := weights[template]
		if entry.Level == Error {
			weight++
		}
		if mentions(statement, changed) {
			weight += len(said)
		}
		if weight >= bestWeight {
			best, bestWeight = statement, weight
		}
	}
	return best
}

// statements drops traces, usage text and decoration, and joins each line with those that finish its sentence.
func statements(lines []string) (said []string) {
	lines = slices.DeleteFunc(withoutUsage(lines), func(line string) bool {
		return noise.MatchString(line) || closingHint.MatchString(line) && len(lines) > 1 || property.MatchString(line) || !strings.ContainsFunc(line, unicode.IsLetter)
	})
	const mostLines = 3
	for len(lines) > 0 {
		statement := lines[0]
		lines = lines[1:]
		if inTrace(statement) {
			continue
		}
		owed, troubled := 0, Trouble(statement) > 1
		if block, rest := takeBlock(statement, lines); troubled && block != "" {
			said, lines = append(said, block), rest
			continue
		}
		if countsErrors.MatchString(statement) {
			statement, owed = strings.TrimSuffix(statement, ":")+":", 2
		}
		for joined := 1; joined < mostLines && len(lines) > 0; joined++ {
			if strings.HasSuffix(statement, ":") {
				lines = skipTrace(lines)
			}
			if len(lines) == 0 || joined > owed && !finishes(statement, lines[0], troubled) {
				break
			}
			statement += " " + strings.TrimSpace(lines[0])
			lines = lines[1:]
		}
		said = append(said, strings.TrimSuffix(statement, " {"))
	}
	return said
}

func skipTrace(lines []string) []string {
	for len(lines) > 0 && inTrace(lines[0]) {
		lines = lines[1:]
	}
	return lines
}

func finishes(statement, next string, troubled bool) bool {
	switch {
	case strings.HasSuffix(statement, ":"):
		return true
	case !troubled || inTrace(next) || indented(statement):
		return false
	case elaborates.MatchString(next):
		return true
	}
	return (indented(next) || unfinished.MatchString(statement)) && !Read(next).Stated
}

// withoutUsage drops the help that a program prints with a complaint about its arguments.
func withoutUsage(lines []string) (kept []string) {
	var usage []string
	for _, line := range lines {
		line = strings.TrimRight(line, " \r")
		helps := len(usage) > 0 && (line == "" || indented(line) || usageHeader.MatchString(line) || isProse(line))
		if helps || usageStart.MatchString(line) {
			usage = append(usage, line)
		} else {
			kept, usage = append(kept, line), nil
		}
	}
	if len(kept) == 0 && len(usage) > 0 {
		return usage[:1]
	}
	return kept
}

// isProse is true of a sentence of a manual. A complaint has a colon, or starts with what is wrong.
func isProse(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return strings.HasSuffix(line, ".") && !strings.Contains(line, ":") && Trouble(first) == 0
}
