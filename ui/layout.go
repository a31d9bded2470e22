package ui

import (
	"slices"
	"strings"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/report/wording"
	"github.com/rolltop/rolltop/themes"
)

func fill(rows []line.Line, width, height int) []line.Line {
	filled := make([]line.Line, height)
	for i := range min(len(rows), height) {
		filled[i] = rows[i].Cut(width)
	}
	return filled
}

// overlay puts a box in the place of the pods, or at the foot of the body, so that the verdict stays in view.
func overlay(body, box []line.Line) []line.Line {
	top := max(0, len(body)-len(box))
	if i := slices.IndexFunc(body, func(l line.Line) bool { return strings.HasPrefix(l.String(), "╭") }); i >= 0 && i < top {
		top = i
	}
	clear(body[top:])
	copy(body[top:], box)
	return body
}

// box frames rows, with a title in its top edge and a caption in its bottom one.
func box(title, caption line.Line, rows []line.Line, width int, tone themes.Tone) []line.Line {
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

func indent(rows []line.Line) []line.Line {
	indented := make([]line.Line, len(rows))
	for i, row := range rows {
		indented[i] = line.Space(1).Then(row)
	}
	return indented
}

// moved applies a movement key to a position among count rows. ok is false for any other key.
func moved(name keymap.Name, at, count, page int) (to int, ok bool) {
	step, ok := map[keymap.Name]int{
		keymap.Up: -1, keymap.Down: 1, keymap.PageUp: -page, keymap.PageDown: page, keymap.Top: -count, keymap.Bottom: count,
	}[name]
	return max(0, min(at+step, count-1)), ok
}

// scrolled moves a window of rows as little as keeps the cursor in it.
func scrolled(top, cursor, rows, count int) int {
	return max(0, min(max(top, cursor-rows+1), cursor, count-rows))
}

// fitRows wraps a summary into at most height lines. Minor rows shrink and go first; then the longest gives way.
func fitRows(rows []wording.Row, width, height int) []line.Line {
	wrapped, shown, total := make([][]line.Line, len(rows)), make([]int, len(rows)), 0
	for i, row := range rows {
		wrapped[i] = row.Line.Wrap(width)
		shown[i] = len(wrapped[i])
		total += shown[i]
	}
	for ; total > max(height, 0); total-- {
		victim := slices.Index(shown, slices.Max(shown))
		for i, row := range rows {
			if row.Minor && shown[i] > 0 {
				victim = i
			}
		}
		shown[victim]--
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

// withAside adds a remark at the right of a line, if there is room for all of both.
func withAside(main, aside line.Line, width int) line.Line {
	if main.Width()+aside.Width() >= width {
		return main
	}
	return line.Spread(main, aside, width)
}
