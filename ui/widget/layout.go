// Package widget has the parts from which screens are drawn: boxes, a cursor, a pager and bars of pods.
package widget

import (
	"slices"

	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

// Fill returns exactly height rows, none of them wider than width.
func Fill(rows []line.Line, width, height int) []line.Line {
	filled := make([]line.Line, height)
	for i := range min(len(rows), height) {
		filled[i] = rows[i].Cut(width)
	}
	return filled
}

// Box frames rows, with a title in its top edge and a caption in its bottom one.
func Box(title, caption line.Line, rows []line.Line, width int, tone themes.Tone) []line.Line {
	edge := func(left, right string, words line.Line) line.Line {
		if words.Width() > 0 {
			words = line.Space(1).Then(words.Cut(width-4), line.Space(1))
		}
		return line.New(tone, left).Then(words, line.Repeat(tone, "─", width-2-words.Width())).Add(tone, right)
	}
	framed := []line.Line{edge("╭", "╮", title)}
	for _, row := range rows {
		framed = append(framed, line.New(tone, "│").Then(row.Fit(width-2)).Add(tone, "│"))
	}
	return append(framed, edge("╰", "╯", caption))
}

// Beside sets two columns next to each other. The right one begins at a column.
func Beside(left, right []line.Line, at int) []line.Line {
	rows := Fill(left, at, max(len(left), len(right)))
	for i, row := range right {
		rows[i] = rows[i].Fit(at).Then(row)
	}
	return rows
}

// Indent puts a space before each row.
func Indent(rows []line.Line) []line.Line {
	indented := make([]line.Line, len(rows))
	for i, row := range rows {
		indented[i] = line.Space(1).Then(row)
	}
	return indented
}

// FitRows wraps a summary into at most height lines. Minor rows shrink and go first; then the longest gives way.
func FitRows(rows []wording.Row, width, height int) []line.Line {
	wrapped := make([][]line.Line, len(rows))
	shown := make([]int, len(rows))
	total := 0
	for i, row := range rows {
		wrapped[i] = row.Line.Wrap(width)
		shown[i] = len(wrapped[i])
		total += shown[i]
	}
	for ; total > max(height, 0); total-- {
		shrinks := slices.Index(shown, slices.Max(shown))
		for i, row := range rows {
			if row.Minor && shown[i] > 0 {
				shrinks = i
			}
		}
		shown[shrinks]--
	}
	var lines []line.Line
	for i, rows := range wrapped {
		lines = append(lines, rows[:shown[i]]...)
		if last := len(lines) - 1; shown[i] > 0 && shown[i] < len(rows) {
			lines[last] = lines[last].Add(themes.Plain, "…").Cut(width)
		}
	}
	return lines
}

// WithAside adds a remark at the right of a line, if there is room for all of both.
func WithAside(main, aside line.Line, width int) line.Line {
	if main.Width()+aside.Width() >= width {
		return main
	}
	return line.Spread(main, aside, width)
}

// Pointer is the first cell of a row, and the tone of the row's name.
func Pointer(underCursor bool) (line.Line, themes.Tone) {
	if underCursor {
		return line.New(themes.Accent, "▸"), themes.Accent
	}
	return line.Space(1), themes.Plain
}

// Remark is one muted row, such as "no pods".
func Remark(words string) []line.Line { return []line.Line{line.New(themes.Muted, words)} }

// WidestText limits sentences, since long lines are hard to read however wide the window is.
const WidestText = 150
