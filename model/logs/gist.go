package logs

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Gist is what a reader wants of a line.
type Gist struct {
	Entry
	// Structured says that the line is JSON or logfmt, so that Message stands for it. Time is zero if it has none.
	Structured bool
	Time       time.Time
	// Trace is the stack trace that a field of a structured line holds.
	Trace []string
	// Frame says that the line is a part of a stack trace, and Probe that it is a request from the kubelet.
	Frame, Probe bool
}

var (
	timeValue  = regexp.MustCompile(`(?:^|[{,\s])"?(?:time|ts|@?timestamp)"?[:=] ?"?([^",\s}]+)`)
	logfmtLine = regexp.MustCompile(`^(time|ts|level|lvl)=`)
	// libraryFrame has the places in which languages keep code that is not the program's own.
	libraryFrame = regexp.MustCompile(`-packages/|/lib/python|node_modules/|\bnode:|/pkg/mod/|/go/src/|/gems/|/vendor/|` +
		`\bat (java|javax|jakarta|jdk|sun|com\.sun|org\.(springframework|apache|eclipse)|io\.netty|System|Microsoft)\.`)
)

// GistOf reads a line for showing it.
func GistOf(line string) Gist {
	g := Gist{Entry: Read(line), Probe: strings.Contains(line, "kube-probe/")}
	g.Frame = strings.TrimSpace(line) != "" && inTrace(line)
	g.Structured = (strings.HasPrefix(line, "{") || logfmtLine.MatchString(line)) && g.Message != strings.TrimSpace(line)
	if !g.Structured {
		return g
	}
	if g.trace != "" {
		g.Trace = strings.Split(strings.TrimRight(g.trace, "\n"), "\n")
	}
	if written := timeValue.FindStringSubmatch(line); written != nil {
		g.Time = parseTime(written[1])
	}
	return g
}

// parseTime reads RFC 3339, and seconds or milliseconds since 1970. It gives zero for anything else.
func parseTime(written string) time.Time {
	const firstInSeconds, firstInMilliseconds = 1e9, 1e12
	switch number, _ := strconv.ParseFloat(written, 64); {
	case number >= firstInMilliseconds:
		return time.UnixMilli(int64(number))
	case number >= firstInSeconds:
		return time.Unix(int64(number), 0)
	}
	parsed, _ := time.Parse(time.RFC3339, written)
	return parsed
}

// LibraryFrames counts the lines, and the frames, of libraries at the start of a stack trace. Python follows each
// frame with its source, further in.
func LibraryFrames(trace []string) (lines, frames int) {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for lines < len(trace) && libraryFrame.MatchString(trace[lines]) {
		frame := trace[lines]
		for lines++; lines < len(trace) && indent(trace[lines]) > indent(frame); {
			lines++
		}
		frames++
	}
	return lines, frames
}
