package screen

import (
	"strings"
	"time"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/text"
	"github.com/rolltop/rolltop/report/line"
	"github.com/rolltop/rolltop/themes"
)

const noticeTime = 8 * time.Second

// A Notice answers a key press, in the footer, until the next key or a few seconds.
type Notice struct {
	Grade model.Grade
	Text  string
	Until time.Time
}

// NewNotice returns a notice that is shown from now on.
func NewNotice(grade model.Grade, words string) Notice {
	if first, _, _ := strings.Cut(words, " "); !strings.Contains(first, "/") { // kind/name stays as it is typed
		words = text.Capital(words)
	}
	return Notice{grade, words, time.Now().Add(noticeTime)}
}

// View wraps the notice to at most three rows.
func (n Notice) View(width int) []line.Line {
	const mostRows = 3
	rows := line.Mark(themes.Grades[n.Grade]).Add(themes.Plain, " ").Hang().Add(themes.Strong, n.Text).Wrap(width)
	return rows[:min(len(rows), mostRows)]
}
