package widget

import (
	"regexp"
	"slices"

	"github.com/rolltop/rolltop/keymap"
	"github.com/rolltop/rolltop/report/line"
)

// A Pager scrolls and searches lines. It wraps only those near its window, so a long log is cheap.
type Pager struct {
	Lines         []line.Line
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

// Show takes new lines. With follow, a window that was at the end stays there.
func (p *Pager) Show(lines []line.Line, width, height int, follow bool) {
	follow = follow && p.AtEnd()
	hadMatches := len(p.matches) > 0
	p.Lines, p.width, p.height = lines, width, height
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

// Clear forgets the lines and the place in them, but not what is searched for.
func (p *Pager) Clear() { *p = Pager{pattern: p.pattern} }

// AtEnd reports whether the last row is in view.
func (p *Pager) AtEnd() bool { return p.top == p.last }

func (p *Pager) rowsOf(i int) []line.Line {
	l := p.Lines[i]
	if p.pattern != nil {
		l = l.Highlight(p.pattern)
	}
	return l.Wrap(p.width)
}

// moved returns the position some rows away. It stops at the first row, and just past the last.
func (p *Pager) moved(from position, rows int) position {
	to := position{from.line, from.row + rows}
	for to.row < 0 && to.line > 0 {
		to.line--
		to.row += len(p.rowsOf(to.line))
	}
	for to.line < len(p.Lines) {
		height := len(p.rowsOf(to.line))
		if to.row < height {
			return position{to.line, max(to.row, 0)}
		}
		to = position{to.line + 1, to.row - height}
	}
	return position{line: len(p.Lines)}
}

func (p *Pager) goTo(top position) {
	p.top = p.moved(top, 0)
	if p.last.before(p.top) {
		p.top = p.last
	}
}

// Scroll reports whether the key is one that moves.
func (p *Pager) Scroll(name keymap.Name) bool {
	rows, moves := Step(name, 0, p.height-1)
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

// Find searches for words in any letter case. With none, it ends the search.
func (p *Pager) Find(words string) {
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

func (p *Pager) findMatches() {
	p.matches = nil
	if p.pattern == nil {
		return
	}
	for i, l := range p.Lines {
		if p.pattern.MatchString(l.String()) {
			p.matches = append(p.matches, i)
		}
	}
}

// goToNearestMatch takes the first from the top of the window on, or else the first of all.
func (p *Pager) goToNearestMatch() {
	p.match, _ = slices.BinarySearch(p.matches, p.top.line)
	p.NextMatch(0)
}

// NextMatch goes by some matches, round the ends, and leaves some lines in view above the one that it comes to.
func (p *Pager) NextMatch(by int) {
	if len(p.matches) > 0 {
		p.match = (p.match + by + len(p.matches)) % len(p.matches)
		p.goTo(p.moved(position{line: p.matches[p.match]}, -p.height/3))
	}
}

// MatchCount gives the match that was last gone to, counted from 1, and how many there are.
func (p *Pager) MatchCount() (current, count int) {
	return min(p.match+1, len(p.matches)), len(p.matches)
}

// Progress says how far down the window is. scrolls is false if everything is in view.
func (p *Pager) Progress() (percent int, scrolls bool) {
	if p.AtEnd() {
		return 100, p.last != position{}
	}
	return 100 * p.top.line / (p.last.line + 1), true
}

// View returns the rows in the window.
func (p *Pager) View() (rows []line.Line) {
	for i := p.top.line; i < len(p.Lines) && len(rows) < p.top.row+p.height; i++ {
		rows = append(rows, p.rowsOf(i)...)
	}
	return rows[p.top.row:min(len(rows), p.top.row+p.height)]
}
