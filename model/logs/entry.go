package logs

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/rolltop/rolltop/model/requests"
	"github.com/rolltop/rolltop/model/text"
)

// A Level is how grave a line is. Recordings hold these names.
type Level string

// The levels.
const (
	Debug   Level = "debug"
	Info    Level = "info"
	Warning Level = "warn"
	Error   Level = "error"
)

// Troubled reports whether the level is a warning or worse.
func (l Level) Troubled() bool { return l == Warning || l == Error }

// Label puts the level before a message, unless it is an ordinary one or starts with it.
func (l Level) Label(message string) string {
	if !l.Troubled() || message == "" || strings.HasPrefix(strings.ToLower(message), string(l)) {
		return message
	}
	return strings.ToUpper(string(l)) + " " + message
}

var levelNames = map[string]Level{
	"trace": Debug, "trce": Debug, "trc": Debug, "debug": Debug, "debu": Debug, "dbug": Debug, "dbg": Debug,
	"verbose": Debug, "fine": Debug,
	"info": Info, "inf": Info, "information": Info, "notice": Info,
	"warn": Warning, "warning": Warning, "wrn": Warning,
	"error": Error, "erro": Error, "err": Error, "eror": Error, "fail": Error, "severe": Error, "crit": Error,
	"critical": Error, "alert": Error, "emerg": Error, "fatal": Error, "fata": Error, "ftl": Error, "panic": Error,
	"dpanic": Error,
}

// An Entry is what a line says, whatever its format.
type Entry struct {
	Level Level
	// Stated says that the line names its level. Otherwise the level is inferred from its words.
	Stated bool
	Request
	// Message leaves out the time and the level.
	Message string
	// trace is a stack trace that a field of the line holds.
	trace string
}

// Failed reports whether the line is an error or a 5xx.
func (e Entry) Failed() bool { return e.Level == Error || e.Status >= 500 }

// Read understands JSON, logfmt, klog, access logs, and text with or without a level.
func Read(line string) Entry {
	line = strings.TrimSpace(line)
	if strings.Contains(line, "\x1b") {
		line = text.Clean(line)
	}
	entry := readFormat(line)
	if entry.Status == 0 {
		entry = withRequest(entry)
	}
	switch {
	case entry.Stated:
	case entry.Status != 0:
		entry.Level = Info // the status says it all, whatever words the path has
	default:
		entry.Level = inferLevel(entry.Message)
	}
	return entry
}

var (
	klogHeader = regexp.MustCompile(`^([IWEF])\d{4} [\d:.]+ +\d+ \S+\] `)
	klogLevels = map[string]Level{"I": Info, "W": Warning, "E": Error, "F": Error}
	timePrefix = regexp.MustCompile(`^\[?(\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*(Z| ?[+-][\d:]{4,5})?\]?\s*`)
)

func readFormat(line string) Entry {
	if strings.HasPrefix(line, `{"`) || strings.HasPrefix(line, `{ "`) {
		return jsonFields(line).entry(line)
	}
	line = line[len(timePrefix.FindString(line)):]
	pairs := logfmtFields(line)
	if header := klogHeader.FindStringSubmatch(line); header != nil {
		return Entry{Level: klogLevels[header[1]], Stated: true, Request: pairs.request(), Message: line[len(header[0]):]}
	}
	if level, message := levelInHeader(line); level != "" {
		return Entry{Level: level, Stated: true, Request: pairs.request(), Message: message}
	}
	return pairs.entry(line)
}

// levelInHeader finds a level among the time, thread and logger that a line starts with, but not in a sentence.
func levelInHeader(line string) (level Level, message string) {
	const headerWords = 10
	proseWords := 0
	for end, count := 0, 0; count < headerWords && proseWords < 2; count++ {
		var start int
		start, end = nextWord(line, end)
		before, word, after := line[:start], line[start:end], line[end:]
		if word == "" || requests.IsMethod(word) || strings.HasSuffix(before, "=") {
			break
		}
		named := levelNames[strings.ToLower(word)]
		if named != "" && standsAsLevel(before, word, after) {
			return named, strings.TrimLeft(after, "]>):|- \t")
		}
		if word == strings.ToLower(word) && standsAlone(before, after) {
			proseWords++
		}
	}
	return "", line
}

// nextWord returns the bounds of the first run of ASCII letters at or after from.
func nextWord(line string, from int) (start, end int) {
	isLetter := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
	start = from
	for start < len(line) && !isLetter(line[start]) {
		start++
	}
	end = start
	for end < len(line) && isLetter(line[end]) {
		end++
	}
	return start, end
}

func standsAlone(before, after string) bool {
	return (before == "" || endsInAny(before, " \t")) && startsWithAny(after, " \t")
}

func standsAsLevel(before, word, after string) bool {
	first := !strings.ContainsFunc(before, unicode.IsLower)
	switch {
	case endsInAny(before, "[:<") && startsWithAny(strings.TrimLeft(after, " "), "]>"):
		return true
	case word == strings.ToUpper(word):
		return !endsInAny(before, `/_"'`) && startsWithAny(after, " \t:]|[")
	case levelNames[strings.ToLower(word)] == Error: // "error rate is low" is a sentence
		return first && startsWithAny(after, ":\t")
	}
	return first && startsWithAny(after, ":\t ")
}

func startsWithAny(s, characters string) bool { return s != "" && strings.Contains(characters, s[:1]) }

func endsInAny(s, characters string) bool {
	return s != "" && strings.Contains(characters, s[len(s)-1:])
}

var (
	exception = regexp.MustCompile(`^(Exception in thread \S+ |Unhandled exception\. |Caused by: )?` +
		`[\w.:$]*(Error|Exception)\b( \[\w+\])?(: |$)`)
	// These are tried on lower case, and only on a line that has one of troubleWords: most lines have none.
	troubleWords = []string{
		"err", "fail", "unable", "cannot", "can't", "could", "refused", "denied", "no such", "time", "panic", "fatal",
		"exception", "deprecat", "retry",
	}
	plainFailure = regexp.MustCompile(`(^|[ :])(error|exception|panic|fatal|failed|failure): +[^\d\s]|` +
		`^error \w+ing\b.*: |\b(failed|unable) to \w|connection refused|(permission|access) denied|no such host|` +
		`\b(cannot|can't|could ?n[o']t) (connect|reach|write|open|load|send)|panic serving|` +
		`(unhandled|uncaught) (exception|error)`)
	plainConcern = regexp.MustCompile(`\b(failed|cannot|can't|could ?n[o']t|timed out|refused|` +
		`denied|deprecated|retrying)\b`)
	allIsWell = regexp.MustCompile(`\b(0|no|zero|without) (err|fail)|` +
		`\b(err(or)?|fail(ed|ure))s?"?[=:] *"?(0|nil|<nil>|null|none|false|\[\])(\W|$)`)
)

func inferLevel(message string) Level {
	lower := strings.ToLower(message)
	switch {
	case !containsAny(lower, troubleWords) || allIsWell.MatchString(lower):
		return Info
	case exception.MatchString(message) || plainFailure.MatchString(lower):
		return Error
	case plainConcern.MatchString(lower):
		return Warning
	}
	return Info
}

func containsAny(s string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}
