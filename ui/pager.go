package ui

import (
	"regexp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
)

// A pager scrolls and searches lines. It wraps only those near its window, so a long log is cheap.
type pager struct {
	lines         []line.Line
	width, height int
	// top is the first row of the window, and last is what top is when the window is at the end.
	top, last position
	pattern   *regexp.Regexp
	// matches are the lines that have the pattern, and match is the one of them that was last gone to.
	matches []int
	match   int
}

// A position is one of the rows that a line wraps to.
type position struct{ line, row int }

func (p position) before(other position) bool {
	return p.line < other.line || p.line == other.line && p.row < other.row
}

// show takes new lines. With follow, a window that was at the end stays there.
func (p *pager) show(lines []line.Line, width, height int, follow bool) {
	follow = follow && p.atEnd()
	hadMatches := len(p.matches) > 0
	p.lines, p.width, p.height = lines, width, height
	p.last = p.moved(position{line: len(lines)}, -height)
	if follow {
		p.top = p.last
	}
	p.goTo(p.top)
	p.findMatches()
	if !hadMatches {
		p.goToNearestMatch()
	}
}

// clear forgets the lines and the place in them, but not what is searched for.
func (p *pager) clear() { *p = pager{pattern: p.pattern} }

func (p *pager) atEnd() bool { return p.top == p.last }

func (p *pager) rowsOf(i int) []line.Line {
	l := p.lines[i]
	if p.pattern != nil {
		l = l.Highlight(p.pattern)
	}
	return l.Wrap(p.width)
}

// moved returns the position some rows away. It stops at the first row, and just past the last.
func (p *pager) moved(from position, rows int) position {
	to := position{from.line, from.row + rows}
	for to.row < 0 && to.line > 0 {
		to.line--
		to.row += len(p.rowsOf(to.line))
	}
	for to.line < len(p.lines) {
		height := len(p.rowsOf(to.line))
		if to.row < height {
			return position{to.line, max(to.row, 0)}
		}
		to = position{to.line + 1, to.row - height}
	}
	return position{line: len(p.lines)}
}

func (p *pager) goTo(top position) {
	p.top = p.moved(top, 0)
	if p.last.before(p.top) {
		p.top = p.last
	}
}

// scroll reports whether the key is one that moves.
func (p *pager) scroll(name keymap.Name) bool {
	rows, moves := step(name, 0, p.height-1)
	switch name {
	case keymap.Top:
		p.top = position{}
	case keymap.Bottom:
		p.top = p.last
	default:
		p.goTo(p.moved(p.top, rows))
	}
	return moves
}

// find searches for words in any letter case. With none, it ends the search.
func (p *pager) find(words string) {
	var pattern *regexp.Regexp
	if words != "" {
		pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(words))
	}
	unchanged := pattern != nil && p.pattern != nil && pattern.String() == p.pattern.String()
	if unchanged {
		return
	}
	p.pattern = pattern
	p.findMatches()
	p.goToNearestMatch()
}

func (p *pager) findMatches() {
	p.matches = nil
	if p.pattern == nil {
		return
	}
	for i, l := range p.lines {
		if p.pattern.MatchString(l.String()) {
			p.matches = append(p.matches, i)
		}
	}
}

// goToNearestMatch takes the first from the top of the window on, or else the first of all.
func (p *pager) goToNearestMatch() {
	p.match, _ = slices.BinarySearch(p.matches, p.top.line)
	p.nextMatch(0)
}

// nextMatch goes by some matches, round the ends, and leaves some lines in view above the one that it comes to.
func (p *pager) nextMatch(by int) {
	if len(p.matches) > 0 {
		p.match = (p.match + by + len(p.matches)) % len(p.matches)
		p.goTo(p.moved(position{line: p.matches[p.match]}, -p.height/3))
	}
}

func (p *pager) matchCount() (current, count int) {
	return min(p.match+1, len(p.matches)), len(p.matches)
}

// progress says how far down the window is. scrolls is false if everything is in view.
func (p *pager) progress() (percent int, scrolls bool) {
	if p.atEnd() {
		return 100, p.last != position{}
	}
	return 100 * p.top.line / (p.last.line + 1), true
}

func (p *pager) view() (rows []line.Line) {
	for i := p.top.line; i < len(p.lines) && len(rows) < p.top.row+p.height; i++ {
		rows = append(rows, p.rowsOf(i)...)
	}
	return rows[p.top.row:min(len(rows), p.top.row+p.height)]
}
