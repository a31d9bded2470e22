package logs

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

const (
	maxExample    = 400
	maxTraceLines = 60
	sameEntryTime = time.Second
)

// An Event is an entry, and the lines that it takes up: a stack trace belongs to the line before it.
type Event struct {
	Entry
	Lines []Line
	// reason is the innermost exception in the lines after the first.
	reason string
}

// Events groups lines into entries. Every line is in one.
func Events(lines []Line) (events []Event) {
	for i, line := range lines {
		if len(events) > 0 && events[len(events)-1].continuesWith(line) {
			last := &events[len(events)-1]
			endsTrace := last.endsPythonTraceWith(line)
			last.Lines = lines[i-len(last.Lines) : i+1]
			firstIndented := len(last.Lines) == 2 && indented(line.Text) && !inTrace(line.Text)
			if exception.MatchString(line.Text) || firstIndented || endsTrace {
				last.reason = line.Text
			}
			continue
		}
		entry := Read(line.Text)
		switch {
		case strings.HasPrefix(line.Text, pythonTrace):
			entry = Entry{Level: Error}
		case indented(line.Text) && inTrace(line.Text): // the rest of a trace whose start was not read
			entry = Entry{Level: Debug, Message: entry.Message}
		}
		events = append(events, Event{Entry: entry, Lines: lines[i : i+1]})
	}
	return events
}

const pythonTrace = "Traceback (most recent call last)"

func indented(line string) bool { return startsWithAny(line, " \t") }

func (e *Event) continuesWith(line Line) bool {
	previous := e.Lines[len(e.Lines)-1]
	switch {
	case line.Time.Sub(previous.Time) > sameEntryTime:
		return false
	case line.Text == "" || strings.HasPrefix(line.Text, "Caused by: "):
		return true
	case indented(line.Text):
		return !Read(line.Text).Stated // some formats pad the level
	case e.Level == Info: // a trace after an ordinary line is news of its own
		return false
	case e.endsPythonTraceWith(line) || e.reason != "" && databaseDetail.MatchString(line.Text):
		return true
	case exception.MatchString(line.Text): // it follows the line that reports it
		return len(e.Lines) == 1 && e.Stated && !exception.MatchString(previous.Text)
	case strings.HasPrefix(line.Text, pythonTrace):
		return len(e.Lines) == 1 || previous.Text == ""
	}
	return strings.HasPrefix(line.Text, "During handling of") || strings.HasPrefix(line.Text, "The above exception") ||
		e.Level == Error && inTrace(line.Text)
}

func (e *Event) endsPythonTraceWith(line Line) bool {
	return indented(e.Lines[len(e.Lines)-1].Text) && pythonException.MatchString(line.Text) && !Read(line.Text).Stated &&
		slices.ContainsFunc(e.Lines, func(line Line) bool { return strings.HasPrefix(line.Text, pythonTrace) })
}

// example is the event's message, from lines that are masked before they are taken apart or cut.
func (e *Event) example() string {
	message := ""
	if e.Message != "" {
		message = Read(mask.Text(e.Lines[0].Text)).Message
	}
	reason := strings.TrimPrefix(strings.TrimSpace(mask.Text(e.reason)), "Caused by: ")
	return text.Excerpt(mask.Text(text.Join(": ", message, reason)), maxExample) // JSON's escapes can hide a credential
}

// wholeTrace returns the lines of an error that has a stack trace, masked, and otherwise nil. A long trace loses its middle.
func (e *Event) wholeTrace() (lines []string) {
	for _, line := range e.Lines {
		lines = append(lines, line.Text)
	}
	if e.trace != "" {
		lines = strings.Split(e.trace, "\n")
	}
	if e.Level != Error || !slices.ContainsFunc(lines[1:], stackFrame.MatchString) {
		return nil
	}
	lines = mask.Strings(new(mask.Log).Mask(mask.RawLines(lines...), nil))
	if len(lines) > maxTraceLines {
		lines = slices.Concat(lines[:maxTraceLines/2], []string{"  …"}, lines[len(lines)-maxTraceLines/2:])
	}
	for i, line := range lines {
		lines[i] = line[:len(line)-len(strings.TrimLeft(line, " \t"))] + text.Excerpt(line, maxExample)
	}
	return lines
}

var (
	stackFrame = regexp.MustCompile(`^\s+(at |File "|from |\S+:\d+)`)
	// The line that ends a Python trace names a class, which need not be called an error.
	pythonException = regexp.MustCompile(`^[A-Za-z_][\w.]*(: |$)`)
	databaseDetail  = regexp.MustCompile(`^(LINE \d+|DETAIL|HINT|CONTEXT): `)
)
