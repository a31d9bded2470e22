// Package line is styled text that is safe to print. Text gets into a Line through Add, which cleans it.
package line

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/themes"
)

type span struct {
	text  string
	tone  themes.Tone
	width int
}

// A Line is one row of text in tones. The zero value is empty.
type Line struct {
	spans []span
	// hang is the indent of the rows that Wrap adds.
	hang int
	// shell says that wrapped rows end in a backslash.
	shell bool
}

// New starts a line.
func New(tone themes.Tone, s string) Line { return Line{}.Add(tone, s) }

// Plain is a line in no tone.
func Plain(format string, arguments ...any) Line {
	return New(themes.Plain, fmt.Sprintf(format, arguments...))
}

// Space is an empty line of a width.
func Space(width int) Line { return Repeat(themes.Plain, " ", width) }

// Repeat is a glyph a number of times.
func Repeat(tone themes.Tone, glyph string, times int) Line {
	return Line{}.with(repeated(tone, glyph, max(times, 0)))
}

func repeated(tone themes.Tone, glyph string, times int) span {
	return span{strings.Repeat(glyph, times), tone, times}
}

// Mark is a state's glyph.
func Mark(mark themes.Mark) Line { return Repeat(mark.Tone, mark.Glyph, 1) }

// Add returns the line with more text.
func (l Line) Add(tone themes.Tone, s string) Line {
	if isPrintableASCII(s) { // as nearly all text is, and a frame has hundreds of pieces
		return l.with(span{s, tone, len(s)})
	}
	s = text.Clean(s)
	return l.with(span{s, tone, ansi.StringWidth(s)})
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func (l Line) with(s span) Line {
	if s.text != "" {
		l.spans = append(slices.Clip(l.spans), s)
	}
	return l
}

// Then returns the line with others after it.
func (l Line) Then(others ...Line) Line {
	added := 0
	for _, other := range others {
		added += len(other.spans)
	}
	l.spans = slices.Grow(slices.Clip(l.spans), added)
	for _, other := range others {
		l.spans = append(l.spans, other.spans...)
	}
	return l
}

// Hang makes wrapped rows line up under whatever is added next.
func (l Line) Hang() Line {
	l.hang = l.Width()
	return l
}

// Command adds a shell command, which can still be pasted after it has been wrapped.
func (l Line) Command(tone themes.Tone, command string) Line {
	l.shell = true
	return l.Add(tone, command)
}

// Width is in terminal cells.
func (l Line) Width() (width int) {
	for _, s := range l.spans {
		width += s.width
	}
	return width
}

// String is the text without tones.
func (l Line) String() string { return l.Paint(themes.Uncolored(false)) }

// Paint is the text as a theme shows it.
func (l Line) Paint(theme *themes.Theme) string { return string(l.appendTo(nil, theme)) }

func (l Line) appendTo(painted []byte, theme *themes.Theme) []byte {
	for _, s := range l.spans {
		painted = theme.Append(painted, s.tone, s.text)
	}
	return painted
}

// Cut shortens the line to a width, and shows that it did.
func (l Line) Cut(width int) Line {
	if l.Width() <= width {
		return l
	}
	var cut Line
	if width <= 0 {
		return cut
	}
	room := width - 1
	for _, s := range l.spans {
		if s.width > room {
			return cut.Add(s.tone, ansi.Truncate(s.text, room, "")+"…")
		}
		cut = cut.with(s)
		room -= s.width
	}
	return cut
}

// Fit cuts or pads the line to exactly a width.
func (l Line) Fit(width int) Line {
	l = l.Cut(width)
	return l.Then(Space(width - l.Width()))
}

// Right pads the line on its left.
func (l Line) Right(width int) Line { return Space(width - l.Width()).Then(l).Cut(width) }

// Spread puts one line at the left of a width and another at its right. The left one gives way.
func Spread(left, right Line, width int) Line {
	if right.Width() == 0 {
		return left.Fit(width)
	}
	return left.Fit(max(0, width-right.Width()-1)).Then(Space(1), right).Fit(width)
}

// Name shortens a name in its middle: generated names differ at the end, and written ones at the start.
func Name(name string, width int) string {
	name = text.Clean(name)
	excess := ansi.StringWidth(name) - width
	if excess <= 0 || width < 2 {
		return name
	}
	head := (width - 1) / 3
	return ansi.Truncate(name, head, "") + "…" + ansi.TruncateLeft(name, head+excess+1, "")
}

// Paint paints lines, one to a row.
func Paint(lines []Line, theme *themes.Theme) string {
	const usualRowBytes = 256
	painted := make([]byte, 0, usualRowBytes*len(lines))
	for i, l := range lines {
		if i > 0 {
			painted = append(painted, '\n')
		}
		painted = bytes.TrimRight(l.appendTo(painted, theme), " ")
	}
	return string(painted)
}
