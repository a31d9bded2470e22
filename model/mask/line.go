package mask

import (
	"encoding/json"
	"fmt"
)

// A Line is a line of a log. However it is printed or encoded, it shows only what Log.Mask has made of it, and
// nothing before that.
type Line struct{ raw, masked string }

// RawLine holds a line that has yet to be masked.
func RawLine(raw string) Line { return Line{raw: raw} }

// RawLines is RawLine for each.
func RawLines(raw ...string) (lines []Line) {
	for _, line := range raw {
		lines = append(lines, RawLine(line))
	}
	return lines
}

// Strings returns the masked text of each line.
func Strings(lines []Line) (masked []string) {
	for _, line := range lines {
		masked = append(masked, line.masked)
	}
	return masked
}

func (l Line) String() string { return l.masked }

// Unmasked is only for a pane in which the user has asked to see credentials.
func (l Line) Unmasked() string { return l.raw }

// GoString keeps %#v from printing the fields.
func (l Line) GoString() string { return fmt.Sprintf("%q", l.masked) }

// MarshalJSON gives the masked text.
func (l Line) MarshalJSON() ([]byte, error) { return json.Marshal(l.masked) }

// UnmarshalJSON gives a line that has yet to be masked, since a file can hold anything.
func (l *Line) UnmarshalJSON(encoded []byte) error {
	*l = Line{}
	return json.Unmarshal(encoded, &l.raw)
}
