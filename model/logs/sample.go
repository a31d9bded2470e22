package logs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rolltop/rolltop/model/mask"
	"github.com/rolltop/rolltop/model/text"
)

// SlotLength is the step of time in which lines are counted. Recordings depend on it.
const SlotLength = 5 * time.Second

const (
	// maxPatterns bounds a sample. Further lines are counted, without their text.
	maxPatterns   = 30
	maxExample    = 400
	sameEntryTime = time.Second
)

// A Line is a line of a log, with the time at which the node took it.
type Line struct {
	Time time.Time
	Text string
}

// A Sample is a stretch of one container's log, as counts. All its text is masked.
type Sample struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Partial says that the container logs more than was read.
	Partial  bool      `json:"partial,omitempty"`
	Patterns []Pattern `json:"patterns,omitempty"`
}

// A Pattern is the lines of a sample that say the same.
type Pattern struct {
	Level Level `json:"level"`
	// StatusClass is the first digit of the HTTP status, or zero.
	StatusClass int `json:"statusClass,omitempty"`
	// Example is one of the messages. It is empty for the lines beyond the bound on patterns.
	Example string `json:"example,omitempty"`
	// Counts are by the Unix time at which a slot starts.
	Counts map[int64]int `json:"counts"`
}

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
			last.Lines = lines[i-len(last.Lines) : i+1]
			firstIndented := len(last.Lines) == 2 && indented(line.Text) && !inTrace(line.Text)
			if exception.MatchString(line.Text) || firstIndented {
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
	case exception.MatchString(line.Text):
		// It follows the line that reports it, or in Python ends the trace.
		return len(e.Lines) == 1 && e.Stated && !exception.MatchString(previous.Text) ||
			e.inPythonTrace() && indented(previous.Text)
	case strings.HasPrefix(line.Text, pythonTrace):
		return len(e.Lines) == 1 || previous.Text == ""
	}
	return strings.HasPrefix(line.Text, "During handling of") || strings.HasPrefix(line.Text, "The above exception") ||
		e.Level == Error && inTrace(line.Text)
}

func (e *Event) inPythonTrace() bool {
	return slices.ContainsFunc(e.Lines, func(line Line) bool { return strings.HasPrefix(line.Text, pythonTrace) })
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

// NewSample counts the lines that a container logged between two times.
func NewSample(lines []Line, from, to time.Time) Sample {
	type key struct {
		level       Level
		statusClass int
		template    string
	}
	type group struct {
		key
		first  *Event
		total  int
		counts map[int64]int
	}
	var groups []*group
	byKey := map[key]*group{}
	events := Events(lines)
	for i := range events {
		event, at := &events[i], events[i].Lines[0].Time
		if at.Before(from) || at.After(to) || event.Message == "" && event.reason == "" {
			continue
		}
		k := key{event.Level, event.Status / 100, Template(event.Message + event.reason)}
		if byKey[k] == nil {
			byKey[k] = &group{key: k, first: event, counts: map[int64]int{}}
			groups = append(groups, byKey[k])
		}
		byKey[k].total++
		byKey[k].counts[at.Truncate(SlotLength).Unix()]++
	}

	gravity := map[Level]int{Error: 2, Warning: 1}
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(gravity[b.level]-gravity[a.level], b.total-a.total)
	})
	sample := Sample{From: from, To: to}
	unnamed := map[key]map[int64]int{}
	for i, g := range groups {
		pattern := Pattern{Level: g.level, StatusClass: g.statusClass, Counts: g.counts}
		rest := key{level: g.level, statusClass: g.statusClass}
		switch {
		case i < maxPatterns:
			pattern.Example = g.first.example()
		case unnamed[rest] == nil:
			unnamed[rest] = g.counts
		default:
			for slot, count := range g.counts {
				unnamed[rest][slot] += count
			}
			continue
		}
		if !g.level.Troubled() && g.statusClass != 5 {
			pattern.Example = Template(pattern.Example) // ordinary lines are about people, and none needs quoting
		}
		sample.Patterns = append(sample.Patterns, pattern)
	}
	return sample
}

// HasFailures reports whether the sample has an error or a 5xx.
func (s Sample) HasFailures() bool {
	return slices.ContainsFunc(s.Patterns, func(p Pattern) bool { return p.Level == Error || p.StatusClass == 5 })
}
