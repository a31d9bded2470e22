package line

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rolltop/rolltop/themes"
)

// Wrap breaks the line at spaces. It never breaks at a hyphen, since names are full of them.
func (l Line) Wrap(width int) []Line {
	width = max(width, 4)
	if l.Width() <= width {
		return []Line{l}
	}
	hang := min(l.hang, width/2)
	if l.shell {
		return l.wrapCommand(width, hang)
	}
	rows, used := []Line{{}}, 0
	put := func(s span) {
		row := &rows[len(rows)-1]
		if n := len(row.spans); n > 0 && row.spans[n-1].tone == s.tone {
			row.spans[n-1].text += s.text
			row.spans[n-1].width += s.width
		} else {
			*row = row.with(s)
		}
		used += s.width
	}
	breakRow := func() { rows, used = append(rows, Space(hang)), hang }
	for _, s := range l.spans {
		for piece := range strings.SplitAfterSeq(s.text, " ") {
			word := strings.TrimSuffix(piece, " ")
			spaced, size := word != piece, ansi.StringWidth(word)
			if used+size > width && size <= width-hang {
				breakRow()
			}
			for used+size > width {
				head := ansi.Truncate(word, width-used, "")
				if head == "" && used == hang { // wider than a whole row
					word, size = "", 0
					break
				}
				put(span{head, s.tone, ansi.StringWidth(head)})
				word = word[len(head):]
				size = ansi.StringWidth(word)
				breakRow()
			}
			put(span{word, s.tone, size})
			if spaced && used < width {
				put(span{" ", s.tone, 1})
			}
		}
	}
	return rows
}

var shellWords = regexp.MustCompile(`(?:'[^']*'|\\.|[^ '])+`)

func (l Line) wrapCommand(width, hang int) (rows []Line) {
	last := len(l.spans) - 1
	command, row := l.spans[last], Line{spans: l.spans[:last]}
	for i, word := range shellWords.FindAllString(command.text, -1) {
		if i > 0 && row.Width()+ansi.StringWidth(word)+2 > width {
			rows, row = append(rows, row.Add(command.tone, `\`)), Space(hang)
		}
		row = row.Add(command.tone, word+" ")
	}
	// Only a word that is wider than a whole row is broken without a backslash.
	return Wrap(append(rows, row), width)
}

// Wrap wraps each of some lines.
func Wrap(lines []Line, width int) (rows []Line) {
	for _, l := range lines {
		rows = append(rows, l.Wrap(width)...)
	}
	return rows
}

// Highlight marks what a pattern matches.
func (l Line) Highlight(pattern *regexp.Regexp) Line {
	matches := pattern.FindAllStringIndex(l.String(), -1)
	if len(matches) == 0 {
		return l
	}
	marked, start := Line{hang: l.hang}, 0
	for _, s := range l.spans {
		done := 0
		for _, match := range matches {
			from, to := max(match[0]-start, done), min(match[1]-start, len(s.text))
			if from < to {
				marked = marked.Add(s.tone, s.text[done:from]).Add(themes.Match, s.text[from:to])
				done = to
			}
		}
		marked, start = marked.Add(s.tone, s.text[done:]), start+len(s.text)
	}
	return marked
}
